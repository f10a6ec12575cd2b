PYTHON ?= python3
BIN := .venv/bin
# Without npm, the JavaScript client's tests skip.
JS := $(if $(shell command -v npm),clients/js/node_modules/.package-lock.json)

.PHONY: demo test lint bench protocol crash-test goldens soak image-test install-test bounds-test

demo: .venv/installed
	$(BIN)/wayfield demo

# Tests start many processes, and each would parse the source anew where Python may not write bytecode.
test: .venv/installed $(JS)
	$(BIN)/python -m compileall -q wayfield lab server clients/wayfield_client maps sim protocol
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e ".[bench]"
	$(BIN)/python -m benchmarks

protocol: .venv/installed
	$(BIN)/python protocol/generate.py

crash-test: .venv/installed
	$(BIN)/python -m benchmarks.crashes

goldens: .venv/installed
	$(BIN)/python -m wayfield_lab.corpus replays

soak: .venv/installed
	$(BIN)/wayfield soak --matches 1000
	NUMBA_BOUNDSCHECK=1 $(BIN)/wayfield soak --matches 100 --seed 1000

image-test:
	$(PYTHON) tests/packaging/image.py

install-test:
	$(PYTHON) tests/packaging/install.py

bounds-test:
	$(PYTHON) tests/packaging/lower_bounds.py

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e ".[dev]"
	touch $@

clients/js/node_modules/.package-lock.json: clients/js/package-lock.json
	cd clients/js && npm ci --no-audit --no-fund
