PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: test lint docs bench bench-local

test: $(VENV)/.local
	$(BIN)/python -m pytest -q -n 2

lint: $(VENV)/.local
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python

docs: $(VENV)/.local
	$(BIN)/python docs/generate_reference.py

bench: $(VENV)/.local
	rm -rf build/bench
	$(BIN)/python -m benchmarks.compare

bench-local: $(VENV)/.local
	for skill in examples/support-reply benchmarks/skills/*; do \
	  XDG_CONFIG_HOME=$(CURDIR)/benchmarks/local \
	  $(BIN)/python -m benchmarks.real $$skill --rival-inputs 8 --wider-cap 0.025 || exit; \
	done

$(VENV)/.local: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -e '.[local,providers,dev]'
	touch $@

include demo.mk
