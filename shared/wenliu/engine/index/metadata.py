"""The own fields of documents, flattened to dotted names and values as text.

A kernel finds their spans in the JSON, which admission has validated. Only distinct names and
values become Python objects: decoding the records whole takes ten times as long.
"""

from collections.abc import Sequence
from json.decoder import scanstring  # type: ignore[attr-defined]
from typing import NamedTuple

import numpy as np

from wenliu.core.text.folding import code_points
from wenliu.core.text.hashing import extend_hash, span_hash
from wenliu.native.jit import I64, U32, as_int64, kernel, noalloc
from wenliu.native.rows import distinct_rows
from wenliu.v1.document_pb2 import Document

# What is past these limits is stored, but not indexed.
MAX_FIELDS = 1000
MAX_NAME_LENGTH = 200
MAX_LEVELS = 20
# The value of a field that holds other fields. No other value has white space at an end.
HOLDS_FIELDS = " "

# A key's row: the hash of its whole path, its span, and the key that holds it or -1.
# A leaf's row: the hash of its text, its span, its key, and its document.
_HASH, _START, _END, _KEY, _OWNER = range(5)
_QUOTE, _BACKSLASH, _COMMA, _COLON, _SPACE, _NULL = map(ord, '"\\,: n')
_OBJECT, _END_OBJECT, _LIST, _END_LIST = map(ord, "{}[]")


class OwnValues(NamedTuple):
    """The first three have an item for each value. Null, "" and an empty list are no values."""

    owners: I64  # the index of its document
    name_of: I64
    text_of: I64
    names: list[str]
    texts: list[str]


def own_values(documents: Sequence[Document]) -> OwnValues:
    records = [document.metadata for document in documents]
    joined = "".join(records)
    keys, leaves = _scan(code_points(joined), np.cumsum([0, *map(len, records)]))
    named, name_of = distinct_rows(keys.take(leaves[:, _KEY], axis=0), 1)
    spelled, text_of = distinct_rows(leaves, 1)
    owners, spans = leaves[:, _OWNER], leaves[spelled, _START : _END + 1].T.tolist()
    texts = [joined[a:b].strip() if b else HOLDS_FIELDS for a, b in zip(*spans, strict=True)]
    if "\\" in joined:
        texts = [_unescaped(text).strip() if "\\" in text else text for text in texts]
    kept = np.fromiter(map(bool, texts), np.bool_)[text_of]
    for owner in np.flatnonzero(np.bincount(owners) > MAX_FIELDS):
        own = slice(*owners.searchsorted([owner, owner + 1]))
        kept[own] &= np.isin(name_of[own], [*dict.fromkeys(name_of[own].tolist())][:MAX_FIELDS])

    def name(key: int) -> str:
        _, start, end, parent = keys[key].tolist()
        # An escape takes up to twelve characters.
        own = (
            _unescaped(joined[start:end])
            if end - start <= 12 * MAX_NAME_LENGTH
            else "?" * (MAX_NAME_LENGTH + 1)
        )
        return f"{name(parent)}.{own}" if parent >= 0 else own

    names = [""] * len(named)
    for at in np.flatnonzero(np.bincount(name_of[kept])).tolist():
        names[at] = name(leaves[named[at], _KEY])[: MAX_NAME_LENGTH + 1]
    kept &= np.fromiter(map(len, names), np.int64)[name_of] <= MAX_NAME_LENGTH
    return OwnValues(owners[kept], name_of[kept], text_of[kept], names, texts)


def _unescaped(text: str) -> str:
    plain: str = scanstring(f'{text}"', 0, False)[0]
    return plain


@noalloc
def _token_end(chars: U32, start: int, last: int) -> int:
    """The closing quote of the string at `start`, or the end of the number or literal there."""
    at = start + 1
    if chars[start] == _QUOTE:
        while at < last and chars[at] != _QUOTE:
            at += 1 + (chars[at] == _BACKSLASH)
    else:
        while (
            at < last and chars[at] > _SPACE and chars[at] not in (_COMMA, _END_OBJECT, _END_LIST)
        ):
            at += 1
    return min(at, last)


@kernel
def _scan(chars: U32, bounds: I64) -> tuple[I64, I64]:
    """The rows of the keys and the leaves of the JSON objects that `bounds` delimits.

    An object with leaves is a leaf too, with an empty span at 0. Every row takes up a character, so
    also text that is not JSON stays within the arrays.
    """
    keys, leaves = np.empty((len(chars), 4), np.int64), np.empty((len(chars), 5), np.int64)
    # For each open bracket: its key, whether it is an object's, and the leaves before it.
    stack = np.empty((len(chars) + 1, 3), np.int64)
    stack[0] = -1
    key_count = count = 0
    for owner in range(len(bounds) - 1):
        at, last, level, key, wants_key = bounds[owner], bounds[owner + 1], 0, -1, False
        while at < last:
            code, start, end, is_leaf = chars[at], 0, 0, False
            if code in (_OBJECT, _LIST):
                level, wants_key = level + 1, code == _OBJECT
                stack[level, 0], stack[level, 1], stack[level, 2] = key, wants_key, count
            elif code in (_END_OBJECT, _END_LIST) and level:
                key, is_leaf = stack[level, 0], code == _END_OBJECT and count > stack[level, 2]
                level -= 1
            elif code == _COMMA:
                wants_key = stack[level, 1] > 0
            elif code > _SPACE and code != _COLON:
                start, end = at + (code == _QUOTE), _token_end(chars, at, last)
                at, is_leaf = (
                    end - (code != _QUOTE),
                    not wants_key and code != _NULL and start < end,
                )
                if wants_key:
                    parent, state = stack[level, 0], span_hash(chars, start, end)
                    if parent >= 0:
                        state = extend_hash(extend_hash(state, 0), keys[parent, _HASH])
                    keys[key_count, _HASH], keys[key_count, _KEY] = as_int64(state), parent
                    keys[key_count, _START], keys[key_count, _END] = start, end
                    key, key_count, wants_key = key_count, key_count + 1, False
            if is_leaf and key >= 0 and level <= MAX_LEVELS:
                leaves[count, _HASH] = as_int64(span_hash(chars, start, end))
                leaves[count, _START], leaves[count, _END] = start, end
                leaves[count, _KEY], leaves[count, _OWNER] = key, owner
                count += 1
            at += 1
    return keys[:key_count], leaves[:count]
