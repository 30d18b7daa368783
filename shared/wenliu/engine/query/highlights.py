"""Finds a query's terms in the stored text, and the snippet that shows most of them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from wenliu.engine.index.tokens import FORM_BITS, WORD
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.marking import Phrases, find_marks
from wenliu.engine.query.program import EXACT, TITLE
from wenliu.native.jit import I64, U8, kernel
from wenliu.native.memory import to_bytes
from wenliu.v1.search_pb2 import Highlight, Hit

# A Han character is about twice as wide as a letter, and says more.
SNIPPET_CHARACTERS = {True: 100, False: 220}
_TO_LAST_SENTENCE = re.compile("(?s).*[。！？\n]").match
_STOP_WORDS = re.compile("an?|and|are|as|at|be|by|for|from|in|is|it|of|on|or|that|the|to|was|with")
# A serialized Hit with one highlight, for each field. Each ends with a varint of four bytes, a tag
# and another such varint.
_IN_TITLE, _IN_TEXT = (
    np.frombuffer(Hit(highlights=[mark]).SerializeToString(), np.uint8)
    for mark in (Highlight(field=field, start=1 << 21, end=1 << 21) for field in ("title", "text"))
)


def highlight(query: Query, hits: Sequence[Hit], texts: Sequence[str]) -> None:
    """Set the id, title, highlights and snippet of each hit, which must have its document."""
    highlight_phrases(phrases_of(query), hits, texts)


def highlight_phrases(phrases: Phrases, hits: Sequence[Hit], texts: Sequence[str]) -> None:
    both, widths = list[str](), []
    for hit, text in zip(hits, texts, strict=True):
        document, sample = hit.document, text[:200]
        hit.id = document.id
        hit.title = title = document.title
        both += title, text
        widths.append(SNIPPET_CHARACTERS[len(sample.encode()) > 1.5 * len(sample)])
    marks, bounds = find_marks(phrases, both, join=not phrases.stands_for)
    serialized, places = _arrange(marks, bounds, np.array(widths, np.int64))
    for hit, text, width, (start, end, anchor) in zip(
        hits, texts, widths, places.tolist(), strict=True
    ):
        hit.MergeFromString(serialized[start:end])
        hit.snippet_start, hit.snippet = _snippet(text, width, anchor)
    if phrases.stands_for:
        for hit, (first, last) in zip(hits, pairwise(bounds[::2].tolist()), strict=True):
            for mark, row in zip(hit.highlights, marks[first:last, 2].tolist(), strict=True):
                mark.stands_for = phrases.stands_for[row]


@kernel
def _arrange(marks: I64, bounds: I64, widths: I64) -> tuple[bytes, I64]:
    """The marks as serialized Hits, since merging those beats adding each highlight.

    For each hit, it also returns the span of its bytes, and the snippet's anchor or -1.
    """
    serialized = np.empty(len(marks) * len(_IN_TITLE), np.uint8)
    places, size = np.empty((len(widths), 3), np.int64), 0
    for hit in range(len(widths)):
        first, middle, last = bounds[2 * hit], bounds[2 * hit + 1], bounds[2 * hit + 2]
        places[hit, 0] = size
        size += _serialize(marks[first:middle], _IN_TITLE, serialized[size:])
        size += _serialize(marks[middle:last], _IN_TEXT, serialized[size:])
        places[hit, 1] = size
        places[hit, 2] = _densest(marks[middle:last], widths[hit] - widths[hit] // 4)
    return to_bytes(serialized[:size]), places


@kernel
def _serialize(marks: I64, example: U8, into: U8) -> int:
    """Copy `example` for each mark, and overwrite its start and end."""
    for mark in range(len(marks)):
        first = mark * len(example)
        for at in range(len(example)):
            into[first + at] = example[at]
        for digit in range(4):
            for side in range(2):
                at = len(example) - 9 + 5 * side + digit
                into[first + at] = example[at] & 0x80 | marks[mark, side] >> 7 * digit & 0x7F
    return len(marks) * len(example)


def warm_highlights() -> None:
    for word in "word", "词":
        highlight(Query(word), [Hit()], [f"{word} " * 100])


@lru_cache(256)
def phrases_of(query: Query) -> Phrases:
    ids, rows, fallbacks = query.analysis.ids.tolist(), list[int](), dict[int, int]()
    for flags, (first, last) in query.scoring_phrases():
        is_stop_word = query.question and last - first == 1 and _is_stop_word(query, ids, first)
        rows += first, last, 0 if flags & EXACT else FORM_BITS, flags & TITLE, is_stop_word
        if query.question and not is_stop_word:
            # Any character of a question may be why a document matched.
            fallbacks.update(zip(ids[first:last], range(first, last), strict=True))
    for at in fallbacks.values():
        rows += at, at + 1, FORM_BITS, 0, 1
    return Phrases(query.analysis.ids, np.array(rows, np.int64).reshape(-1, 5))


def _is_stop_word(query: Query, ids: list[int], token: int) -> bool:
    return ids[token] < WORD or bool(_STOP_WORDS.fullmatch(query.text_of((token, token + 1))))


def _snippet(text: str, width: int, anchor: int) -> tuple[int, str]:
    start = 0
    if anchor >= 0 and len(text) > width:
        start = max(min(anchor - width // 4, len(text) - width), 0)
        # Begin with a sentence if one begins there, or else with a word.
        if sentence := _TO_LAST_SENTENCE(text, start, anchor):
            start = sentence.end()
        elif start:
            start = max(text.find(" ", start, anchor) + 1, start)
    end = start + width
    if end < len(text) and (space := text.rfind(" ", end - 15, end + 1)) > 0:
        end = space
    snippet = text[start:end].lstrip()
    return min(end, len(text)) - len(snippet), snippet.rstrip()


@kernel
def _densest(marks: I64, width: int) -> int:
    """The start of the first mark from which `width` characters have the most distinct phrases."""
    most, anchor, phrases = 0, -1, 0
    for mark in range(len(marks)):
        phrases = max(phrases, marks[mark, 2] + 1)
    last_seen = np.zeros(phrases, np.int64)
    for first in range(len(marks)):
        distinct, last = 0, first
        while last < len(marks) and (last == first or marks[last, 1] <= marks[first, 0] + width):
            distinct += last_seen[marks[last, 2]] <= first
            last_seen[marks[last, 2]] = first + 1
            last += 1
        if distinct > most:
            most, anchor = distinct, marks[first, 0]
    return anchor
