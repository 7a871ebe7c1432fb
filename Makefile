# Each target sets up what it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
OLDEST_PYTHON ?= python3.11
NEWEST_PYTHON ?= python3.14
LEAST := .cache/least
NEWEST := .cache/newest
QUICK_IN ?= .venv
BUILD_INPUTS := pyproject.toml setup.py $(wildcard native/*)
QUICK_TESTS := -m pytest -m 'not slow' --numprocesses auto --maxprocesses 8 -p no:cacheprovider
UNREPAIRED := .cache/wheel
FUZZ := .cache/fuzz
FUZZ_SECONDS ?= 240

.PHONY: demo wheel test test-all test-least test-newest lint bench bench-clusters bench-scale bench-pagerank bench-models classics fuzz

demo: $(INSTALLED)
	$(BIN)/termsift score examples/hobbies.jsonl --top 3

# It is built from a source archive, so that no stale file gets in.
wheel: $(INSTALLED)
	rm -rf $(UNREPAIRED)
	$(BIN)/python -m build --outdir $(UNREPAIRED)
	PATH="$(abspath $(BIN)):$$PATH" auditwheel repair --strip --wheel-dir dist $(UNREPAIRED)/*.whl

test: $(QUICK_IN)/installed
	$(QUICK_IN)/bin/python $(QUICK_TESTS)

# One worker has the Hadoop cluster, and another all the other slow tests.
test-all: test $(INSTALLED)
	$(BIN)/pytest -m slow --numprocesses 2 --dist loadgroup

# How the report behaves in a browser depends on none of these versions.
test-least: $(LEAST)/installed
	$(LEAST)/bin/python $(QUICK_TESTS) --ignore tests/output/test_report_browser.py

test-newest:
	$(MAKE) test QUICK_IN=$(NEWEST)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.scores
	$(BIN)/python -m benchmarks.inputs
	$(BIN)/python -m benchmarks.cores
	$(BIN)/python -m benchmarks.interfaces
	$(BIN)/python -m benchmarks.memory
	$(BIN)/python -m benchmarks.options
	$(BIN)/python -m benchmarks.cleaning
	$(BIN)/python -m benchmarks.exploring

bench-clusters: $(INSTALLED)
	$(BIN)/python -m benchmarks.spark
	$(BIN)/python -m benchmarks.hadoop

bench-scale: $(INSTALLED)
	$(BIN)/python -m benchmarks.stores
	$(BIN)/python -m benchmarks.plans

bench-pagerank: $(INSTALLED)
	$(BIN)/python -m pip install --quiet graph-mate graphframes-py networkit
	$(BIN)/python -m benchmarks.pagerank

bench-models: $(INSTALLED)
	$(BIN)/python -m pip install --quiet fasttext-wheel omikuji
	$(BIN)/python -m benchmarks.models
	$(BIN)/python -m benchmarks.weights

classics: $(INSTALLED)
	$(BIN)/python -m benchmarks.classics

fuzz-%:
	mkdir -p $(FUZZ)/inputs/$*
	clang++ -std=c++17 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-Inative -DKERNEL=$* tests/fuzz/kernels.cpp -o $(FUZZ)/$*
	$(FUZZ)/$* -max_total_time=$(FUZZ_SECONDS) -max_len=5000 -len_control=5 -dict=tests/fuzz/pieces.dict \
		-artifact_prefix=tests/fuzz/finds/ $(FUZZ)/inputs/$* tests/fuzz/finds

fuzz: $(INSTALLED) fuzz-records fuzz-pages fuzz-links fuzz-quotes fuzz-terms
	TERMSIFT_FUZZ_INPUTS=$(FUZZ)/inputs $(BIN)/pytest -q tests/kernel/test_kernel_fuzz.py

$(INSTALLED): $(BUILD_INPUTS)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

# What users install is held at its lower bound in pyproject.toml. The tools that test it are not.
$(LEAST)/installed: $(BUILD_INPUTS) | $(INSTALLED)
	$(OLDEST_PYTHON) -m venv --clear $(LEAST)
	$(BIN)/uv pip compile --quiet --python $(LEAST) --resolution lowest-direct --no-deps \
		--extra all pyproject.toml --output-file $(LEAST)/versions.txt
	$(BIN)/uv pip install --quiet --python $(LEAST) --constraints $(LEAST)/versions.txt --editable ".[dev]"
	touch $@

$(NEWEST)/installed: $(BUILD_INPUTS) | $(INSTALLED)
	$(NEWEST_PYTHON) -m venv --clear $(NEWEST)
	$(BIN)/uv pip install --quiet --python $(NEWEST) --editable ".[dev]"
	touch $@
