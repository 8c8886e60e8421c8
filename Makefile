PYTHON ?= python$(shell cat .python-version)
PHOTO ?= examples/outfit.jpg
OUT ?= out
BIN := .venv/bin

.PHONY: demo test lint wheel

demo: .venv/.installed
	$(BIN)/dressagent run "$(PHOTO)" -o "$(OUT)"

test: .venv/.developer
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist worksteal

lint: .venv/.developer
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/ty check --python .venv
	$(BIN)/lint-imports

# Installs the built wheel apart from the checkout, and runs the main job from it.
wheel: .venv/.developer
	bash .ci/wheel

.venv/.installed: pyproject.toml .python-version
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.developer: .venv/.installed
	$(BIN)/pip install --quiet --editable ".[dev,bench]"
	touch $@
