PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test lint protos lock

run: $(INSTALLED)
	$(BIN)/wenliu up --sample

test: lint
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

protos: $(INSTALLED)
	$(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=shared --pyi_out=shared protos/wenliu/v1/*.proto

lock: $(INSTALLED)
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate --group dev pyproject.toml -o requirements.txt

$(INSTALLED): pyproject.toml requirements.txt
	test -x $(BIN)/uv || ($(PYTHON) -m venv .venv && $(BIN)/pip install -q uv)
	$(BIN)/uv pip install -q --python $(BIN)/python -r requirements.txt -e .
	touch $@
