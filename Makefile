# Each target first makes .venv from the lock file, if that is missing or out of date.
PYTHON ?= python3
# Found before .venv leads the PATH, as that may hold an older one.
override PYTHON := $(shell command -v $(PYTHON) || echo $(PYTHON))
export PATH := $(CURDIR)/.venv/bin:$(PATH)
REQUIRE_PYTHON = @$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("ownwords needs Python 3.15 or newer. Name one, as in: make run PYTHON=python3.15")'

.PHONY: run test test-slow lint lock

# PRESET=cpu runs another preset than the one that params.yaml names.
run: .venv/installed
	.venv/bin/snakemake --cores 8 all$(if $(PRESET), --config preset=$(PRESET))

test: .venv/installed
	.venv/bin/pytest --numprocesses 2 --dist loadgroup

# Clean installations, DVC's history, crashes and, for root, a SLURM cluster.
test-slow: .venv/installed
	.venv/bin/pytest --numprocesses 2 tests/slow

lint: .venv/installed
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/snakefmt --check Snakefile workflow
	.venv/bin/mypy
	.venv/bin/lint-imports

.venv/installed: pyproject.toml requirements.lock
	$(REQUIRE_PYTHON)
	.venv/bin/python -c 'import pip, sys; sys.exit(sys.version_info < (3, 15))' 2> /dev/null || $(PYTHON) -m venv --clear .venv
	.venv/bin/pip install --constraint requirements.lock --editable '.[pipeline,dev]'
	touch $@

# The newest versions that fit pyproject.toml. torch chooses its own CUDA libraries.
lock:
	$(REQUIRE_PYTHON)
	$(PYTHON) -m venv --clear .venv
	.venv/bin/pip install --editable '.[pipeline,dev]'
	{ head -n 1 requirements.lock; .venv/bin/pip freeze --exclude-editable | sed -E 's/\+.*//; /^(nvidia-|cuda-|triton)/d'; } > .venv/lock
	mv .venv/lock requirements.lock
