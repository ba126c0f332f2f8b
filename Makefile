PYTHON ?= python3
BIN := .venv/bin

.PHONY: train test lint wheel-check

train: .venv/.has-core
	@$(BIN)/python -m src.train $(ARGS)

test: .venv/.has-dev
	$(BIN)/python -m pytest -n 2 $(ARGS)

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/.has-dev
	.ci/check-wheel

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-core: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e .
	@touch $@

.venv/.has-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e ".[dev]"
	@touch $@ .venv/.has-core
