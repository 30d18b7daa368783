"""The divisions down to districts as arrays, with what each of their names says on its own."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from wenliu.native.jit import I32, U64, Records
from wenliu.nlp.addresses.divisions import CITY, DISTRICT, Division, divisions
from wenliu.nlp.segmenter.phrases import phrase_table

# Cities' short names that more often mean a sea, a direction, a person or a place abroad.
_USUALLY_ELSE = re.compile(
    "北海|东方|中山|朝阳|大同|来宾|白银|普洱|阿里|日照|山南|海东|海西|海北|怒江|红河|安康|大安|"
    "东港|新民|长乐|永安|海城|太保|兴安|白山|灯塔|华亭|明光|天长|ali"
)
# Names of districts that are everyday words as well: the old town, the east side, the suburbs.
_GENERIC = re.compile(".区|[老新古]城区|城.区|市.区|港口区|.*(开发|工业|管理)区")

# A name's row: where its bearers start and end in `bearers`, its sort, and a bit for each bearer
# that it is taken to mean if it is short.
FIRST, END, SORT, CITIES = range(4)
FULL, GENERIC, SHORT, ENGLISH = range(4)


class Atlas(NamedTuple):
    phrases: U64  # the row of each name, from 1
    names: I32
    bearers: I32
    # [division, depth]: those around it from the province down, and then itself to fill the row.
    lineages: I32
    namesakes: I32  # for each division, the last that is called the same


@cache
def atlas() -> Atlas:
    table = divisions(DISTRICT)
    numbers = {division: number for number, division in enumerate(table.all)}
    rows, bearers = [(0, 0, 0, 0)], list[int]()
    for name, named in table.named.items():
        rows.append((len(bearers), len(bearers) + len(named), *_meaning(name, named)))
        bearers += map(numbers.__getitem__, named)
    lineages = [[numbers[d] for d in (*one.lineage, one, one)[: DISTRICT + 1]] for one in table.all]
    last_called = {division.name: number for division, number in numbers.items()}
    namesakes = [last_called[division.name] for division in table.all]
    return Atlas(
        phrase_table({name: row for row, name in enumerate(table.named, 1)}),
        *(np.array(part, np.int32) for part in (rows, bearers, lineages, namesakes)),
    )


@cache
def full_names() -> Records:
    return np.array([division.name for division in divisions(DISTRICT).all], object)


def _meaning(name: str, named: list[Division]) -> tuple[int, int]:
    if any(name != d.short and name.endswith(d.full[-1]) for d in named):
        return GENERIC if _GENERIC.fullmatch(name) else FULL, 0
    top = min(division.level for division in named)
    cities = sum(
        1 << bit
        for bit, d in enumerate(named)
        if d.level == top and (top <= CITY or d.full.endswith("市"))
    )
    return ENGLISH if name.isascii() else SHORT, 0 if _USUALLY_ELSE.fullmatch(name) else cities
