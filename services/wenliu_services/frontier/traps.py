"""Crawler trap detection: sites that generate pages without end.

A crawl follows a limited number of links past the last page with new text. Link-only pages have
none, so a URL pattern (its shape) is credited with the new text on the pages that it links to.
"""

import re
from collections import Counter
from collections.abc import Container
from typing import NamedTuple

import xxhash

from wenliu.web.pages import Page

MAX_SEGMENTS = 24
_MAX_REPEATS = 2
# Links followed past the last new text. Pages that differ only in numbers which are not dates may
# well be real, such as tables of figures.
_EXTRA_DEPTH = 8
_EXTRA_DEPTH_NUMERIC = 200
# A page mirrored under another path multiplies through its relative links at each level.
_EXTRA_DEPTH_MIRRORED = 2

_WITH_DIGIT = re.compile(r"(?<![a-zA-Z])[a-zA-Z]*+\d[a-zA-Z\d]*+")
_DATED = re.compile(
    r"(?<!\d)(?:1[89]|2\d)\d\d(?:[-/_.年]\d\d?(?!\d)|[01]\d(?:[0-3]\d)?(?!\d))"
    r"|calendar|日历|日曆|\b(?:year|month|week|day|date)[=/]|=(?:19|20)\d\d(?:&|\s)"
    r"|\b(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*[ /-](?:19|20)\d\d",
    re.IGNORECASE,
)
_NUMBERS_AND_DATES = re.compile(
    r"[\d\s]+|(?:星期|周)[一二三四五六日天]|[一二三四五六七八九十]+月"
    r"|\b(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*"
)
# Enough to tell pages apart.
_SAMPLE = 2000


class TextDigests(NamedTuple):
    exact: int
    # With numbers and dates left out.
    loose: int
    # With the last part of each link, which a relative link keeps under any path.
    with_links: int

    @classmethod
    def of(cls, page: Page) -> "TextDigests":
        whole = f"{page.title}\n{page.text}"
        sample = whole if len(whole) < _SAMPLE else whole[: _SAMPLE // 2] + whole[-_SAMPLE // 2 :]
        ends = " ".join([link.rstrip("/").rpartition("/")[2] for link in page.links])
        exact = xxhash.xxh3_64_intdigest(whole.encode())
        loose = xxhash.xxh3_64_intdigest(_NUMBERS_AND_DATES.sub("", sample).encode(), 1)
        return cls(exact, loose, xxhash.xxh3_64_intdigest(ends.encode(), exact))


def is_growing_path(url: str) -> bool:
    """Whether the path is too long or repeats segments, as broken relative links cause."""
    path, _, query = url.partition("?")
    segments = path.split("/")[3:]
    parts = [*segments, *query.split("&")]
    if len(segments) > MAX_SEGMENTS:
        return True
    if len(parts) - len(set(parts)) < _MAX_REPEATS:
        return False
    repeats = Counter(part for part in parts if part and not part.isdecimal())
    return max(repeats.values(), default=0) > _MAX_REPEATS


def shape_of(url: str) -> int:
    """Equal for URLs that differ only in numbers and codes."""
    return xxhash.xxh3_64_intdigest(_WITH_DIGIT.sub("0", url).encode())


def extra_depth(url: str, title: str, digests: TextDigests, seen: Container[int]) -> int:
    if digests.with_links in seen:
        return _EXTRA_DEPTH_MIRRORED
    if digests.exact in seen or _DATED.search(f"{url} {title}"):
        return _EXTRA_DEPTH
    return _EXTRA_DEPTH_NUMERIC
