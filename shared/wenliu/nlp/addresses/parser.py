"""Splitting a Chinese address into its parts, with a chain whose states are those parts.

>>> [division.name for division in parse_address("杭洲市西湖区文三路90号").divisions]
['浙江省', '杭州市', '西湖区']
"""

from functools import cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from wenliu.core.models.files import load_shipped
from wenliu.core.text.folding import as_text, fold
from wenliu.core.text.kinds import SPACE
from wenliu.errors import InvalidInput
from wenliu.native.jit import I32
from wenliu.nlp.addresses.completion import complete
from wenliu.nlp.addresses.divisions import Division, divisions, stem_of
from wenliu.nlp.addresses.features import address_keys
from wenliu.nlp.addresses.zones import is_zone, zone_divisions
from wenliu.nlp.sequence.decoder import Chain, decode_keys
from wenliu.nlp.sequence.model import load_chain
from wenliu.nlp.sequence.spans import label_count, labels_to_spans

MAX_ADDRESS_LENGTH = 300

# Each type of part, with its label in the corpus. The first four are the levels of divisions.
_LABELS = {
    **{"province": "prov", "city": "city", "district": "district", "town": "town"},
    **{"country": "country", "zone": "devzone", "community": "community"},
    **{"road": "road", "road_number": "roadno", "side_road": "subroad"},
    **{"side_road_number": "subroadno", "site": "poi", "subsite": "subpoi"},
    **{"building": "houseno", "unit": "cellno", "floor": "floorno", "room": "roomno"},
    **{"occupant": "person", "direction": "assist", "redundant": "redundant", "other": "otherinfo"},
}
PART_TYPES = tuple(_LABELS)
LEVEL_PARTS = PART_TYPES[:4]


class Part(NamedTuple):
    """Offsets are code points of the address as it was given."""

    text: str
    start: int
    end: int
    type: str


class Address(NamedTuple):
    parts: list[Part]
    divisions: tuple[Division, ...]  # from the province down, as far as is certain
    candidates: list[Division]  # if several fit equally well
    corrected: dict[Division, Part]  # where a wrong character was corrected


def part_named(label: str) -> str:
    for part, known in _LABELS.items():
        if label.lower() in (part, known):
            return part
    raise InvalidInput(f"{label!r} is not a part of an address")


def fold_without_spaces(text: str) -> tuple[str, I32]:
    """The folded text without its white space, and where each character was."""
    folded = fold([text])
    kept = folded.kinds != SPACE
    return as_text(folded.chars[kept]), folded.sources[kept]


@cache
def _shipped() -> Chain:
    return load_chain(load_shipped("addresses"), label_count(len(PART_TYPES)))


def split_address(text: str, chain: Chain | None = None) -> list[Part]:
    if len(text) > MAX_ADDRESS_LENGTH:
        raise InvalidInput(f"an address has at most {MAX_ADDRESS_LENGTH} characters")
    folded, sources = fold_without_spaces(text)
    if not folded:
        return []
    labels = decode_keys(chain or _shipped(), address_keys(folded))
    spans = labels_to_spans(labels, np.zeros(len(labels), np.bool_)).tolist()
    stored = ((int(sources[a]), int(sources[b - 1]) + 1, kind) for a, b, kind in spans)
    return [Part(text[start:end], start, end, PART_TYPES[kind]) for start, end, kind in stored]


def parse_address(text: str) -> Address:
    parts = split_address(text)
    zone, named = _zone_and_levels(parts)
    names = [(fold_without_spaces(part.text)[0], LEVEL_PARTS.index(part.type)) for part in named]
    found = complete(names)
    if zone and (inner := zone_divisions(zone, found.divisions[-1] if found.divisions else None)):
        found = complete(names + [(division.full, division.level) for division in inner])
    corrected = {division: named[number] for division, number in found.misspelt.items()}
    return Address(parts, found.divisions, found.candidates, corrected)


def _zone_and_levels(parts: list[Part]) -> tuple[str, list[Part]]:
    """The folded name of the zone before any road, if there is one, and the names of divisions."""
    # The first few are enough, and keep a list of names from taking long.
    named = [part for part in parts if part.type in LEVEL_PARTS][:8]
    for at, part in enumerate(takewhile(lambda part: part.type != "road", parts)):
        name = fold_without_spaces(part.text)[0]
        if is_zone(name) and not (part in named and name in divisions().named):
            own = [part]
            # The start of its name may have been taken for a district: 东湖 新技术开发区.
            before = parts[at - 1]
            if at and before.type in ("district", "community"):
                start = fold_without_spaces(before.text)[0]
                if stem_of(start) == start:
                    name, own = start + name, [before, part]
            return name, [one for one in named if one not in own]
    return "", named
