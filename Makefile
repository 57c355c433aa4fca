PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install run test lint bench

install: $(INSTALLED)

run: install
	$(BIN)/casetrace serve --demo $(ARGS)

# Four keep two cores busy, as tests often wait. One thread each, or their torches fight.
# The tests start hundreds of processes, which should not each compile the source again.
# Jobs run at a lower priority than their server. At the lowest, other tests cannot starve them.
test: install
	PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 nice -n 19 \
		$(BIN)/python -m pytest -n 4 --dist worksteal $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks.run $(ARGS)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo 'casetrace needs Python 3.11 or newer. Try: make PYTHON=python3.12'; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev,bench]'
	touch $@
