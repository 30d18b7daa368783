"""The records of a user's file of documents."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wenliu.documents import parse_json
from wenliu.errors import InvalidInput
from wenliu.files import read_lines


def read_records(
    path: Path, encoding: str = "utf-8"
) -> Iterator[tuple[int, dict[str, Any] | InvalidInput]]:
    """Each record with its line, or why that line holds none."""
    for number, line in read_lines(path, encoding):
        if line and not line.isspace():
            try:
                record = parse_json(line)
            except InvalidInput as error:
                record = error
            wanted = isinstance(record, dict | InvalidInput)
            yield number, record if wanted else InvalidInput("not a JSON object")
