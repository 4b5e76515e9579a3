PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: lab lab-zh chinese test test-browser lint notebooks handouts homework benchmarks

# As on Binder. More threads only contend with the browser while a slider moves.
lab lab-zh: export OPENBLAS_NUM_THREADS ?= 1

lab: $(VENV)/.reader
	$(BIN)/jupyter lab --ip=127.0.0.1 --allow-root \
	  --LabApp.default_url=/lab/tree/notebooks/00-start-here.ipynb

lab-zh: $(VENV)/.reader
	$(BIN)/jupyter lab --ip=127.0.0.1 --allow-root --LabApp.app_settings_dir=binder/zh \
	  --LabApp.default_url=/lab/tree/notebooks/zh/00-start-here.ipynb

test: $(VENV)/.maintainer
	$(BIN)/python -m pytest -n auto --maxprocesses=4

test-browser: $(VENV)/.maintainer
	$(BIN)/python -m pytest tests/browser

lint: $(VENV)/.maintainer
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	NODE_PATH=/usr/share/nodejs eslint --format unix emlib/views/plot_widget.js tools/handouts/player.js

notebooks: $(VENV)/.reader
	$(BIN)/python -m tools.run_notebooks

chinese: $(VENV)/.reader
	$(BIN)/python -m tools.chinese

handouts: $(VENV)/.reader
	$(BIN)/python -m tools.handouts $(if $(filter no,$(SOLUTIONS)),--no-solutions)

homework: $(VENV)/.reader
	$(BIN)/python -m tools.homework

benchmarks: $(VENV)/.maintainer
	$(BIN)/python -m benchmarks.fits
	$(BIN)/python -m benchmarks.sliders
	$(BIN)/python -m benchmarks.lessons
	$(BIN)/python -m benchmarks.handouts

$(VENV)/.reader: requirements.txt pyproject.toml binder/overrides.json
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
	  "emlib needs Python 3.11 or newer. Name one, as in: make lab PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements.txt
	mkdir -p $(VENV)/share/jupyter/lab/settings
	cp binder/overrides.json $(VENV)/share/jupyter/lab/settings/
	touch $@

$(VENV)/.maintainer: $(VENV)/.reader requirements-dev.txt
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@
