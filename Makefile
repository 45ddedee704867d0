PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: test lint docs bench bench-local

test: $(VENV)/.dev
	$(BIN)/python -m pytest -q -n 2

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python

docs: $(VENV)/.dev
	$(BIN)/python docs/generate_reference.py

bench: $(VENV)/.dev
	rm -rf build/bench
	$(BIN)/python -m benchmarks.compare

bench-local: $(VENV)/.dev
	for skill in bug-ticket shop-post; do \
	  XDG_CONFIG_HOME=$(CURDIR)/benchmarks/local \
	  $(BIN)/python -m benchmarks.real benchmarks/skills/$$skill --rival-inputs 8 --rivals GEPA || exit; \
	done

$(VENV)/.local: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -e '.[local]'
	touch $@

$(VENV)/.dev: $(VENV)/.local
	$(BIN)/python -m pip install -q -e '.[local,providers,dev]'
	touch $@

include demo.mk
