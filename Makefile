PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
OLDEST := _build/oldest
PEER := benchmarks/.venv
# Notebook kernels are started as `python`, which must be this environment's.
export PATH := $(CURDIR)/$(BIN):$(PATH)
# PyTorch's threads spin while they wait, which stalls small models for minutes on a busy machine.
book test test-oldest notebooks: export OMP_NUM_THREADS := 1

.PHONY: book test test-oldest test-book lint lock notebooks assignments grade repository wheel rehearsal gpu bench

book: $(READY)
	$(BIN)/jupyter-book build . --all --warningiserror --keep-going

test: $(READY)
	$(BIN)/pytest $(ARGS)

# The library's tests, with each dependency at its lower bound and without the extras.
test-oldest: export PATH := $(CURDIR)/$(OLDEST)/bin:$(PATH)
test-oldest: $(OLDEST)/ready
	$(OLDEST)/bin/pytest --ignore tests/book -m "not cuda and not locked" $(ARGS)

# Checks what `make book` last built.
test-book: $(READY)
	$(BIN)/pytest tests/book/book_checks.py --numprocesses 2 $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python tools/api.py

# Keeps the versions that are there, unless ARGS has --upgrade or --upgrade-package NAME.
lock: | $(BIN)/uv
	echo "-e ." | $(BIN)/uv pip compile - --group dev --quiet --output-file requirements.txt $(ARGS)

notebooks: $(READY)
	$(BIN)/python tools/notebooks.py $(ARGS)

assignments: $(READY)
	$(BIN)/python tools/assignments.py $(if $(PRIVATE),--private "$(PRIVATE)")

grade: $(READY)
	$(if $(and $(ASSIGNMENT),$(SUBMISSIONS)),,$(error Usage: make grade ASSIGNMENT=1-curvatures SUBMISSIONS=FOLDER))
	$(BIN)/python tools/grade.py "$(ASSIGNMENT)" "$(SUBMISSIONS)" $(if $(PRIVATE),--private "$(PRIVATE)") $(ARGS)

repository: $(READY)
	@$(BIN)/python tools/colab.py "$(URL)" $(if $(BRANCH),--branch "$(BRANCH)")
	$(BIN)/python tools/assignments.py

wheel: $(READY)
	$(BIN)/hatchling build --target wheel

rehearsal: $(READY)
	$(BIN)/python tools/rehearse.py $(ARGS)

gpu: $(READY)
	$(BIN)/pip install --quiet -e ".[cuda13]" nvidia-cuda-sanitizer-api
	$(BIN)/python tools/gpu.py $(ARGS)

bench: $(READY) $(PEER)/ready
	$(BIN)/python benchmarks/run.py $(ARGS)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@

$(OLDEST)/ready: pyproject.toml | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(PYTHON) $(OLDEST)
	$(BIN)/uv pip install --quiet --python $(OLDEST) --resolution lowest-direct -r pyproject.toml
	$(BIN)/uv pip install --quiet --python $(OLDEST) --group library-test -e .
	touch $@

$(PEER)/ready: benchmarks/peer-requirements.txt
	$(PYTHON) -m venv $(PEER)
	$(PEER)/bin/pip install --quiet -r $<
	touch $@
