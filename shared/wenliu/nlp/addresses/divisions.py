"""China's provinces, cities, districts and towns, and finding them by name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from wenliu.core.models.files import load_shipped
from wenliu.core.text.folding import fold_text

PROVINCE, CITY, DISTRICT, TOWN = range(4)

# These and _PEOPLES decide which place labels are indexed, so they are part of the stored format.
_AUTONOMOUS_SUFFIXES = ("自治区", "自治州", "自治县", "自治旗")
_PLAIN_SUFFIXES = ("特别行政区", "地区", "新区", "街道", *"省市区县盟旗镇乡")
LABEL_SUFFIXES = (*_AUTONOMOUS_SUFFIXES, *_PLAIN_SUFFIXES)
_PEOPLES = (
    "维吾尔|哈萨克|柯尔克孜|蒙古族?|朝鲜族|土家族|布依族|哈尼族|景颇族|傈僳族|仡佬族|拉祜族|布朗族|"
    "纳西族|普米族|毛南族|仫佬族|独龙族|撒拉族|东乡族|保安族|裕固族|锡伯|塔吉克|[壮回藏苗彝侗白傣羌黎瑶满佤水畲怒土各]族"
)
_LABEL_STEM = re.compile(
    f"(..+?)(?:(?:{_PEOPLES})*(?:{'|'.join(_AUTONOMOUS_SUFFIXES)})|{'|'.join(_PLAIN_SUFFIXES)})"
)
# Addresses drop a few more.
_STEM = re.compile(f"(..+?)(?:{'|'.join(LABEL_SUFFIXES)}|街道办事处|林区|苏木|州)")


@dataclass(frozen=True, eq=False, slots=True)
class Division:
    name: str
    code: str  # empty within Hong Kong, Macao and Taiwan
    level: int
    # The name, and the name without its suffix, folded.
    full: str
    short: str
    ancestors: tuple["Division", ...]  # the province first

    @property
    def lineage(self) -> tuple["Division", ...]:
        return (*self.ancestors, self)


def stem_of(name: str) -> str:
    """The name without 省, 市 and the like, if two characters remain."""
    suffixed = _STEM.fullmatch(name)
    return suffixed[1] if suffixed else name


@lru_cache(1 << 14)
def label_stem_length(name: str) -> int:
    """The length of the short form that a place is also indexed by, or 0 if it has none.

    浙江省 is also 浙江, and 广西壮族自治区 is 广西.
    """
    suffixed = _LABEL_STEM.fullmatch(name)
    return suffixed.end(1) if suffixed else 0


class Divisions:
    """In the order of their codes, within each level."""

    def __init__(self, table: str, deepest: int) -> None:
        """A line of the table has level, code, name, short name, English name and parent's line."""
        if deepest < TOWN:
            table = table.partition(f"\n{TOWN}\t")[0]
        self.all: list[Division] = []
        self.named: dict[str, list[Division]] = {}
        for line, folded in zip(
            table.split("\n"), fold_text(table.replace("\t", "|")).split("\n"), strict=True
        ):
            level, code, name, _, _, parent = line.split("\t")
            full, short, english = folded.split("|")[2:5]
            ancestors = self.all[int(parent)].lineage if parent else ()
            self.all.append(division := Division(name, code, int(level), full, short, ancestors))
            forms = {full, short, english, short + full[-1]} - {""}
            for form in forms:
                self.named.setdefault(form, []).append(division)

    def names_at(self, text: str, start: int) -> Iterator[str]:
        """The names that folded text has at this offset, the longest first."""
        for size in self._sizes.get(text[start : start + 2], ()):
            if start + size <= len(text) and text[start : start + size] in self.named:
                yield text[start : start + size]

    def alike(self, name: str) -> list[Division]:
        """Those whose full or short name differs from this in one character."""
        found = (self._by_wildcard.get(pattern, ()) for pattern in _wildcards(name))
        return [division for divisions in found for division in divisions]

    @cached_property
    def _sizes(self) -> dict[str, list[int]]:
        sizes = defaultdict(set)
        for name in self.named:
            sizes[name[:2]].add(len(name))
        return {head: sorted(found, reverse=True) for head, found in sizes.items()}

    @cached_property
    def _by_wildcard(self) -> dict[str, list[Division]]:
        patterns = defaultdict(list)
        for division in self.all:
            for name in {division.full, division.short if division.level < TOWN else ""}:
                for pattern in _wildcards(name):
                    patterns[pattern].append(division)
        return patterns


def _wildcards(name: str) -> Iterator[str]:
    return (f"{name[:at]}?{name[at + 1 :]}" for at in range(len(name)))


@cache
def divisions(deepest: int = TOWN) -> Divisions:
    """Divisions down to a level. Towns are 90% of the table, so it loads faster without them."""
    return Divisions(load_shipped("divisions")["table"].tobytes().decode(), deepest)
