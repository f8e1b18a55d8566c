PYTHON ?= python3
BIN := .venv/bin
KERNELS := $(CURDIR)/build/kernels
OLDEST := $(CURDIR)/build/oldest

.PHONY: demo test test-cold test-bounds test-warm test-oldest lint

demo: .venv/has-product
	mkdir -p build
	$(BIN)/bagwise advise wdbc --learners tree,stump,naive-bayes --save build/wdbc.model --report build/wdbc.html

# The learners' tests run from an empty kernel cache and, beside that, with bounds checks. Then
# everything runs in new processes, which load the kernels from the cache.
test: .venv/has-test
	rm -rf "$(KERNELS)"
	$(MAKE) --jobs=2 test-cold test-bounds
	$(MAKE) test-warm

test-cold:
	NUMBA_CACHE_DIR="$(KERNELS)" $(BIN)/pytest -q tests/learners

test-bounds:
	NUMBA_CACHE_DIR="$(KERNELS)" NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q -p no:cacheprovider tests/learners tests/analysis tests/jit/test_vectors.py

test-warm:
	NUMBA_CACHE_DIR="$(KERNELS)" $(BIN)/pytest -q -n 2 --dist worksteal

# The tests on the lowest version of each dependency that pyproject.toml allows, in a new venv.
test-oldest:
	$(PYTHON) -m venv --clear "$(OLDEST)"
	$(PYTHON) tests/oldest.py > "$(OLDEST)/pins.txt"
	"$(OLDEST)/bin/python" -m pip install --quiet --constraint "$(OLDEST)/pins.txt" --editable ".[test]"
	NUMBA_CACHE_DIR="$(KERNELS)" "$(OLDEST)/bin/pytest" -q -n 2 --dist worksteal

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/has-test .venv/has-lint: .venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
