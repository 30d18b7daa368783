"""The lists of today's names and words, in `lists/`."""

from functools import cache
from itertools import permutations
from pathlib import Path

from wenliu.core.text.folding import fold_text

LISTS = Path(__file__).with_name("lists")
FILES = {"firms": "ORG", "bodies": "ORG", "people": "PER", "places": "LOC"}
AMBIGUOUS = "?"
# Characters that are common in foreign names, and rare in Chinese given names.
TRANSLITERATING = set("斯克尔特拉尼洛利里萨塔纳姆奥顿多科杜基默卡布莱雷曼鲁蒂贝伯诺埃")


def lines_of(file: str) -> list[str]:
    lines = (LISTS / f"{file}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@cache
def listed(file: str) -> dict[str, bool]:
    """Each entry, and whether it is a name wherever it stands as a word."""
    entries = (entry.replace("_", " ") for line in lines_of(file) for entry in line.split())
    return {entry.removesuffix(AMBIGUOUS): not entry.endswith(AMBIGUOUS) for entry in entries}


@cache
def parts() -> dict[str, list[str]]:
    return {kind: rest for kind, *rest in map(str.split, lines_of("parts"))}


@cache
def minority_names() -> list[str]:
    """Any two Tibetan parts, and the Mongolian and Turkic parts that are no common words."""
    tibetan = [first + second for first, second in permutations(parts()["Tibetan"], 2)]
    return tibetan + [part for part in parts()["Mongolian"] + parts()["Turkic"] if len(part) > 2]


def has_surname(name: str) -> bool:
    """Whether it is a surname and a given name of two characters, which are two basic words."""
    return len(name) == 3 and name[0] in parts()["surname"] and TRANSLITERATING.isdisjoint(name[1:])


def is_chinese(name: str) -> bool:
    return all("\u3400" <= char <= "\u9fff" for char in name)


def stem_of(name: str) -> str:
    """A firm's name without its endings: 瑞幸 of 瑞幸咖啡."""
    for size in (4, 3, 2):
        if len(name) >= size + 2 and name[-size:] in listed("endings"):
            return stem_of(name[:-size])
    return name


@cache
def whole_names() -> list[str]:
    """The Chinese names of people and firms that have no parts, and so are basic words."""
    firms = (name for name, sure in listed("firms").items() if sure and stem_of(name) == name)
    people = (name for name, sure in listed("people").items() if sure and not has_surname(name))
    names = {fold_text(name) for name in (*firms, *people) if is_chinese(name)}
    return sorted(name for name in names if len(name) <= 6 and not name.startswith("中国"))
