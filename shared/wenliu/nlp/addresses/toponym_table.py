"""The divisions down to districts, and their names, as arrays for toponym resolution."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from wenliu.native.jit import I32, U64, Records
from wenliu.nlp.addresses.divisions import CITY, DISTRICT, Division, divisions
from wenliu.nlp.segmenter.phrases import phrase_table

# Cities' short names that more often mean a sea, a direction, a person or a place abroad.
AMBIGUOUS = re.compile(
    "北海|东方|中山|朝阳|大同|来宾|白银|普洱|阿里|日照|山南|海东|海西|海北|怒江|红河|安康|大安|"
    "东港|新民|长乐|永安|海城|太保|兴安|白山|灯塔|华亭|明光|天长|ali"
)
# Names of districts that are everyday words as well: the old town, the east side, the suburbs.
_GENERIC = re.compile(".区|[老新古]城区|城.区|市.区|港口区|.*(开发|工业|管理)区")

# A name's row: its range in `candidates`, its kind, and a bit mask of the candidates that a short
# name means by default.
FIRST, END, NAME_KIND, DEFAULT_MASK = range(4)
FULL, GENERIC, SHORT, ENGLISH = range(4)


class ToponymTable(NamedTuple):
    phrases: U64  # the row of each name, from 1
    names: I32
    candidates: I32
    # [division, depth]: its ancestors from the province down, then itself, repeated as padding.
    lineages: I32
    canonical: I32  # for each division, the last one with the same full name


@cache
def toponym_table() -> ToponymTable:
    table = divisions(DISTRICT)
    numbers = {division: number for number, division in enumerate(table.all)}
    rows, candidates = [(0, 0, 0, 0)], list[int]()
    for name, named in table.named.items():
        rows.append((len(candidates), len(candidates) + len(named), *_classify_name(name, named)))
        candidates += map(numbers.__getitem__, named)
    lineages = [[numbers[d] for d in (*one.lineage, one, one)[: DISTRICT + 1]] for one in table.all]
    last_by_name = {division.name: number for division, number in numbers.items()}
    canonical = [last_by_name[division.name] for division in table.all]
    return ToponymTable(
        phrase_table({name: row for row, name in enumerate(table.named, 1)}),
        *(np.array(part, np.int32) for part in (rows, candidates, lineages, canonical)),
    )


@cache
def full_names() -> Records:
    return np.array([division.name for division in divisions(DISTRICT).all], object)


def _classify_name(name: str, named: list[Division]) -> tuple[int, int]:
    if any(name != d.short and name.endswith(d.full[-1]) for d in named):
        return GENERIC if _GENERIC.fullmatch(name) else FULL, 0
    top = min(division.level for division in named)
    cities = sum(
        1 << bit
        for bit, d in enumerate(named)
        if d.level == top and (top <= CITY or d.full.endswith("市"))
    )
    return ENGLISH if name.isascii() else SHORT, 0 if AMBIGUOUS.fullmatch(name) else cities
