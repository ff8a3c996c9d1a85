PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-cluster test-quick lint

install: .venv/.installed

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/crs demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest -m "not cluster"

test-cluster: install
	$(BIN)/pytest -m cluster

test-quick: install
	$(BIN)/pytest -m "not ray"
