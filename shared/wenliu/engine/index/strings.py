"""The short strings of many documents, read from their protobuf bytes with no object for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenliu.core.text.folding import code_points
from wenliu.native.jit import I64, U8, kernel, loop
from wenliu.native.ragged import Ragged
from wenliu.v1.document_pb2 import Document

OWNER, START, END = range(3)

_FIELDS = Document.DESCRIPTOR.fields_by_name
# A path is a field's number, or that of a message's field above that of one inside it.
_NUMBER_BITS = 6
_SKIPPED, _STRING, _MESSAGE = range(3)
_VARINT, _FIXED64, _SIZED = range(3)


def _path(name: str) -> int:
    outer, _, inner = name.partition(".")
    field = _FIELDS[outer]
    if field.message_type:
        return int(field.number << _NUMBER_BITS | field.message_type.fields_by_name[inner].number)
    return int(field.number)


_READ = "id source language category duplicate_group story places entities.text entities.type"
_PATHS = {name: _path(name) for name in [*_READ.split(), "events.type"]}
_ROLES = np.zeros(1 << 2 * _NUMBER_BITS, np.uint8)
_ROLES[[path >> _NUMBER_BITS for path in _PATHS.values()]] = _MESSAGE
_ROLES[[*_PATHS.values()]] = _STRING


class Strings:
    """A string is a row: its document, and its start and end in `text`. An empty one has none."""

    def __init__(self, documents: Sequence[Document], spare: str = "") -> None:
        """`text` begins with `spare`, for rows of the caller's own."""
        self.documents = documents
        messages = [document.SerializeToString() for document in documents]
        wire = Ragged.of(np.frombuffer(b"".join(messages), np.uint8), [*map(len, messages)])
        self.rows, self._paths, content = _gather(*wire, len(spare))
        self.text = spare + content.tobytes().decode()
        self.chars = code_points(self.text)

    def places_of(self, name: str) -> I64:
        return np.flatnonzero(self._paths == _PATHS[name])

    def __getitem__(self, name: str) -> I64:
        return self.rows[self.places_of(name)]

    def spelled(self, rows: I64) -> list[str]:
        return [self.text[start:end] for start, end in zip(*rows.T[1:].tolist(), strict=True)]


class _Number(NamedTuple):
    value: int
    end: int


@loop
def _varint(wire: U8, at: int) -> _Number:
    value = shift = 0
    while True:
        value |= (wire[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if wire[at - 1] < 128:
            return _Number(value, at)


@kernel
def _gather(wire: U8, bounds: I64, characters: int) -> tuple[I64, I64, U8]:
    """It trusts `wire`, which protobuf has just written."""
    rows, paths = np.empty((len(wire) // 3, 3), np.int64), np.empty(len(wire) // 3, np.int64)
    content = np.empty(len(wire), np.uint8)
    count = written = 0
    for document in range(len(bounds) - 1):
        at, outer, outer_end = bounds[document], 0, 0
        while at < bounds[document + 1]:
            inside = at < outer_end
            tag, at = _varint(wire, at)
            if tag & 7 != _SIZED:
                fixed = 8 if tag & 7 == _FIXED64 else 4
                at = _varint(wire, at).end if tag & 7 == _VARINT else at + fixed
                continue
            size, at = _varint(wire, at)
            path = inside * outer << _NUMBER_BITS | tag >> 3
            role = _ROLES[path] if tag >> 3 >> _NUMBER_BITS == 0 else _SKIPPED
            if role == _MESSAGE:
                outer, outer_end = path, at + size
                continue
            if role == _STRING:
                start = characters
                for byte in wire[at : at + size]:
                    content[np.uint64(written)] = byte
                    written, characters = written + 1, characters + (byte & 0xC0 != 0x80)
                rows[count], paths[count] = (document, start, characters), path
                count += size > 0
            at += size
    return rows[:count], paths[:count], content[:written]
