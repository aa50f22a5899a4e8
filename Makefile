PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-editors test-models lint docs site

demo: $(VENV)/installed
	$(BIN)/promptls check examples
	$(BIN)/promptls expand examples/*.prompt
	$(BIN)/python examples/talk_to_server.py

test: $(VENV)/installed-dev build/dotprompt/installed
	$(BIN)/pytest -q -n auto --dist worksteal

test-editors: test-nvim test-vscode

test-models: $(VENV)/installed-models
	$(BIN)/pytest -q tests/models

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/installed
	$(BIN)/python docs/generate.py

site: $(VENV)/installed-site
	$(BIN)/mkdocs build

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "promptls needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@

include benchmarks/rules.mk editors/nvim/rules.mk editors/vscode/rules.mk fuzz/rules.mk tests/dotprompt/rules.mk tests/mutation/rules.mk
