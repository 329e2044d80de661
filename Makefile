PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test lint bench picture

# For example: make run ARGS="--host 0.0.0.0 --port 8060"
run: $(INSTALLED)
	$(BIN)/python app.py $(ARGS)

test: $(INSTALLED) node_modules/.package-lock.json
	sh tests/need.sh browser
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 $(ARGS)

lint: $(INSTALLED) node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@# mypy takes a package's name from its folder, so it reads the clone through a link of that name.
	mkdir -p .venv/source && ln -sfn ../.. .venv/source/meanshift_lab
	$(BIN)/mypy
	$(BIN)/python .ci/import_rule.py
	node_modules/.bin/biome ci --error-on-warnings

# For example: make bench ARGS="peers page"
bench: $(INSTALLED)
	sh tests/need.sh browser
	$(BIN)/python -m pip install --quiet -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ARGS)

picture: $(INSTALLED)
	sh tests/need.sh browser
	PYTHONPATH=. $(BIN)/python docs/make_picture.py

$(INSTALLED): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

node_modules/.package-lock.json: package-lock.json
	sh tests/need.sh node
	npm ci --no-audit --no-fund
