# Included by the root Makefile. `make test-nvim NVIM_PROGRAM=/path/to/nvim` tries another Neovim.
# Not NVIM: Neovim's own terminal sets that to its socket.
NVIM_PROGRAM ?= nvim

.PHONY: test-nvim

test-nvim: $(VENV)/installed-openai
	@command -v $(NVIM_PROGRAM) >/dev/null || { \
		echo "test-nvim needs Neovim 0.11 or newer, and '$(NVIM_PROGRAM)' is not on PATH. conda-forge has it as nvim." >&2; \
		exit 1; }
	PATH="$(abspath $(BIN)):$$PATH" $(NVIM_PROGRAM) --clean --headless -l editors/nvim/tests/run.lua
