PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: help install demo test thorough lint servers bench faults kills cluster conformance lowest docs

help:
	@echo "make install  install into .venv"
	@echo "make demo     install into .venv, and run every pipeline on sample logs"
	@echo "make test     run the tests, on real MariaDB, MySQL, Cassandra, Kafka and Druid"
	@echo "make thorough run the slow tests that make test leaves out"
	@echo "make lint     check style and types"
	@echo "make servers  start throwaway servers, and print their settings: SERVERS='mysql cassandra kafka druid'"
	@echo "make bench    time each pipeline beside its baseline, at the usual size and at ten times it"
	@echo "make faults   mix 1,000 kills, outages and damage, which takes most of an hour"
	@echo "make kills    kill a run at 100 lines of the code that writes"
	@echo "make cluster  publish to three Cassandra nodes, and stop one meanwhile"
	@echo "make conformance  record a real Trino's answers, and try the Iceberg tables on it and on an S3 server"
	@echo "make lowest   run the tests on the lowest versions that pyproject.toml allows"
	@echo "make docs     write docs/reference from the code"

install: .venv/installed

demo: .venv/installed
	$(BIN)/fr-assets demo

test: .venv/installed-dev
	$(BIN)/python -m tests.servers --fetch
	$(BIN)/pytest -n 2 --dist loadgroup

thorough: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup -m thorough

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

servers: .venv/installed-dev
	@exec $(BIN)/python -m tests.servers $(SERVERS)

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(BENCH)

faults: .venv/installed-dev
	FR_TEST_FAULTS=1000 $(BIN)/pytest -n 2 tests/platform/test_never_green_while_wrong.py

kills: .venv/installed-dev
	FR_TEST_KILLS=100 $(BIN)/pytest tests/platform/test_faults.py tests/connectors/test_druid.py
	FR_TEST_KILLS=100 $(BIN)/pytest -m thorough tests/access_logs/test_kills.py

# The file's name keeps it out of `make test`.
cluster: .venv/installed-dev
	$(BIN)/pytest tests/platform/three_nodes.py

conformance: .venv/installed-dev
	$(BIN)/pytest tests/conformance/*.py

# The test tools have no bounds, so they are installed afterwards, without moving what is there.
lowest: .venv/installed-dev
	$(INSTALL) uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct -e '.[spark,kafka,iceberg]'
	$(BIN)/uv pip install --quiet --python .venv-lowest -e '.[dev]'
	.venv-lowest/bin/pytest -n 2 --dist loadgroup

docs: .venv/installed-dev
	$(BIN)/python -m tests.references

# Keyed on pip, because a venv that failed halfway has a python but no pip.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null || { \
		echo "fr-assets needs Python 3.11 to 3.13, and '$(PYTHON)' is not one of them." >&2; \
		echo "Name another: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv, which takes a few minutes."
	@$(INSTALL) -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing the test tools and Spark into .venv, which takes a few minutes."
	@$(INSTALL) -e '.[dev]'
	@touch $@ .venv/installed
