"""Which divisions a document is about, from the names of places and bodies in it."""

from collections.abc import Sequence

import numpy as np

from wenliu.core.text.folding import fold
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.native.jit import I32, U32, U64, kernel
from wenliu.native.memory import scratch
from wenliu.native.perfect_hash import look_up
from wenliu.nlp.addresses.atlas import (
    CITIES,
    END,
    ENGLISH,
    FIRST,
    FULL,
    GENERIC,
    SORT,
    Atlas,
    atlas,
    full_names,
)
from wenliu.nlp.segmenter.phrases import CONTINUES

_CHINA = (ord("中"), ord("国"))
_STREETS = (ord("路"), ord("街"), ord("道"))
_LAST_ASCII = 127


def resolve_places(locations: Sequence[str], organisations: Sequence[str] = ()) -> list[str]:
    """The full names of the divisions that these names mention, each after those around it."""
    chars, _, _, bounds, _ = fold([*locations, *organisations])
    spans = np.column_stack([bounds[:-1], bounds[1:]])
    return list(full_names()[find_places(atlas(), chars, spans, len(locations))])


@kernel
def find_places(atlas: Atlas, chars: U32, spans: I32, locations: int) -> I32:
    """From a row of start and end for each name. The first few are locations."""
    _, names, bearers, lineages, namesakes = atlas
    # A division is settled, or chosen by those that are. A full name is listed once.
    settled, listed = scratch(len(lineages), np.bool_), scratch(len(lineages), np.bool_)
    settled[:] = listed[:] = False
    mentions = scratch(3 * len(spans), np.int64)
    for at in range(len(spans)):
        mention = _mention(atlas, chars, spans[at, 0], spans[at, 1], at < locations)
        mentions[3 * at], mentions[3 * at + 1], mentions[3 * at + 2] = mention
    places, count = np.empty(lineages.shape[1] * len(spans), np.int32), 0
    for settling in (True, False):
        for at in range(len(spans)):
            name, meant, is_sure = mentions[3 * at], mentions[3 * at + 1], mentions[3 * at + 2]
            if not meant or settling != (is_sure and meant & meant - 1 == 0):
                continue
            # The one that shares the most with the other places. Among equals, the lowest code.
            best, most = 0, -1
            for bit in range(names[name, END] - names[name, FIRST]):
                division, shared, last = bearers[names[name, FIRST] + bit], 0, -1
                for depth in range(lineages.shape[1]):
                    shared += settled[lineages[division, depth]] and last != division
                    last = lineages[division, depth]
                if meant >> bit & 1 and shared > most:
                    best, most = division, shared
            for depth in range(lineages.shape[1] if is_sure or most else 0):
                settled[lineages[best, depth]] |= settling
                place = places[count] = namesakes[lineages[best, depth]]
                count += not listed[place]
                listed[place] = True
    return places[:count]


@kernel
def _mention(
    atlas: Atlas, chars: U32, start: int, end: int, is_location: bool
) -> tuple[int, int, int]:
    """The last of the divisions that a span starts with, as in 浙江杭州西湖区 or 杭州市公安局.

    That is its name, a bit for each bearer that may be meant, and whether it is a division even if
    nothing else in the document says so.
    """
    phrases, names, bearers, lineages, _ = atlas
    in_china = end - start > 1 and chars[start] == _CHINA[0] and chars[start + 1] == _CHINA[1]
    at, name, meant, is_nested = start + len(_CHINA) * in_china, 0, 0, False
    while True:
        part, stop = _longest_phrase(phrases, chars, at, end)
        inside = 0
        for bit in range(names[part, END] - names[part, FIRST]):
            division, fits = bearers[names[part, FIRST] + bit], not meant
            for outer in range(names[name, END] - names[name, FIRST]):
                around = bearers[names[name, FIRST] + outer]
                if meant >> outer & 1 and around != division:
                    fits |= lineages[division, 0] == around or lineages[division, 1] == around
            inside |= fits << bit
        if not inside:
            break
        at, name, meant, is_nested = stop, part, inside, meant > 0

    sort, rest, is_sure = names[name, SORT], end - at, False
    if not meant or is_nested or sort in (FULL, GENERIC):
        is_sure = is_nested or sort == FULL
    # Streets, and companies, are named for places far away: 南京路 is in Shanghai.
    elif not is_location or (rest and (sort == ENGLISH or chars[end - 1] in _STREETS)):
        meant = 0
    elif names[name, CITIES] and rest != 1:
        meant, is_sure = names[name, CITIES], True
    elif rest:
        meant = 0
    return name, meant, int(is_sure)


@kernel
def _longest_phrase(phrases: U64, chars: U32, start: int, end: int) -> tuple[int, int]:
    """Its value, or 0, and its end."""
    state, value, stop = GOLDEN, 0, start
    for at in range(start, end):
        state = extend_hash(state, chars[at])
        entry = look_up(phrases, state)
        if entry > CONTINUES:
            value, stop = entry >> 1, at + 1
        # A table has no entry for a part of a Latin word.
        if not entry & CONTINUES and chars[at] > _LAST_ASCII:
            break
    return value, stop
