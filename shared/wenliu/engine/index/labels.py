"""The fields that filters and facets read. A value is indexed as a term, its field as the kind."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from wenliu.core.text.folding import code_points, fold_all, fold_table
from wenliu.core.text.hashing import span_hash
from wenliu.engine.index.strings import END, OWNER, START, Strings
from wenliu.engine.index.terms import FIRST_LABEL, KIND_BITS, KIND_MASK, make_key
from wenliu.native.jit import I64, U32, kernel
from wenliu.v1.document_pb2 import Document

_PEOPLES = (
    "维吾尔|哈萨克|柯尔克孜|蒙古族?|朝鲜族|土家族|布依族|哈尼族|景颇族|傈僳族|仡佬族|拉祜族|布朗族|"
    "纳西族|普米族|毛南族|仫佬族|独龙族|撒拉族|东乡族|保安族|裕固族|锡伯|塔吉克|[壮回藏苗彝侗白傣羌黎瑶满佤水畲怒土各]族"
)
_DIVISION = re.compile(
    rf"(..+?)(?:(?:{_PEOPLES})*自治[区州县旗]|特别行政区|地区|新区|街道|[省市区县盟旗镇乡])"
)
_ENDS_DIVISION = np.isin(np.arange(1 << 16), code_points("省市区县盟旗镇乡州道"))
_SPAM = "spam"


class Field(NamedTuple):
    filter: str  # its name in queries, if it has one
    facet: str
    values: Callable[[Strings], I64]
    # An id, in which case and script matter.
    exact: bool = False


def _group(strings: Strings) -> I64:
    """Without dedup, each document is a group of its own."""
    rows = np.zeros((len(strings.documents), 3), np.int64)
    rows[:, OWNER] = np.arange(len(rows))
    for named in strings["id"], strings["duplicate_group"]:
        rows[named[:, OWNER]] = named
    return rows


def _spam(strings: Strings) -> I64:
    rows = [(at, 0, len(_SPAM)) for at, document in enumerate(strings.documents) if document.spam]
    return np.array(rows, np.int64).reshape(-1, 3)


def _locations(strings: Strings) -> I64:
    """An entity's text comes just before its type, and of the types only LOC ends in C."""
    types = strings.places_of("entities.type")
    rows: I64 = strings.rows[types[strings.chars[strings.rows[types, END] - 1] == ord("C")] - 1]
    return rows


@lru_cache(1 << 14)
def _short_length(full_name: str) -> int:
    """浙江省 is also 浙江, and 广西壮族自治区 is 广西."""
    parts = _DIVISION.fullmatch(full_name)
    return parts.end(1) if parts else 0


def _places_to_find(strings: Strings) -> I64:
    full = np.concatenate([strings["places"], _locations(strings)])
    short = full[_ENDS_DIVISION[strings.chars[full[:, END] - 1] & 0xFFFF]]
    lengths = np.fromiter(map(_short_length, strings.spelled(short)), np.int64)
    short[:, END] = short[:, START] + lengths
    return np.concatenate([full, short[lengths > 0]])


def _places_to_count(strings: Strings) -> I64:
    places, locations = strings["places"], _locations(strings)
    counts = np.bincount(places[:, OWNER], minlength=len(strings.documents))
    return np.concatenate([places, locations[counts[locations[:, OWNER]] == 0]])


# A field's place here is stored in its keys: add new ones at the end.
FIELDS = (
    # First, and one for every document: see `Labels.groups`.
    Field("group", "", _group, exact=True),
    Field("id", "", itemgetter("id"), exact=True),
    Field("story", "story", itemgetter("story"), exact=True),
    Field("category", "category", itemgetter("category")),
    Field("source", "source", itemgetter("source")),
    Field("lang", "language", itemgetter("language")),
    Field("is", "", _spam),
    Field("entity", "entity", itemgetter("entities.text")),
    Field("place", "", _places_to_find),
    Field("", "place", _places_to_count),
    Field("event", "event", itemgetter("events.type")),
)
FILTERS = {field.filter: kind for kind, field in enumerate(FIELDS, FIRST_LABEL) if field.filter}
FACETS = {field.facet: kind for kind, field in enumerate(FIELDS, FIRST_LABEL) if field.facet}
_EXACT = np.array([False] * FIRST_LABEL + [field.exact for field in FIELDS])


class Labels(NamedTuple):
    """Document `d` owns `bounds[d]` to `bounds[d + 1]`: its distinct keys, by kind."""

    keys: I64
    bounds: I64

    @property
    def groups(self) -> I64:
        return self.keys[self.bounds[:-1]]


def labels_of(documents: Sequence[Document]) -> Labels:
    strings = Strings(documents, _SPAM)
    found = [field.values(strings) for field in FIELDS]
    rows = np.concatenate(found)
    kinds = np.repeat(np.arange(FIRST_LABEL, len(_EXACT)), [*map(len, found)])
    keys, owners = _keys(kinds, rows, strings.chars, fold_table()), rows[:, OWNER]
    # Left out: any value that folds like an earlier one of its document.
    order = np.argsort(owned := keys ^ owners << KIND_BITS)
    kept = np.ones(len(keys), np.bool_)
    kept[order[1:][np.diff(owned[order]) == 0]] = False
    places = np.flatnonzero(kept)
    places = places[np.argsort(owners[places].astype(np.uint16), kind="stable")]
    return Labels(keys[places], np.searchsorted(owners[places], np.arange(len(documents) + 1)))


def label_key(kind: int, value: str) -> int:
    rows = np.array([(0, 0, len(value))])
    return int(_keys(np.array([kind]), rows, code_points(value), fold_table())[0])


def label_name(document: Document, key: int) -> str:
    """The value of the document that has this key."""
    kind, strings = key & KIND_MASK, Strings([document], _SPAM)
    rows = FIELDS[kind - FIRST_LABEL].values(strings)
    keys = _keys(np.full(len(rows), kind), rows, strings.chars, fold_table())
    return strings.spelled(rows[keys == key])[0]


@kernel
def _keys(kinds: I64, rows: I64, text: U32, table: U32) -> I64:
    lengths = np.empty(len(rows), np.int32)
    size = 0
    for at in range(len(rows)):
        lengths[at] = rows[at, END] - rows[at, START]
        size += lengths[at]
    joined, size = np.empty(size, np.uint32), 0
    for row in rows:
        for code in text[row[START] : row[END]]:
            joined[size], size = code, size + 1
    chars, _, _, bounds = fold_all(joined, lengths, table)
    keys = np.empty(len(rows), np.int64)
    for at in range(len(rows)):
        if _EXACT[kinds[at]]:
            state = span_hash(text, rows[at, START], rows[at, END])
        else:
            state = span_hash(chars, bounds[at], bounds[at + 1])
        keys[at] = make_key(state, kinds[at])
    return keys
