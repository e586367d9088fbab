PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint setup setup-pepper setup-icub

demo: .venv/installed
	$(BIN)/usher demo tour

test: .venv/installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/installed
	$(BIN)/usher models

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) deploy/bootstrap.py
	@$(BIN)/usher models --no-speech
	@touch $@

setup-pepper: setup
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[pepper]'

setup-icub: setup
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[icub]'
	$(BIN)/python -m deploy.robots.icub.install
