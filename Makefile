PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test check system

# Open the demo or, with no display, write its results and a picture.
run: system $(READY)
	@if [ "$$(uname)" = Linux ] && [ -z "$$DISPLAY$$WAYLAND_DISPLAY" ]; \
	then $(BIN)/faceviewer demo --out demo-results; else $(BIN)/faceviewer demo; fi

test: system $(READY)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

check: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

system:
	@sh resources/system-packages.sh

$(READY): pyproject.toml constraints.txt | system
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
