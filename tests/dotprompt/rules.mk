# Included by the root Makefile, so paths start at the repository's root.

# The reference that the tests compare with. Handlebars is pinned too, since it decides the whitespace.
build/dotprompt/installed: tests/dotprompt/rules.mk
	@command -v npm >/dev/null || { echo "The tests need Node 20 or newer, for npm's dotprompt." >&2; exit 1; }
	mkdir -p $(@D)
	npm install --prefix $(@D) --no-save --no-package-lock --no-audit --no-fund --loglevel=error \
		dotprompt@1.1.2 handlebars@4.7.10
	@touch $@
