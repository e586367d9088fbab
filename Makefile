PYTHON ?= python3
BIN := .venv/bin

PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
# Whole desks in real time or through pixels, and the studies, training and soak runs. The longest come first, so that
# both workers finish together.
LONG := tests/deploy/scenarios/test_built_in.py tests/deploy/scenarios/test_through_the_camera.py \
	tests/deploy/runtime/test_running.py tests/deploy/robots/test_contract.py tests/deploy/console/test_live.py \
	tests/deploy/console/test_debugging.py tests/deploy/console/test_staff_pages.py \
	tests/deploy/console/test_commands.py tests/deploy/lab tests/deploy/examples tests/deploy/runtime/test_offline.py \
	tests/deploy/robots/screen/test_by_voice.py tests/deploy/robots/icub/test_faults.py \
	tests/deploy/console/test_wizard_page.py tests/deploy/scenarios/test_stop_across_scenarios.py \
	tests/deploy/office/test_code_at_the_camera.py

.PHONY: demo test test-long lint manual setup setup-pepper setup-icub

demo: .venv/demo
	$(BIN)/usher demo tour

test: .venv/installed
	$(PYTEST) $(addprefix --ignore ,$(LONG))

test-long: .venv/installed
	$(PYTEST) $(LONG)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

manual: .venv/installed
	$(BIN)/python -m deploy.cli.reference

setup: .venv/installed
	$(BIN)/usher models

.venv/demo: pyproject.toml constraints.txt
	@$(PYTHON) deploy/bootstrap.py demo
	@touch $@

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) deploy/bootstrap.py
	@$(BIN)/usher models --no-speech
	@touch $@ .venv/demo

setup-pepper: setup
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[pepper]'

setup-icub: setup
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[icub]'
	$(BIN)/python -m deploy.robots.icub.install
