# Every target sets up .venv by itself, from the versions in requirements.lock.
ifeq ($(OS),Windows_NT)  # with a Unix shell, such as Git Bash
PYTHON ?= python
SCRIPTS := Scripts
else
PYTHON ?= python3
SCRIPTS := bin
endif
BIN := .venv/$(SCRIPTS)
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock
NBVAL := --nbval --nbval-current-env --nbval-sanitize-with tests/nbval_sanitize.cfg
SPREAD := -n auto --maxprocesses 4 --dist loadscope --no-loadscope-reorder  # a file stays whole

.PHONY: report lab test lint wheel-test notebooks benchmarks lock newest lowest

report: .venv/has-mirlib  # as in: make report ARGS="melanoma -p seed 1"
	$(BIN)/mirlib run $(ARGS)

lab: .venv/has-mirlib
	$(BIN)/python -m jupyterlab notebooks $(ARGS)

test: .venv/has-test  # the notebooks come first, while the cache is empty
	$(BIN)/python -m pytest $(SPREAD) $(NBVAL) notebooks tests $(ARGS)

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
	.venv-newest/$(SCRIPTS)/python -m pip install --quiet --editable ".[test]"
	.venv-newest/$(SCRIPTS)/python -m pytest $(SPREAD) $(NBVAL) notebooks tests $(ARGS)

lowest: .venv/has-uv  # the tests on the lowest versions that pyproject.toml allows
	$(PYTHON) -m venv --clear .venv-lowest
	$(BIN)/uv pip compile pyproject.toml --extra dask --resolution lowest-direct \
		--python .venv-lowest --quiet -o .venv-lowest/pins.txt
	$(BIN)/uv pip install --python .venv-lowest --constraint .venv-lowest/pins.txt --quiet \
		--editable ".[test]"
	.venv-lowest/$(SCRIPTS)/python -m pytest $(SPREAD) tests $(ARGS)

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("mirlib needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/has-mirlib: pyproject.toml requirements.lock | .venv/pyvenv.cfg
	$(INSTALL) --editable .
	touch $@

.venv/has-test .venv/has-benchmarks: .venv/has-%: pyproject.toml requirements.lock | .venv/pyvenv.cfg
	$(INSTALL) --editable ".[$*]"
	touch $@ .venv/has-mirlib

.venv/has-uv: | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet uv
	touch $@
