PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test soak lint docs bench

demo: $(VENV)/.installed
	@$(BIN)/python fixtures/demo.py

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -n auto

soak: $(VENV)/.installed-dev
	CTX_SOAK=100x120 $(BIN)/python -m pytest -n auto tests/history/test_branching_model.py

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
	$(BIN)/python -m benchmarks.themes
	$(BIN)/python -m benchmarks.cochange
	$(BIN)/python -m benchmarks.observing

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@ $(VENV)/.installed
