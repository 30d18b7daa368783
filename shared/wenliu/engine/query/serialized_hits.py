"""Writes hits in protobuf's wire format, since Python would spend longer on them than a search."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from wenliu.core.text.utf16 import Unfolded
from wenliu.engine.query.marking import Phrases, find_marks
from wenliu.engine.query.snippets import OTHER_CHARACTERS, find_snippet
from wenliu.native.jit import F32, F64, I32, I64, U8, U32, as_int64, inline, kernel, noalloc
from wenliu.native.memory import to_bytes
from wenliu.native.protobuf import (
    DELIMITED,
    FIXED32,
    FIXED64,
    LENGTH_BYTES,
    VARINT,
    read_entry,
    write_bytes,
    write_fixed,
    write_length,
    write_string,
    write_tag,
    write_varint,
)
from wenliu.native.ragged import Ragged
from wenliu.v1.document_pb2 import Document
from wenliu.v1.search_pb2 import Highlight, Hit

_ID, _TITLE, _SCORE = Hit.ID_FIELD_NUMBER, Hit.TITLE_FIELD_NUMBER, Hit.SCORE_FIELD_NUMBER
_SNIPPET, _SNIPPET_START = Hit.SNIPPET_FIELD_NUMBER, Hit.SNIPPET_START_FIELD_NUMBER
_HIGHLIGHTS, _DOCUMENT = Hit.HIGHLIGHTS_FIELD_NUMBER, Hit.DOCUMENT_FIELD_NUMBER
_START, _END = Highlight.START_FIELD_NUMBER, Highlight.END_FIELD_NUMBER
_DOCUMENT_ID, _TEXT = Document.ID_FIELD_NUMBER, Document.TEXT_FIELD_NUMBER
_LINKS, _RANK = Document.LINKS_FIELD_NUMBER, Document.RANK_FIELD_NUMBER
_IN_TITLE, _IN_TEXT = (
    np.frombuffer(Highlight(field=field).SerializeToString(), np.uint8)
    for field in ("title", "text")
)
# Room for a hit's snippet, numbers and tags, and for a highlight without its `stands_for`.
_HIT_BYTES, _HIGHLIGHT_BYTES = 4 * OTHER_CHARACTERS + 64, 32


def serialized_hits(
    phrases: Phrases,
    documents: Ragged,
    texts: Unfolded,
    scores: F32,
    ranks: F64,
    with_text: bool = False,
) -> list[bytes]:
    """A Hit for each serialized document, which keeps its text and links only `with_text`."""
    marked = find_marks(phrases, texts, join=not phrases.stands_for)
    words = _stands_for(tuple(phrases.stands_for))
    content, bounds = _write(*documents, *texts, *marked, *words, scores, ranks, with_text)
    return [content[start:end] for start, end in pairwise(bounds.tolist())]


@lru_cache(8)
def _stands_for(words: Sequence[str]) -> Ragged:
    return Ragged.of_bytes([Highlight(stands_for=word).SerializeToString() for word in words])


@kernel
def _write(
    wire: U8,
    wire_bounds: I64,
    chars: U32,
    lengths: I32,
    marks: I64,
    mark_bounds: I64,
    words: U8,
    word_bounds: I64,
    scores: F32,
    ranks: F64,
    with_text: bool,
) -> tuple[bytes, I64]:
    """The hits, and their bounds. `words` is empty, or has each phrase's `stands_for` field."""
    bounds = np.zeros(len(scores) + 1, np.int64)
    room = 2 * len(wire) + len(scores) * _HIT_BYTES + 4 * len(chars) * with_text
    for mark in range(len(marks)):
        room += _HIGHLIGHT_BYTES + len(_row(words, word_bounds, marks[mark, 2]))
    out = np.empty(room, np.uint8)
    first = size = as_int64(0)
    for hit in range(len(scores)):
        middle = first + lengths[2 * hit]
        title, text = chars[first:middle], chars[middle : middle + lengths[2 * hit + 1]]
        document, first = _row(wire, wire_bounds, hit), middle + len(text)
        size = write_string(out, size, _TITLE, title)
        size = _write_document(out, size, document, text, ranks[hit], with_text)
        bits = as_int64(np.float32(scores[hit]).view(np.uint32))
        size = write_fixed(out, write_tag(out, size, _SCORE, FIXED32), bits, 4)
        in_title = marks[mark_bounds[2 * hit] : mark_bounds[2 * hit + 1]]
        in_text = marks[mark_bounds[2 * hit + 1] : mark_bounds[2 * hit + 2]]
        size = _write_highlights(out, size, in_title, _IN_TITLE, words, word_bounds)
        size = _write_highlights(out, size, in_text, _IN_TEXT, words, word_bounds)
        start, end = find_snippet(text, in_text)
        size = write_string(out, size, _SNIPPET, text[start:end])
        size = write_varint(out, write_tag(out, size, _SNIPPET_START, VARINT), start)
        bounds[hit + 1] = size
    return to_bytes(out[:size]), bounds


@noalloc
def _write_document(out: U8, size: int, wire: U8, text: U32, rank: float, with_text: bool) -> int:
    """A hit's `document` and `id`."""
    first = size = write_tag(out, size, _DOCUMENT, DELIMITED) + LENGTH_BYTES
    own_id, kept, at = wire[:0], as_int64(0), as_int64(0)
    while at < len(wire):
        number, start, end = read_entry(wire, at)
        if number == _DOCUMENT_ID:
            own_id = wire[start:end]
        elif number in (_TEXT, _RANK) or (number == _LINKS and not with_text):
            size, kept = write_bytes(out, size, wire[kept:at]), end
        at = end
    size = write_bytes(out, size, wire[kept:])
    if with_text:
        size = write_string(out, size, _TEXT, text)
    bits = as_int64(np.float64(rank).view(np.int64))
    size = write_fixed(out, write_tag(out, size, _RANK, FIXED64), bits, 8)
    write_length(out, first, size)
    size = write_varint(out, write_tag(out, size, _ID, DELIMITED), len(own_id))
    return write_bytes(out, size, own_id)


@noalloc
def _write_highlights(out: U8, size: int, marks: I64, field: U8, words: U8, bounds: I64) -> int:
    for mark in range(len(marks)):
        first = size = write_tag(out, size, _HIGHLIGHTS, DELIMITED) + LENGTH_BYTES
        size = write_bytes(out, size, field)
        size = write_varint(out, write_tag(out, size, _START, VARINT), marks[mark, 0])
        size = write_varint(out, write_tag(out, size, _END, VARINT), marks[mark, 1])
        size = write_bytes(out, size, _row(words, bounds, marks[mark, 2]))
        write_length(out, first, size)
    return size


@inline
def _row(items: U8, bounds: I64, row: int) -> U8:
    return items[bounds[row] : bounds[row + 1]] if len(items) else items
