PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint setup setup-pepper setup-icub

demo: setup
	$(BIN)/usher demo tour

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) deploy/bootstrap.py
	@$(BIN)/usher models
	@touch $@

setup-pepper: setup
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[pepper]'

setup-icub: setup
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[icub]'
	$(BIN)/python -m deploy.robots.icub.install
