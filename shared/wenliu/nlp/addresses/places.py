"""Toponym resolution: the divisions that a document's locations and organisations name."""

from collections.abc import Sequence

import numpy as np

from wenliu.core.text.folding import fold
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.native.jit import I32, U32, U64, kernel
from wenliu.native.memory import scratch
from wenliu.native.perfect_hash import look_up
from wenliu.nlp.addresses.toponym_table import (
    DEFAULT_MASK,
    END,
    ENGLISH,
    FIRST,
    FULL,
    GENERIC,
    NAME_KIND,
    ToponymTable,
    full_names,
    toponym_table,
)
from wenliu.nlp.segmenter.phrases import IS_PREFIX

_CHINA = (ord("中"), ord("国"))
_STREETS = (ord("路"), ord("街"), ord("道"))
_LAST_ASCII = 127


def resolve_places(locations: Sequence[str], organisations: Sequence[str] = ()) -> list[str]:
    """The full names of the divisions that these names mention, each after its ancestors."""
    chars, _, _, bounds, _ = fold([*locations, *organisations])
    spans = np.column_stack([bounds[:-1], bounds[1:]])
    return list(full_names()[find_places(toponym_table(), chars, spans, len(locations))])


@kernel
def find_places(toponym_table: ToponymTable, chars: U32, spans: I32, locations: int) -> I32:
    """Resolve mentions to division numbers, each listed once and after its ancestors.

    `spans` has a (start, end) in `chars` for each mention, and the first `locations` are LOC.
    Pass one takes the certain mentions with a single candidate. Pass two gives each other mention
    the candidate whose lineage overlaps most with those, and drops an uncertain one that has no
    overlap.
    """
    _, names, candidates, lineages, canonical = toponym_table
    # `resolved` marks the divisions of pass one, and `emitted` those already in the result.
    resolved, emitted = scratch(len(lineages), np.bool_), scratch(len(lineages), np.bool_)
    resolved[:] = emitted[:] = False
    mentions = scratch(3 * len(spans), np.int64)
    for at in range(len(spans)):
        mention = _parse_mention(toponym_table, chars, spans[at, 0], spans[at, 1], at < locations)
        mentions[3 * at], mentions[3 * at + 1], mentions[3 * at + 2] = mention
    places, count = np.empty(lineages.shape[1] * len(spans), np.int32), 0
    for first_pass in (True, False):
        for at in range(len(spans)):
            name, mask, is_certain = mentions[3 * at], mentions[3 * at + 1], mentions[3 * at + 2]
            if not mask or first_pass != (is_certain and mask & mask - 1 == 0):
                continue
            # Choose the candidate with the largest overlap. Ties go to the lowest code.
            best, best_overlap = 0, -1
            for bit in range(names[name, END] - names[name, FIRST]):
                division, overlap, last = candidates[names[name, FIRST] + bit], 0, -1
                for depth in range(lineages.shape[1]):
                    overlap += resolved[lineages[division, depth]] and last != division
                    last = lineages[division, depth]
                if mask >> bit & 1 and overlap > best_overlap:
                    best, best_overlap = division, overlap
            if is_certain or best_overlap:
                for depth in range(lineages.shape[1]):
                    resolved[lineages[best, depth]] |= first_pass
                    place = places[count] = canonical[lineages[best, depth]]
                    count += not emitted[place]
                    emitted[place] = True
    return places[:count]


@kernel
def _parse_mention(
    toponym_table: ToponymTable, chars: U32, start: int, end: int, is_location: bool
) -> tuple[int, int, int]:
    """The innermost of the nested divisions that a span starts with, as in 浙江杭州西湖区.

    Returns its row in `atlas.names`, a bit mask of its possible candidates (0 for none), and
    whether it is certainly a division without support from the rest of the document.
    """
    phrases, names, candidates, lineages, _ = toponym_table
    in_china = end - start > 1 and chars[start] == _CHINA[0] and chars[start + 1] == _CHINA[1]
    at, name, mask, is_nested = start + len(_CHINA) if in_china else start, 0, 0, False
    while True:
        part, stop = _longest_phrase(phrases, chars, at, end)
        inside = 0
        for bit in range(names[part, END] - names[part, FIRST]):
            division, fits = candidates[names[part, FIRST] + bit], not mask
            for outer in range(names[name, END] - names[name, FIRST]):
                ancestor = candidates[names[name, FIRST] + outer]
                if mask >> outer & 1 and ancestor != division:
                    fits |= lineages[division, 0] == ancestor or lineages[division, 1] == ancestor
            inside |= fits << bit
        if not inside:
            break
        at, name, mask, is_nested = stop, part, inside, mask > 0

    name_kind, rest, is_certain = names[name, NAME_KIND], end - at, False
    if not mask or is_nested or name_kind in (FULL, GENERIC):
        is_certain = is_nested or name_kind == FULL
    # Streets, and companies, are named for places far away: 南京路 is in Shanghai.
    elif not is_location or (rest and (name_kind == ENGLISH or chars[end - 1] in _STREETS)):
        mask = 0
    elif names[name, DEFAULT_MASK] and rest != 1:
        mask, is_certain = names[name, DEFAULT_MASK], True
    elif rest:
        mask = 0
    return name, mask, int(is_certain)


@kernel
def _longest_phrase(phrases: U64, chars: U32, start: int, end: int) -> tuple[int, int]:
    """The value and end of the longest phrase at `start`, or (0, start) if there is none."""
    state, value, stop = GOLDEN, 0, start
    for at in range(start, end):
        state = extend_hash(state, chars[at])
        entry = look_up(phrases, state)
        if entry > IS_PREFIX:
            value, stop = entry >> 1, at + 1
        # A table has no entry for a part of a Latin word.
        if not entry & IS_PREFIX and chars[at] > _LAST_ASCII:
            break
    return value, stop
