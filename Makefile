# Every target sets up .venv by itself, from the versions in requirements.lock.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock
NBVAL := --nbval --nbval-current-env --nbval-sanitize-with tests/nbval_sanitize.cfg

.PHONY: report lab test lint wheel-test notebooks benchmarks lock newest

report: .venv/has-mirlib  # as in: make report ARGS="melanoma -p seed 1"
	$(BIN)/mirlib run $(ARGS)

lab: .venv/has-mirlib
	$(BIN)/python -m jupyterlab notebooks $(ARGS)

test: .venv/has-test  # the notebooks come first, while the cache is empty
	$(BIN)/python -m pytest $(NBVAL) notebooks tests $(ARGS)

lint: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel-test: .venv/has-test
	$(BIN)/python -m pytest -m wheel tests/test_wheel.py

notebooks: .venv/has-mirlib  # refreshes the stored outputs; ARGS="07 12" picks some
	$(BIN)/python scripts/refresh_notebooks.py $(ARGS)

benchmarks: .venv/has-benchmarks
	$(BIN)/python -m benchmarks $(ARGS)

lock: .venv/has-uv  # keeps the pins that still fit; ARGS=--upgrade renews them
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" --quiet -o requirements.lock $(ARGS)

newest:  # the tests without the pins, as in: make newest PYTHON=python3.14
	$(PYTHON) -m venv --clear .venv-newest
	.venv-newest/bin/python -m pip install --quiet --editable ".[test]"
	.venv-newest/bin/python -m pytest $(NBVAL) notebooks tests $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("mirlib needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/has-mirlib: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

.venv/has-test .venv/has-benchmarks: .venv/has-%: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --editable ".[$*]"
	touch $@ .venv/has-mirlib

.venv/has-uv: | $(BIN)/pip
	$(BIN)/python -m pip install --quiet uv
	touch $@
