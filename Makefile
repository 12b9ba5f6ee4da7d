PYTHON ?= python3
BIN := .venv/bin
SOURCES := $(shell find js/src js/extension/src -type f) $(wildcard js/*.json js/extension/*.* notebooks/?-*)
KERNELS := $(shell find bnvar/_kernels -name '*.py')

# pip compiles no module here, as most are never imported. Python keeps those that are.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-slow lint docs bench simulate pictures notebooks

run: .venv/.run-compiled  ## Open JupyterLab on the quick-start notebook
	$(BIN)/jupyter lab notebooks/quick-start.ipynb $(ARGS)

# By default the files with fewest tests would run last, and those are the slow ones in a browser.
test: lint .venv/.test-compiled  ## Lint, check types, and run the tests
	npm --prefix js test
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder -m "not slow" $(ARGS)

test-slow: .venv/.test  ## The tests that build bnvar anew, restart servers or strain a page
	$(BIN)/pytest -n 2 --dist loadfile -m slow $(ARGS)

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npm --prefix js run check

docs: .venv/.test  ## The manual as a site, at build/site/index.html. Any warning fails
	rm -rf build/site build/doctrees
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs --doctree-dir build/doctrees . build/site $(ARGS)

bench: .venv/.bench  ## Time bnvar beside its peers; see docs/evidence/benchmarks.md
	$(BIN)/python -m tests.bench $(ARGS)

simulate: .venv/.test  ## The simulated error rates, sizes and coverages in the manual
	$(BIN)/python -m tests.simulations $(ARGS)

pictures: .venv/.test  ## The screenshots in docs/images
	$(BIN)/python -m tests.docs.pictures $(ARGS)

notebooks: .venv/.test  ## The students' copies of the course, and the quick-start's outputs
	rm -f notebooks/?-*.ipynb
	$(BIN)/bnvar notebooks notebooks
	$(BIN)/python -m tests.docs.quick_start

EXTRAS.run := [lab]
EXTRAS.test := [test]
EXTRAS.bench := [test,bench]

# Installing also builds the TypeScript, so it is done again whenever that changes.
.venv/.run .venv/.test .venv/.bench: .venv/.%: pyproject.toml $(SOURCES) | $(BIN)/python
	@echo "Installing bnvar and building its JupyterLab extension. The first time, that takes a few minutes."
	$(BIN)/python -m pip install $(if $(filter-out run,$*),--quiet) --no-compile --editable ".$(EXTRAS.$*)"
	touch $@

# So that no first call waits, and no two processes of the tests compile the same kernel.
.venv/.run-compiled .venv/.test-compiled: .venv/.%-compiled: .venv/.% $(KERNELS)
	$(BIN)/bnvar compile
	touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "bnvar needs Python 3.11 to 3.14. Name one, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
