"""The address parser's feature templates, for each character."""

import re

import numpy as np
from xxhash import xxh3_64_intdigest

from wenliu.native.jit import U64
from wenliu.nlp.addresses.divisions import divisions

# Characters that end a part, and so tell what kind of part is under way or comes next.
_KEYWORDS = frozenset("省市区县镇乡道村路街巷弄号幢栋座楼元层室园苑厦司厂店场城组-")
_DIGIT, _LETTER = re.compile(r"\d"), re.compile("[a-z]")
_NUMBER = re.compile("[0一二三四五六七八九十a]+")


def address_keys(folded: str) -> U64:
    text = _LETTER.sub("a", _DIGIT.sub("0", folded))
    padded = f"^{text}$$"
    before, after = _nearest_keywords(text), _nearest_keywords(text[::-1])[::-1]
    numbers = _numbers(text, before)
    templates = [
        text,
        [padded[at + 1 : at + 3] for at in range(len(text))],
        [padded[at : at + 3] for at in range(len(text))],
        _division_names(text),
        _repeats(text),
        [
            f"{keywords[0]}{char if char in _KEYWORDS else ''}{ahead[0]}"
            for char, (keywords, _), (ahead, _) in zip(text, before, after, strict=True)
        ],
        [f"{ahead}{min(distance, 4)}" for ahead, distance in after],
        [f"{keywords}{min(distance, 3)}" for keywords, distance in before],
        numbers,
        [f"{min(at, 6)},{min(len(text) - at, 7)},{text[-1]}" for at in range(len(text))],
    ]
    return np.array(
        [
            [xxh3_64_intdigest(feature.encode(errors="replace"), seed) for feature in template]
            for seed, template in enumerate(templates)
        ],
        np.uint64,
    )


def _nearest_keywords(text: str) -> list[tuple[str, int]]:
    """For each place: the last two keywords before it, the nearer first, and how far that is."""
    nearest, keywords, distance = [], "^^", 0
    for char in text:
        nearest.append((keywords, distance))
        keywords, distance = (
            (char + keywords[0], 0) if char in _KEYWORDS else (keywords, distance + 1)
        )
    return nearest


def _numbers(text: str, before: list[tuple[str, int]]) -> list[str]:
    features = [""] * len(text)
    for run in _NUMBER.finditer(text):
        start, end = run.span()
        features[start:end] = [
            f"{before[start][0][0]}{min(end - start, 5)}{text[end : end + 1]}"
        ] * (end - start)
    return features


def _division_names(text: str) -> list[str]:
    """The longest names from the left: their levels, and whether they lie in an earlier one."""
    table, features, at = divisions(), [""] * len(text), 0
    earlier: set[object] = set()
    while at < len(text):
        if not (name := next(table.names_at(text, at), "")):
            at += 1
            continue
        named = table.named[name]
        inside = [d for d in named if earlier.intersection(d.ancestors)]
        division = (inside or named)[0]
        kind = f"{division.level}{division.short == name}{bool(inside)}{division in earlier}"
        features[at : at + len(name)] = [f"b{kind}", *[f"m{kind}"] * (len(name) - 2), f"e{kind}"]
        earlier.update(inside or named)
        at += len(name)
    return features


def _repeats(text: str) -> list[str]:
    """People often paste the province and city twice."""
    pairs = [text[at : at + 2] for at in range(len(text))]
    return [
        f"{pair in text[:at]}{pair in text[at + 2 :]}{'0' in pair}" for at, pair in enumerate(pairs)
    ]
