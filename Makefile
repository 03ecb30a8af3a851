PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: demo test lint bench lock

demo: .venv/installed
	$(BIN)/mnemosyne serve --demo --port $(PORT)

test: .venv/installed-dev
	$(BIN)/mnemosyne fetch_models --data .venv/scratch
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy manage.py mnemosyne ledger memory compliance benchmarks
	$(BIN)/lint-imports

bench: .venv/installed-dev .venv-peer/installed
	$(BIN)/python -m benchmarks --peer .venv-peer/bin/python $(ARGS)

lock:
	$(PYTHON) -m venv --clear .venv-lock
	.venv-lock/bin/pip install --quiet --editable '.[dev]'
	.venv-lock/bin/pip freeze --exclude-editable > constraints.txt

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# The peer's import name is the same as ours, so it needs an environment of its own.
.venv-peer/installed:
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/pip install --quiet mnemosyne-os==8.1.0.post1
	touch $@
