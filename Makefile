BIN := $(CURDIR)/.venv/bin
INSTALLED := .venv/.installed
PLATFORMS := dbt-1.8 dbt-1.9 dbt-1.10 dbt-1.11 dbt-1.12 dbt-2 postgres snowflake trino spark databricks bigquery \
	windows sqlglot-30.8 sqlglot-30.41

export PATH := $(BIN):$(PATH)
export DO_NOT_TRACK := 1

.PHONY: bundle lint-frontend demo test test-platforms lint lock

demo: $(INSTALLED)
	@echo "Building the sample shop's warehouse" >&2
	@cd sample_projects/shop && dbt build --quiet --profiles-dir .
	@cd sample_projects/shop && osmo yaml refactor --dry-run --profiles-dir .

test: $(INSTALLED)
	"$(BIN)/pytest"

test-platforms: $(INSTALLED)
	tests/platforms/run $(PLATFORMS)

lint: $(INSTALLED)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

# Only these two need Node.
bundle: frontend/node_modules
	cd frontend && npm run --silent format && npm run --silent build

lint-frontend: frontend/node_modules
	cd frontend && npm run --silent lint && npm run --silent build -- --check

frontend/node_modules: frontend/package-lock.json
	cd frontend && npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

lock:
	echo '--editable .' | uv pip compile - pyproject.toml --quiet --universal --python-version 3.10 --all-extras --group dev \
		--no-emit-package dbt-osmo --no-header --no-annotate --output-file requirements.lock

# An existing environment is kept, and gains pip if it has none, as when uv made it.
$(INSTALLED): requirements.lock pyproject.toml
	@echo "Installing osmo, dbt and DuckDB into .venv" >&2
	@python3 -c 'import sys; sys.exit("osmo needs Python 3.10 or later." if sys.version_info < (3, 10) else 0)'
	@test -x "$(BIN)/python" || python3 -m venv .venv
	@"$(BIN)/python" -c 'import pip' 2>/dev/null || "$(BIN)/python" -m ensurepip >/dev/null
	@"$(BIN)/python" -m pip install --quiet --disable-pip-version-check --no-deps --requirement requirements.lock --editable .
	@touch $@
