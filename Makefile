PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# The slow targets need public data: see docs/development.md.
DATA = $(or $(STS_SPARK_DATA),$(error Set STS_SPARK_DATA to the data folder))

.PHONY: install demo test lint test-bounds test-cluster test-torch test-spark3 fuzz bench accuracy scale lexicon blend ranker

install: $(VENV)/installed
	$(BIN)/sts-spark compile

$(VENV)/installed: setup.py
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable . $(PINS)
	touch $@

$(VENV)/installed-%: $(VENV)/installed
	$(BIN)/pip install --quiet --editable '.[$*]' $(PINS)
	touch $@

demo: $(VENV)/installed
	$(BIN)/sts-spark demo

test: lint
	$(BIN)/pytest
	$(MAKE) test-bounds

lint: $(VENV)/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test-bounds: $(VENV)/installed-test
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -m 'not (spark or torch)' --every-kernel \
		--ignore tests/kernels/test_compiler.py --ignore tests/methods/test_neural.py

fuzz: $(VENV)/installed-test
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m tests.fuzz_readers 600

test-cluster: $(VENV)/installed-test $(VENV)/installed-connect
	$(BIN)/pytest -m cluster

test-torch: $(VENV)/installed-test $(VENV)/installed-torch
	$(BIN)/pytest -m torch

test-spark3:
	$(MAKE) VENV=.venv-spark3 PINS="'pyspark==3.5.*' 'pandas==2.2.*' 'pyarrow<21'" .venv-spark3/installed-test
	.venv-spark3/bin/pytest

bench: $(VENV)/installed-bench
	$(BIN)/python -m benchmarks.speed $(ARGS)

accuracy: $(VENV)/installed-bench $(VENV)/installed-torch
	$(BIN)/python -m benchmarks.accuracy $(DATA) $(ARGS)

scale: $(VENV)/installed-bench
	$(BIN)/python -m benchmarks.scale $(DATA) $(ARGS)

lexicon: $(VENV)/installed-bench
	$(BIN)/python -m nltk.downloader wordnet wordnet_ic semcor
	$(BIN)/python -m scripts.compile_characters
	$(BIN)/python -m scripts.compile_units
	$(BIN)/python -m scripts.compile_lexicon

blend: $(VENV)/installed-bench $(VENV)/installed-torch
	$(BIN)/python -m nltk.downloader wordnet
	$(BIN)/python -m scripts.fit_blend $(DATA) $(ARGS)

ranker: $(VENV)/installed-bench
	$(BIN)/python -m scripts.fit_ranker $(DATA)
