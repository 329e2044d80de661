PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet

.PHONY: run test lint lowest bench picture

# For example: make run ARGS="--host 0.0.0.0 --port 8060"
run: .venv/app
	$(BIN)/python app.py $(ARGS)

test: .venv/tests
	sh tests/need.sh browser
	sh tests/need.sh firefox
	sh tests/need.sh spreadsheet
	sh tests/need.sh proxy
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 $(ARGS)

lint: .venv/linters node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python .ci/import_rule.py
	node_modules/.bin/biome ci --error-on-warnings

# A short run on the oldest versions that pyproject.toml allows.
lowest:
	$(PYTHON) -m venv .venv/lowest
	sed -n '/^dependencies/,/^]/s/ *"\(.*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml > .venv/lowest/pins.txt
	.venv/lowest/bin/python -m pip install --quiet -r .venv/lowest/pins.txt -e ".[test]"
	sh tests/need.sh browser
	OPENBLAS_NUM_THREADS=1 .venv/lowest/bin/python -m pytest -q -n 2 tests/data tests/components/test_*.py \
		tests/test_docs.py tests/browser/test_walks.py

# For example: make bench ARGS="peers page"
bench: .venv/tests
	sh tests/need.sh browser
	$(INSTALL) -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ARGS)

picture: .venv/tests
	sh tests/need.sh browser
	PYTHONPATH=. $(BIN)/python docs/make_picture.py

# The app's own dependencies only, at the pinned versions.
.venv/app: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	grep -v '^-e' requirements.txt > .venv/pins.txt
	$(INSTALL) -c .venv/pins.txt -e .
	touch $@

.venv/tests: .venv/app tests/requirements.txt
	$(INSTALL) -r requirements.txt -r tests/requirements.txt
	touch $@

# mypy takes a package's name from its folder, so it reads the clone through a link of that name.
.venv/linters: .venv/app .ci/requirements.txt
	$(INSTALL) -r .ci/requirements.txt
	mkdir -p .venv/source
	ln -sfn ../.. .venv/source/meanshift_lab
	touch $@

node_modules/.package-lock.json: package-lock.json
	sh tests/need.sh node
	npm ci --no-audit --no-fund
