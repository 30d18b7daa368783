"""How a query names the user's own fields, and which colons are only text."""

import re
from enum import IntEnum
from typing import NamedTuple

from wenliu.engine.index.labels import FACETS, FILTERS

QUOTES = '"“”＂„'
LONG_FORM = "metadata."
RESERVED = frozenset([*FILTERS, *FACETS, "title", "after", "before", "has"])

# It has a letter, so 12:30 is text.
_BARE_NAME = r"(?=[\w.@$-]*?[^\W\d_])[\w@$][\w.@$-]*+"
# So are http://a, std::vector and C:\Users, and a colon with nothing after it.
_MENTION = re.compile(
    rf"""(?P<name>(?i:metadata\.)?[{QUOTES}][^{QUOTES}]+[{QUOTES}]|{_BARE_NAME})
    (?P<colon>[:：])(?![:\\]|//)(?=\s*[^\s)）])""",
    re.VERBOSE,
).match
_IS_BARE = re.compile(_BARE_NAME).fullmatch
bare_value = re.compile(rf"\s*([^\s(（)）{QUOTES}「『]+)").match
# 下午3:30, example.com:8080, mailto:a@b.c
_NOTATION = re.compile(
    r"[^:：]*\d[:：]\d|(?:[^:]+\.[a-z]+|localhost):\d{2,5}(?![^/\s])|(?i:mailto|tel|urn|magnet):"
).match
_RANGE = re.compile(r"[<>＜＞≤≥][=＝]?-?\d|\.\.-?\d|-?\d\S*?\.\.").match


class Reading(IntEnum):
    """What else a name before a colon may be, if no such field exists."""

    FIELD = 0  # nothing
    PROSE = 1  # a headline: the colon is full-width, or a space follows it
    NOTATION = 2  # a time, a score or an address


class Mention(NamedTuple):
    written: str
    colon: int  # its offset in the query
    reading: Reading


def read_mention(query: str, start: int) -> Mention | None:
    if not (found := _MENTION(query, start)):
        return None
    end, reading = found.end(), Reading.FIELD
    negated = query.endswith(("-", "－", "NOT "), 0, start)
    if _NOTATION(query, start):
        reading = Reading.NOTATION
    elif (found["colon"] == "：" or query[end].isspace()) and not (negated or _RANGE(query, end)):
        reading = Reading.PROSE
    return Mention(found["name"], end - 1, reading)


def is_long_form(written: str) -> bool:
    return written[: len(LONG_FORM)].lower() == LONG_FORM


def own_name(written: str) -> str:
    name = written[len(LONG_FORM) :] if is_long_form(written) else written
    return name[1:-1] if len(name) > 2 and name[0] in QUOTES and name[-1] in QUOTES else name


def query_name(name: str) -> str:
    """The shortest way to write an own field's name."""
    written = plain if _IS_BARE(plain := "_".join(name.split())) else f'"{name}"'
    return LONG_FORM + written if name.lower() in RESERVED or is_long_form(name) else written


def with_colons_escaped(query: str, colons: list[int]) -> str:
    """A backslash ends a name, and is punctuation just as the colon is. So the text is the same."""
    for colon in sorted(set(colons), reverse=True):
        query = f"{query[:colon]}\\{query[colon:]}"
    return query
