"""China's provinces, cities, districts and towns, and finding them by name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from wenliu.core.models.files import load_shipped
from wenliu.core.text.folding import fold_text

PROVINCE, CITY, DISTRICT, TOWN = range(4)

_SUFFIX = re.compile(
    "(..+?)(?:特别行政区|自治[区州县旗]|街道办事处|街道|地区|新区|林区|苏木|[省市区县盟旗镇乡州])"
)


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
    suffixed = _SUFFIX.fullmatch(name)
    return suffixed[1] if suffixed else name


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
        """The names that folded text has at this place, the longest first."""
        for size in self._sizes.get(text[start : start + 2], ()):
            if start + size <= len(text) and text[start : start + size] in self.named:
                yield text[start : start + size]

    def alike(self, name: str) -> list[Division]:
        """Those whose full or short name differs from this in one character."""
        found = (self._blanked.get(blanked, ()) for blanked in _blanks(name))
        return [division for divisions in found for division in divisions]

    @cached_property
    def _sizes(self) -> dict[str, list[int]]:
        sizes = defaultdict(set)
        for name in self.named:
            sizes[name[:2]].add(len(name))
        return {head: sorted(found, reverse=True) for head, found in sizes.items()}

    @cached_property
    def _blanked(self) -> dict[str, list[Division]]:
        blanked = defaultdict(list)
        for division in self.all:
            for name in {division.full, division.short if division.level < TOWN else ""}:
                for blank in _blanks(name):
                    blanked[blank].append(division)
        return blanked


def _blanks(name: str) -> Iterator[str]:
    return (f"{name[:at]}?{name[at + 1 :]}" for at in range(len(name)))


@cache
def divisions(deepest: int = TOWN) -> Divisions:
    """Towns are nine in ten, so whoever can do without them starts sooner."""
    return Divisions(load_shipped("divisions")["table"].tobytes().decode(), deepest)
