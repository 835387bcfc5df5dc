PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
GENSIM := .venv/.gensim

.PHONY: reproduce test lint lab notebooks benchmark

reproduce: $(READY)
	$(BIN)/lsc reproduce --out results

test: lint $(GENSIM)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lab: $(READY)
	$(BIN)/lsc lab .

# Refresh the notebooks' saved outputs and figures/.
notebooks: $(GENSIM)
	$(BIN)/python notebooks/refresh.py

benchmark: $(GENSIM)
	$(BIN)/python benchmarks/speed.py

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

$(GENSIM): .ci/install_gensim.py | $(READY)
	$(BIN)/python .ci/install_gensim.py
	touch $@
