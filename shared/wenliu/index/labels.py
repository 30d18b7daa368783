"""The fields that filters and facets read. A value is indexed as a term, its field as the kind."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import xxhash

from wenliu.index.terms import FIRST_LABEL, KEY_BITS, KIND_BITS, KIND_MASK
from wenliu.index.tokens import hash_texts
from wenliu.kernels import I64
from wenliu.v1.document_pb2 import Document

_PEOPLES = (
    "维吾尔|哈萨克|柯尔克孜|蒙古族?|朝鲜族|土家族|布依族|哈尼族|景颇族|傈僳族|仡佬族|拉祜族|布朗族|"
    "纳西族|普米族|毛南族|仫佬族|独龙族|撒拉族|东乡族|保安族|裕固族|锡伯|塔吉克|[壮回藏苗彝侗白傣羌黎瑶满佤水畲怒土各]族"
)
_DIVISION = re.compile(
    rf"(..+?)(?:(?:{_PEOPLES})*自治[区州县旗]|特别行政区|地区|新区|街道|[省市区县盟旗镇乡])"
)


class Subject(NamedTuple):
    """A document, with its entities read once, which is slow in protobuf."""

    document: Document
    names: list[str]
    locations: list[str]

    @classmethod
    def of(cls, document: Document) -> Self:
        entities = [(entity.text, entity.type) for entity in document.entities[:]]
        locations = [name for name, kind in entities if kind == "LOC"]
        return cls(document, [name for name, _ in entities], locations)


class Field(NamedTuple):
    filter: str  # its name in queries, if it has one
    facet: str
    values: Callable[[Subject], Collection[str]]
    # An id, in which case and script matter.
    exact: bool = False


@lru_cache(4096)
def _place_names(full_name: str) -> tuple[str, ...]:
    """浙江省 is also 浙江, and 广西壮族自治区 is 广西."""
    parts = _DIVISION.fullmatch(full_name)
    return (full_name, parts[1]) if parts else (full_name,)


def _places_to_find(subject: Subject) -> set[str]:
    return set(chain(*map(_place_names, subject.document.places[:] + subject.locations)))


# A field's place here is stored in its keys: add new ones at the end.
FIELDS = (
    # First, and one for every document: see `Labels.groups`.
    Field("group", "", lambda s: [s.document.duplicate_group or f"\0{s.document.id}"], exact=True),
    Field("id", "", lambda s: [s.document.id], exact=True),
    Field("story", "story", lambda s: [s.document.story], exact=True),
    Field("category", "category", lambda s: [s.document.category]),
    Field("source", "source", lambda s: [s.document.source]),
    Field("lang", "language", lambda s: [s.document.language]),
    Field("is", "", lambda s: ["spam"] * s.document.spam),
    Field("entity", "entity", lambda s: s.names),
    Field("place", "", _places_to_find),
    Field("", "place", lambda s: s.document.places[:] or s.locations),
    Field("event", "event", lambda s: [event.type for event in s.document.events[:]]),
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
    subjects = [*map(Subject.of, documents)]
    lists = [values(subject) for subject in subjects for _, _, values, _ in FIELDS]
    values = [*chain.from_iterable(lists)]
    owners, fields = np.divmod(np.repeat(np.arange(len(lists)), [*map(len, lists)]), len(FIELDS))
    keys = label_keys(fields + FIRST_LABEL, values)
    # Left out: empty values, and any that folds like an earlier one of its document.
    kept = np.zeros(len(keys), np.bool_)
    kept[np.unique(keys ^ owners << KIND_BITS, return_index=True)[1]] = True
    kept &= np.fromiter(map(bool, values), np.bool_, len(values))
    return Labels(keys[kept], np.searchsorted(owners[kept], np.arange(len(documents) + 1)))


def label_keys(kinds: I64, values: Sequence[str]) -> I64:
    hashes = hash_texts(values)
    for at in np.flatnonzero(_EXACT[kinds]).tolist():
        hashes[at] = xxhash.xxh3_64_intdigest(values[at].encode()) >> 2
    return hashes >> (62 - KEY_BITS + KIND_BITS) << KIND_BITS | kinds


def label_name(document: Document, key: int) -> str:
    """The value of the document that has this key."""
    kind = key & KIND_MASK
    values = [*FIELDS[kind - FIRST_LABEL].values(Subject.of(document))]
    keys: list[int] = label_keys(np.full(len(values), kind), values).tolist()
    return values[keys.index(key)]
