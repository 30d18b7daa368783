"""The fields that filters and facets read. A value is indexed as a term, its field as the kind."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import xxhash

from wenliu.index.terms import FIRST_LABEL, KEY_BITS, KIND_BITS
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


class Field(NamedTuple):
    filter: str  # its name in queries, if it has one
    facet: str
    values: Callable[[Document], Iterable[str]]
    # An id, in which case and script matter.
    exact: bool = False


@lru_cache(4096)
def _place_names(full_name: str) -> tuple[str, ...]:
    """浙江省 is also 浙江, and 广西壮族自治区 is 广西."""
    parts = _DIVISION.fullmatch(full_name)
    return (full_name, parts[1]) if parts else (full_name,)


def _locations(document: Document) -> list[str]:
    return [entity.text for entity in document.entities if entity.type == "LOC"]


def _places_to_find(document: Document) -> list[str]:
    places = (*document.places, *_locations(document))
    return [name for place in places for name in _place_names(place)]


def _places_to_count(document: Document) -> Iterable[str]:
    return document.places or _locations(document)


# A field's place here is stored in its keys: add new ones at the end.
FIELDS = (
    # First, and one for every document: see `Labels.groups`.
    Field("group", "", lambda d: [d.duplicate_group or f"\0{d.id}"], exact=True),
    Field("id", "", lambda d: [d.id], exact=True),
    Field("story", "story", lambda d: [d.story], exact=True),
    Field("category", "category", lambda d: [d.category]),
    Field("source", "source", lambda d: [d.source]),
    Field("lang", "language", lambda d: [d.language]),
    Field("is", "", lambda d: ["spam"] if d.spam else []),
    Field("entity", "entity", lambda d: [entity.text for entity in d.entities]),
    Field("place", "", _places_to_find),
    Field("", "place", _places_to_count),
)
FILTERS = {field.filter: kind for kind, field in enumerate(FIELDS, FIRST_LABEL) if field.filter}
FACETS = {field.facet: kind for kind, field in enumerate(FIELDS, FIRST_LABEL) if field.facet}


class Labels(NamedTuple):
    """Document `d` owns `bounds[d]` to `bounds[d + 1]`. A value may come twice."""

    keys: I64
    values: list[str]
    bounds: I64

    @property
    def groups(self) -> I64:
        return self.keys[self.bounds[:-1]]


def labels_of(documents: Sequence[Document]) -> Labels:
    kinds: list[int] = []
    values: list[str] = []
    bounds = [0]
    for document in documents:
        for kind, field in enumerate(FIELDS, FIRST_LABEL):
            for value in field.values(document):
                if value:
                    kinds.append(kind)
                    values.append(value)
        bounds.append(len(values))
    return Labels(label_keys(kinds, values), values, np.array(bounds, np.int64))


_EXACT = {kind for kind, field in enumerate(FIELDS, FIRST_LABEL) if field.exact}


def label_keys(kinds: Sequence[int], values: Sequence[str]) -> I64:
    hashes = hash_texts(
        [
            xxhash.xxh3_64_hexdigest(value.encode()) if kind in _EXACT else value
            for kind, value in zip(kinds, values, strict=True)
        ]
    )
    return hashes >> (62 - KEY_BITS + KIND_BITS) << KIND_BITS | np.array(kinds, np.int64)
