"""The own fields of documents, flattened to dotted names and values as text."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, compress, count
from typing import Any, NamedTuple

import numpy as np

from wenliu.native.jit import I64
from wenliu.v1.document_pb2 import Document

# What is past these limits is stored, but not indexed.
MAX_FIELDS = 1000
MAX_NAME_LENGTH = 200
MAX_LEVELS = 20
# The value of a field that holds other fields. No other value has white space at an end.
HOLDS_FIELDS = " "

# Numbers stay as they were written, with every digit.
_decode = json.JSONDecoder(parse_float=str, parse_int=str, strict=False).decode
_BOOLEANS = {True: "true", False: "false", None: ""}


class OwnValues(NamedTuple):
    """An item for each value. Null, "" and an empty list are no values."""

    owners: I64  # the index of its document
    names: list[str]
    texts: list[str]


def own_values(documents: Sequence[Document]) -> OwnValues:
    records = [_record(metadata) if (metadata := d.metadata) else {} for d in documents]
    names, values = [*chain.from_iterable(records)], [*chain(*map(dict.values, records))]
    owners = np.repeat(np.arange(len(records)), [*map(len, records)])
    # Most values are text or numbers, and take no step in Python of their own.
    more_owners: list[int] = []
    for at in [*compress(count(), [type(value) is not str for value in values])]:
        value = values[at]
        if type(value) is list or type(value) is dict:
            values[at], before = "", len(names)
            for name, text in _leaves(names[at], value, 1):
                names.append(name)
                values.append(text)
            more_owners += [at] * (len(names) - before)
        else:
            values[at] = _BOOLEANS.get(value, "")
    values[: len(owners)] = map(str.strip, values[: len(owners)])
    owners = np.concatenate([owners, owners[more_owners]])
    kept = np.fromiter(map(bool, values), np.bool_, len(values))
    if max(map(len, set(names)), default=0) > MAX_NAME_LENGTH:
        kept &= np.fromiter(map(len, names), np.int64) <= MAX_NAME_LENGTH
    for owner in np.flatnonzero(np.bincount(owners) > MAX_FIELDS):
        own = np.flatnonzero((owners == owner) & kept).tolist()
        first = set([*dict.fromkeys(names[at] for at in own)][:MAX_FIELDS])
        kept[own] = [names[at] in first for at in own]
    chosen = kept.tolist()
    return OwnValues(owners[kept], [*compress(names, chosen)], [*compress(values, chosen)])


def _record(metadata: str) -> dict[str, Any]:
    try:
        record: dict[str, Any] = _decode(metadata)
    except RecursionError:
        return {}
    return record


def _leaves(name: str, value: object, level: int) -> Iterator[tuple[str, str]]:
    if type(value) is str:
        if text := value.strip():
            yield name, text
    elif type(value) is bool:
        yield name, _BOOLEANS[value]
    elif level > MAX_LEVELS or len(name) > MAX_NAME_LENGTH:
        return
    elif type(value) is list:
        for item in value:
            yield from _leaves(name, item, level + 1)
    elif type(value) is dict:
        inner = chain.from_iterable(_leaves(f"{name}.{k}", v, level + 1) for k, v in value.items())
        if first := next(inner, None):
            yield name, HOLDS_FIELDS
            yield first
            yield from inner
