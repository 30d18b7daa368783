"""A user's judged queries: for each query, the grades of documents by their ids."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wenliu.core.files import open_file, read_lines
from wenliu.errors import InvalidInput
from wenliu.readers.fields import Columns
from wenliu.readers.records import records_of

Judgments = dict[str, dict[str, float]]

# What each column may be called, in letters and digits alone.
_QUERY = "query", "question", "查询", "问题"
_DOCUMENT = "relevant", "docid", "documentid", "document", "id", "url"
_GRADE = "grade", "relevance", "score", "rating", "label", "相关度"
_QUERY_ID = "queryid", "qid", "id"


def read_judgments(path: Path, qrels: Path | None, encoding: str | None) -> Judgments:
    """Without `qrels`, each record holds a query and its documents. With it, a query and its id."""
    judgments: Judgments = {}
    texts = {}
    with open_file(path) as file:
        # The reader of documents finds a table's header by its column of text.
        records = list(records_of(file, Columns(f"{name}=text" for name in _QUERY), encoding))
    # An empty cell is left out of its record, and must not pass for a grade of 1.
    graded = any(isinstance(own, dict) and _plain(own).keys() & _GRADE for _, own in records)
    for number, record in records:
        try:
            if isinstance(record, InvalidInput):
                raise record
            fields = _plain(record)
            query = _text(_column(fields, (*_QUERY, "text")))
            if qrels:
                texts[_text(_column(fields, _QUERY_ID))] = query
            else:
                judgments.setdefault(query, {}).update(_grades(fields, graded))
        except InvalidInput as error:
            raise InvalidInput(f"{path}:{number}: {error}") from None
    for query_id, document, grade in _read_qrels(qrels, encoding) if qrels else ():
        if query_id not in texts:
            raise InvalidInput(f"{qrels} judges the query {query_id!r}, which {path} lacks")
        judgments.setdefault(texts[query_id], {})[document] = grade
    if not (judged := {q: grades for q, grades in judgments.items() if any(grades.values())}):
        raise InvalidInput(f"no query in {qrels or path} has a relevant document")
    return judged


def _plain(record: dict[str, Any]) -> dict[str, Any]:
    return {"".join(filter(str.isalnum, name.casefold())): own for name, own in record.items()}


def _column(fields: dict[str, Any], names: tuple[str, ...]) -> Any:
    for name in names:
        if fields.get(name) not in (None, ""):
            return fields[name]
    raise InvalidInput(f"no value under any of these names: {', '.join(names)}")


def _text(value: Any) -> str:
    """A spreadsheet may have made a number of an id."""
    if isinstance(value, list | dict):
        raise InvalidInput(f"expected one value, not {str(value)[:60]}")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _grades(fields: dict[str, Any], graded: bool) -> dict[str, float]:
    documents = _column(fields, _DOCUMENT)
    if not isinstance(documents, dict):
        grade = _column(fields, _GRADE) if graded else 1
        ids = documents if isinstance(documents, list) else [documents]
        documents = dict.fromkeys(map(_text, ids), grade)
    return {document: _grade(grade) for document, grade in documents.items()}


def _grade(value: Any) -> float:
    try:
        if math.isfinite(grade := float(value)):
            return max(grade, 0)
    except (TypeError, ValueError):
        pass
    raise InvalidInput(f"the grade {str(value)[:60]!r} is not a number, as 0, 1 or 2 are")


def _read_qrels(path: Path, encoding: str | None) -> Iterator[tuple[str, str, float]]:
    """TREC's four columns, or BEIR's three under an optional header."""
    lines = ((number, line.split()) for number, line in read_lines(path, encoding) if line.strip())
    for place, (number, cells) in enumerate(lines):
        try:
            if len(cells) not in (3, 4):
                raise InvalidInput("expected a query's id, a document's id and a grade")
            if place or not cells[-1].isalpha():
                yield cells[0], cells[-2], _grade(cells[-1])
        except InvalidInput as error:
            raise InvalidInput(f"{path}:{number}: {error}") from None
