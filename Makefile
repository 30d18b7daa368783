PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
# The tests that give kernels random input and compare the result with a simple reference.
KERNEL_TESTS := tests/native tests/labels/test_vectors.py tests/labels/test_sentiment.py \
	tests/insights/test_algorithms.py \
	$(patsubst %,tests/search/test_%.py,brute_force fields_brute_force forgiving full_segment \
		label_columns malformed_calls marking segments serialized_hits skipping) \
	$(patsubst %,tests/text/test_%.py,chain segmenter tagger)

# These need no Kafka and no browser, and start no `wenliu up`.
QUICK_TESTS := tests/native/test_hash_table.py tests/reading tests/web tests/stream tests/search \
	tests/labels tests/stories tests/pagerank

.PHONY: run test test-quick test-checked lint programs protos lock

run: $(INSTALLED)
	$(BIN)/wenliu up --sample

test: lint programs test-checked
	$(BIN)/pytest -n 2 --dist loadgroup

test-quick: $(INSTALLED)
	$(BIN)/pytest -m "not kafka" $(QUICK_TESTS)

test-checked: $(INSTALLED)
	WENLIU_CHECKED=1 $(BIN)/pytest $(KERNEL_TESTS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests fetch Redis, Kafka, grpcurl and docker-compose themselves. These come from the system.
programs:
	@missing=$$(for name in chromium curl kcat; do command -v $$name >/dev/null || echo $$name; done); \
	if [ -n "$$missing" ]; then \
	  sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
	  $$sudo apt-get update -qq && $$sudo apt-get install -y -qq $$missing \
	  || { echo "Please install:" $$missing; exit 1; }; \
	fi

protos: $(INSTALLED)
	$(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=shared --pyi_out=shared \
	  --include_source_info -o shared/wenliu/v1/descriptors.binpb protos/wenliu/v1/*.proto

lock:
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate --group dev pyproject.toml -o requirements.txt

$(INSTALLED): pyproject.toml requirements.txt
	test -x $(BIN)/uv || ($(PYTHON) -m venv .venv && $(BIN)/pip install -q uv)
	$(BIN)/uv pip install -q --compile-bytecode --python $(BIN)/python -r requirements.txt -e .
	$(BIN)/python -m compileall -q shared services
	touch $@
