PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

# On Linux, PyPI's torch brings gigabytes of CUDA. Without an NVIDIA GPU, take the CPU build.
CPU_TORCH := $(and $(filter Linux,$(shell uname)),$(if $(shell command -v nvidia-smi),,yes))

.PHONY: chat test lint

# make chat ARGS="--bot ja"
chat: $(READY)
	@$(BIN)/ensemble chat $(ARGS)

test: $(READY)
	$(BIN)/pytest $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy ensemble agents selector plugins

# All of this goes to stderr, so that a piped `make chat` prints replies alone.
$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info[:2] <= (3, 13) or sys.exit("Python 3.11 to 3.13 is needed: try make PYTHON=python3.13")'
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
ifdef CPU_TORCH
	-@$(BIN)/pip install -c constraints.txt --no-deps --retries 1 --index-url https://download.pytorch.org/whl/cpu torch >&2
endif
	@$(BIN)/pip install -c constraints.txt -e '.[dev]' >&2
	@touch $@
