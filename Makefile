PYTHON ?= python3
BIN := .venv/bin

.PHONY: fuzz test lint lock

# A one-minute campaign on the embedded LLVM. Running it again goes on where it stopped.
fuzz: .venv/installed
	$(BIN)/ldsfarm run --time 1m --seed 1

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# After a change to the dependencies in pyproject.toml. Needs uv.
lock:
	uv pip compile $(LOCKING) -o requirements.lock
	uv pip compile $(LOCKING) --extra dev -c requirements.lock -o requirements-dev.lock

LOCKING := pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate --no-emit-package pip

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.lock -e .
	touch $@

.venv/installed-dev: pyproject.toml requirements-dev.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.lock -e .
	-command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| $(BIN)/playwright install --only-shell chromium
	touch $@ .venv/installed
