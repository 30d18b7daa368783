"""Users' files of labelled documents, for training and scoring."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from wenliu.core.documents import checked_size, document_from
from wenliu.errors import InvalidInput
from wenliu.readers.records import read_records
from wenliu.v1.document_pb2 import Document

LabelOf = Callable[[dict[str, Any]], str]


def label_in(columns: Sequence[str], parse: Callable[[str], str]) -> LabelOf:
    """Reads the first of these columns that a record has, also under an export's `metadata`."""

    def label_of(record: dict[str, Any]) -> str:
        metadata = record.get("metadata")
        fields = record | metadata if isinstance(metadata, dict) else record
        values = {name.strip().casefold(): value for name, value in fields.items()}
        value = next((values[name] for name in map(str.casefold, columns) if name in values), None)
        if isinstance(value, list | dict):
            raise InvalidInput("a document has one label, not several")
        if value is None or not str(value).strip():
            raise InvalidInput(f"no `{columns[0]}`; fill it in, or name the column with --label")
        whole = isinstance(value, float) and value.is_integer()
        return parse(str(int(value) if whole else value))

    return label_of


def read_labelled(
    paths: Sequence[Path], encoding: str | None, label_of: LabelOf
) -> tuple[list[Document], list[str]]:
    """Labels that differ only in case are one, spelled as it is first met."""
    documents, labels = [], []
    spellings: dict[str, str] = {}
    for path in paths:
        for document, label in _read(path, encoding, label_of):
            documents.append(document)
            labels.append(spellings.setdefault(label.casefold(), label))
    if paths and not documents:
        raise InvalidInput(f"no documents in {', '.join(map(str, paths))}")
    return documents, labels


def _read(path: Path, encoding: str | None, label_of: LabelOf) -> Iterator[tuple[Document, str]]:
    for number, record in read_records(path, encoding):
        try:
            if isinstance(record, InvalidInput):
                raise record
            document = document_from(record)
            checked_size(document)
            if not (document.title.strip() or document.text.strip()):
                raise InvalidInput("neither a `title` nor a `text`")
            yield document, label_of(record)
        except InvalidInput as error:
            raise InvalidInput(f"{path}:{number}: {error}") from None
