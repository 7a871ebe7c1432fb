# Each target sets up what it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint bench bench-clusters bench-pagerank bench-models classics

demo: $(INSTALLED)
	$(BIN)/termsift score examples/hobbies.jsonl --top 3

test: $(INSTALLED)
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.scores
	$(BIN)/python -m benchmarks.options

bench-clusters: $(INSTALLED)
	$(BIN)/python -m benchmarks.spark
	$(BIN)/python -m benchmarks.hadoop

bench-pagerank: $(INSTALLED)
	$(BIN)/python -m pip install --quiet graphframes-py networkit
	$(BIN)/python -m benchmarks.pagerank

bench-models: $(INSTALLED)
	$(BIN)/python -m benchmarks.models

classics: $(INSTALLED)
	$(BIN)/python -m benchmarks.classics

$(INSTALLED): pyproject.toml setup.py $(wildcard native/*)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
