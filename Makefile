PYTHON ?= python3
# More than a small machine's cores, since many tests wait for servers.
JOBS ?= 3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python \
	--constraint constraints.txt --editable
# Or the first command would wait for the compiler.
COMPILE := $(BIN)/python -m stream_app.cli.precompile

.PHONY: demo test lint bench accuracy papers faults scale stack dashboards servers services services-stop constraints

demo: .venv/.installed
	@$(BIN)/casecast demo $(if $(LOG),"$(LOG)")

test: .venv/.installed-for-tests
	@deploy/services/install-programs tests
	@$(BIN)/python -m deploy.services fetch || true
	@$(MAKE) --no-print-directory lint
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses $(JOBS) --dist loadfile $(PYTEST_ARGS)

lint: .venv/.installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-for-tests servers
	$(BIN)/python -m benchmarks.speed $(ARGS)

accuracy papers: .venv/.installed-for-tests
	$(BIN)/python -m benchmarks.$@ $(ARGS)

faults: .venv/.installed-for-tests servers
	$(BIN)/python -m benchmarks.faults $(ARGS)

scale: .venv/.installed-for-tests servers
	$(BIN)/python -m benchmarks.scale $(ARGS)

dashboards: .venv/.installed-for-tests
	$(BIN)/python -m deploy.grafana

stack: .venv/.installed services
	@$(BIN)/python -m deploy.stack $(ARGS)

services: servers
	@$(PYTHON) -m deploy.services start

servers:
	@deploy/services/install-programs servers

services-stop:
	@$(PYTHON) -m deploy.services stop

# Pins what pyproject.toml needs. Existing pins stay unless ARGS says otherwise, such as ARGS=--upgrade.
constraints: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt $(ARGS)

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Casecast needs Python 3.11 or later: make PYTHON=python3.11")'
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing Casecast into .venv" >&2
	@$(INSTALL) .
	@$(COMPILE)
	@touch $@

.venv/.installed-for-tests: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing Casecast, torch and the test tools into .venv" >&2
	@$(INSTALL) '.[aets,dev]'
	@$(COMPILE)
	@touch $@
