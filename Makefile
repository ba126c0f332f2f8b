PYTHON ?= python3
BIN := .venv/bin

.PHONY: train serve test test-all lint wheel-check ladder-check gpu-check slurm-check experiments benchmarks

train: .venv/.has-core
	@$(BIN)/python -m src.train $(ARGS)

serve: .venv/.has-web
	@$(BIN)/python -m src.serve $(ARGS)

PYTEST := $(BIN)/python -m pytest --dist loadfile --no-loadscope-reorder

test: .venv/.has-dev
	$(PYTEST) -n 2 -m "not slow" $(ARGS)

# Three workers fill two cores, since many slow tests wait for a browser or another process.
test-all: .venv/.has-dev
	$(PYTEST) -n 3 $(ARGS)

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check:
	PYTHON=$(PYTHON) .ci/check-wheel

ladder-check: .venv/.has-dev
	$(BIN)/python tests/solvers/ladder.py

gpu-check: .venv/.has-dev
	@$(BIN)/python -m tests.training.gpu_check $(ARGS)

slurm-check: .venv/.has-dev
	@$(BIN)/python -m tests.training.slurm_check

experiments: .venv/.has-dev
	$(BIN)/python -m experiments $(ARGS)

benchmarks: .venv/.has-dev
	@$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[benchmarks]" >&2
	@$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-core: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e .
	@touch $@

.venv/.has-web: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e ".[web]"
	@touch $@ .venv/.has-core

.venv/.has-dev: pyproject.toml constraints.txt | $(BIN)/python
	@$(BIN)/python -m pip install -c constraints.txt -e ".[dev]" >&2
	@touch $@ .venv/.has-core
