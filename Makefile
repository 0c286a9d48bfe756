# Each target sets up what it needs, given Python 3.14 and Rust 1.100, or later ones.
PYTHON ?= python3
TOOLS := .venv-tools/bin
BIN := .venv/bin
WHEEL := target/wheel
SOURCES := Cargo.toml Cargo.lock pyproject.toml DESCRIPTION.md \
	$(shell find rust python -type f ! -name '*.pyc' ! -name '*.so')

unexport PYTHONDONTWRITEBYTECODE
export PYO3_PYTHON := $(abspath $(TOOLS)/python)

.PHONY: demo test test-all test-rust test-platforms lint docs bench fuzz chromium

demo: .venv-demo/installed
	.venv-demo/bin/setwise demo

# Most of these steps keep only one core busy.
test: $(TOOLS)/maturin
	$(MAKE) --jobs=2 --output-sync --no-print-directory lint test-rust docs chromium demo
	$(BIN)/pytest --numprocesses auto -ra -m 'not slow'

test-all: test
	$(BIN)/pytest --numprocesses auto -ra -m slow

test-rust: $(TOOLS)/maturin
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	cargo test --locked --package setwise-core --lib

test-platforms: .venv-lowest/installed
	scripts/other_platforms.sh
	.venv-lowest/bin/pytest --numprocesses auto -ra

lint: .venv/test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	PYTHONPATH=python $(BIN)/lint-imports --no-cache
	$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml setwise._core
	@if command -v actionlint; then actionlint; else echo "actionlint is absent: workflows unchecked"; fi

docs: .venv/test
	$(BIN)/mkdocs build --strict --quiet

bench: .venv/bench
	$(BIN)/python benches/run.py "$(ONLY)"

fuzz: .venv/test
	ulimit -v 8000000; HYPOTHESIS_PROFILE=fuzz timeout 3600 $(BIN)/pytest tests/formats/test_mutations.py

# Where it cannot be installed, the report's tests say so and skip.
chromium:
	-@command -v chromium || command -v chromium-browser || { \
		as_root=$$([ "$$(id -u)" = 0 ] || echo sudo); $$as_root apt-get update -qq && \
		$$as_root apt-get install -qqy --no-install-recommends chromium > /dev/null; }

$(TOOLS)/maturin:
	$(PYTHON) -m venv .venv-tools
	$(TOOLS)/pip install --quiet --disable-pip-version-check 'maturin>=1.17,<2' uv

$(WHEEL)/built: $(TOOLS)/maturin $(SOURCES)
	rm -rf $(WHEEL)
	$(TOOLS)/maturin build --release --interpreter $(TOOLS)/python --out $(WHEEL)
	touch $@

# The tests' own tools come second, so that they take these versions as they find them.
.venv-lowest/installed: $(WHEEL)/built
	$(TOOLS)/uv venv --quiet --clear --python $(TOOLS)/python $(@D)
	$(TOOLS)/uv pip install --quiet --python $(@D) --resolution lowest-direct --all-extras -r pyproject.toml
	$(TOOLS)/uv pip install --quiet --python $(@D) $(WHEEL)/*.whl --group test
	touch $@

# The demo has an environment of its own, with nothing but what a user's install brings.
.venv-demo/installed .venv/test .venv/bench: $(WHEEL)/built
	$(TOOLS)/uv venv --quiet --allow-existing --python $(TOOLS)/python $(@D)
	$(TOOLS)/uv pip install --quiet --python $(@D) --reinstall-package setwise $(WHEEL)/*.whl \
		$(addprefix --group ,$(filter test bench,$(@F)))
	touch $@
