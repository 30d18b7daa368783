"""Which divisions a document is about, from the names of places and bodies in it."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple, Self

from wenliu.addresses.divisions import CITY, DISTRICT, Division, divisions
from wenliu.kernels import U64
from wenliu.segmenting.phrases import phrase_table

# Cities' short names that more often mean a sea, a direction, a person or a place abroad.
_USUALLY_ELSE = """北海 东方 中山 朝阳 大同 来宾 白银 普洱 阿里 日照 山南 海东 海西 海北 怒江
红河 安康 大安 东港 新民 长乐 永安 海城 太保 兴安 白山 灯塔 华亭 明光 天长 ali""".split()  # noqa: SIM905
# Names of districts that are everyday words as well: the old town, the east side, the suburbs.
_GENERIC = re.compile(".区|[老新古]城区|城.区|市.区|港口区|.*(开发|工业|管理)区")
_CHINA = "中国"
# Enough for any run of divisions, and it bounds what the cache keeps.
MAX_NAME_LENGTH = 40


class Mention(NamedTuple):
    # For each division that it may be: that one and those around it, with their names.
    lineages: list[dict[Division, str]]
    # Whether it is a division even if nothing else in the document says so.
    is_sure: bool

    @classmethod
    def of(cls, candidates: list[Division], is_sure: bool) -> Self:
        return cls([{above: above.name for above in one.lineage} for one in candidates], is_sure)


@cache
def division_names() -> U64:
    """A name that starts with none of these phrases mentions no division."""
    names = divisions(DISTRICT).named
    return phrase_table({lead + name: 1 for lead in ("", _CHINA) for name in names})


def resolve_places(locations: Iterable[str], organisations: Iterable[str] = ()) -> list[str]:
    """The full names of the divisions that folded names mention, each after those around it."""
    places: dict[Division, str] = {}
    doubtful = []
    for names, is_location in ((locations, True), (organisations, False)):
        for name in names:
            if mention := _mention(name[:MAX_NAME_LENGTH], is_location):
                if mention.is_sure and len(mention.lineages) == 1:
                    places |= mention.lineages[0]
                else:
                    doubtful.append(mention)
    if doubtful:
        settled = set(places)
        for lineages, is_sure in doubtful:
            # The one that shares the most with the other places. Among equals, the lowest code.
            shared = [len(settled.intersection(lineage)) for lineage in lineages]
            if is_sure or max(shared):
                places |= lineages[shared.index(max(shared))]
    return list(dict.fromkeys(places.values()))


@lru_cache(maxsize=1 << 15)
def _mention(name: str, is_location: bool) -> Mention | None:
    """The last of the divisions that a name starts with, as in 浙江杭州西湖区 or 杭州市公安局."""
    table = divisions(DISTRICT)
    found: list[Division] = []
    is_nested = False
    last, at = "", len(_CHINA) if name.startswith(_CHINA) else 0
    while part := next(table.names_at(name, at), ""):
        inside = [d for d in table.named[part] if not found or set(found) & set(d.ancestors)]
        if not inside:
            break
        is_nested = bool(found)
        found, last, at = inside, part, at + len(part)
    if not found:
        return None

    rest = name[at:]
    if is_nested or any(last != d.short and last.endswith(d.full[-1]) for d in found):
        return Mention.of(found, is_nested or not _GENERIC.fullmatch(last))
    # Streets, and companies, are named for places far away: 南京路 is in Shanghai.
    if not is_location or rest.endswith(("路", "街", "道")) or (last.isascii() and rest):
        return None
    top = min(division.level for division in found)
    cities = [d for d in found if d.level == top and (top <= CITY or d.full.endswith("市"))]
    if cities and last not in _USUALLY_ELSE and len(rest) != 1:
        return Mention.of(cities, True)
    return None if rest else Mention.of(found, False)
