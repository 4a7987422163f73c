PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-clients test-windows soak lint docs bench bench-relevance

demo: $(VENV)/.installed
	@$(BIN)/python fixtures/demo.py

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -n auto

test-clients: $(VENV)/.installed-dev
	tests/clients/run $(BIN)/python

test-windows: $(VENV)/.installed
	PYTHON=$(BIN)/python tests/windows.sh

# STEPS is for the random work that needs no git.
STEPS ?= 50000
soak: $(VENV)/.installed-dev
	$(BIN)/python -m tests.soak.many_seeds $(STEPS)
	CTX_SOAK=50x120 $(BIN)/python -m pytest -n auto tests/history/test_branching_model.py

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports
	$(BIN)/ctx validate --strict

docs: $(VENV)/.installed-dev
	$(BIN)/python docs/generate.py
	CTX_RECORD=1 $(BIN)/python -m pytest -q tests/test_promises.py

bench: $(VENV)/.installed-dev
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks.page
	$(BIN)/python -m benchmarks.themes
	$(BIN)/python -m benchmarks.similar
	$(BIN)/python -m benchmarks.cochange
	$(BIN)/python -m benchmarks.observing
	$(BIN)/python -m benchmarks.citation_index

# REPOS names full clones of rows in benchmarks/relevance.tsv: REPOS="vultron=../Vultron cleo=../cleo"
bench-relevance: $(VENV)/.installed-dev
	$(BIN)/python -m benchmarks.relevance $(REPOS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@ $(VENV)/.installed
