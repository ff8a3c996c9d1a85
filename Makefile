PYTHON ?= python3
BIN := .venv/bin
CHROMIUM ?= chromium
STOCK ?= ../shared/baselines/stock.py
DATA ?= ../shared/data

.PHONY: bench install browser demo test test-cluster test-quick lint

install: .venv/.installed

.venv/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("crs needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.11")'
	@echo "Installing into .venv. This takes a few minutes."
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

# For the chat page's tests. Without it they are skipped, but fail where CI is set.
browser:
	@if command -v "$(CHROMIUM)" >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		echo "Installing Chromium for the chat page's tests."; \
		apt-get update -qq; \
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-liberation; \
	else \
		echo "The chat page's tests need Chromium, and can't run. Install it (on Debian:" \
			"sudo apt-get install chromium), or set CHROMIUM to the path of Chromium or Chrome." >&2; \
	fi

demo: install
	$(BIN)/crs demo

bench: install
	$(BIN)/python -m benchmarks.speed --stock $(STOCK) --data $(DATA) $(OPTIONS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint test-quick
	$(BIN)/pytest -m "ray and not cluster"

test-cluster: install
	$(BIN)/pytest -m cluster

test-quick: install browser
	OMP_NUM_THREADS=1 $(BIN)/pytest -m "not ray and not cluster" -n 2 --dist loadfile
