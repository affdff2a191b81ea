# Each target makes the virtual environment and installs what it needs.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-lowest lint format clean

demo: $(VENV)/demo-installed
	@$(BIN)/nbsql demo

# On DuckDB and SQLite. For the other engines, see "Testing on each engine" in docs/engines.md.
test: $(VENV)/dev-installed
	$(BIN)/python -m pytest -n 2 --dist loadgroup $(ARGS)

# All but Spark's tests, with the lowest version of each package that pyproject.toml allows.
test-lowest: $(VENV)/lowest/installed
	NBSQL_TEST_ENGINES=duckdb,sqlite,postgresql,mariadb $(VENV)/lowest/bin/python -m pytest -n 2 $(ARGS)

lint: $(VENV)/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: $(VENV)/dev-installed
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

clean:
	rm -rf $(VENV) dist .hypothesis .mypy_cache .pytest_cache .ruff_cache

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/demo-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[tune,report]'
	@touch $@

$(VENV)/dev-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(VENV)/demo-installed

$(VENV)/lowest/installed: pyproject.toml
	$(PYTHON) -m venv --clear $(@D)
	grep --only-matching '"[^"]*>=[0-9.]*"' $< | sed -E 's/"|\[.*\]//g; s/>=/==/' | grep '^[a-z]' > $(@D)/floors.txt
	$(@D)/bin/pip install --quiet --disable-pip-version-check --constraint $(@D)/floors.txt \
		--editable '.[polars,tune,report,sklearn,xlsx,postgresql,mysql,test]'
	@touch $@
