"""Finds a query's terms in the stored text, and the snippet that shows most of them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wenliu.core.text.folding import fold, stored_span
from wenliu.engine.index.tokens import FORM_BITS, WORD, tokenize
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.program import EXACT, TITLE
from wenliu.native.jit import I32, I64, U8, kernel
from wenliu.v1.search_pb2 import Highlight, Hit

# In each field.
MAX_HIGHLIGHTS = 200
# A Han character is about twice as wide as a letter, and says more.
SNIPPET_CHARACTERS = {True: 100, False: 220}
_SENTENCE_ENDS = "。！？\n"
_STOP_WORDS = re.compile("an?|and|are|as|at|be|by|for|from|in|is|it|of|on|or|that|the|to|was|with")


class Phrases(NamedTuple):
    """What to mark."""

    ids: I64  # tokens
    rows: I64  # first token, last token, bits of an id to ignore, title only, fallback only
    # By row, or empty: the query's word, if the phrase is another word for it.
    stands_for: Sequence[str] = ()


def highlight(query: Query, hits: Sequence[Hit], texts: Sequence[str]) -> None:
    """Set the id, title, highlights and snippet of each hit, which must have its document."""
    highlight_phrases(phrases_of(query), hits, texts)


def highlight_phrases(phrases: Phrases, hits: Sequence[Hit], texts: Sequence[str]) -> None:
    titles = [hit.document.title for hit in hits]
    both = [text for pair in zip(titles, texts, strict=True) for text in pair]
    marks, bounds = find_marks(phrases, both, join=not phrases.stands_for)
    limits, in_title, in_text = bounds.tolist(), _encode(marks, "title"), _encode(marks, "text")
    for number, (hit, text) in enumerate(zip(hits, texts, strict=True)):
        first, middle, last = limits[2 * number : 2 * number + 3]
        hit.MergeFromString(in_title[first:middle].tobytes() + in_text[middle:last].tobytes())
        hit.id, hit.title = hit.document.id, titles[number]
        hit.snippet_start, hit.snippet = _snippet(text, marks[middle:last])
        if phrases.stands_for:
            for mark, row in zip(hit.highlights, marks[first:last, 2].tolist(), strict=True):
                mark.stands_for = phrases.stands_for[row]


def find_marks(phrases: Phrases, texts: Sequence[str], join: bool) -> tuple[I64, I64]:
    """See `_mark`."""
    folded = fold(texts)
    text = folded.sources, folded.bounds, folded.lengths
    return _mark(*tokenize(folded), *text, phrases.ids, phrases.rows, join)


def _encode(marks: I64, field: str) -> U8:
    """For each mark, a serialized Hit with that highlight. Merging these beats adding each."""
    example = Hit(highlights=[Highlight(field=field, start=1 << 21, end=1 << 21)])
    return _fill_in(np.frombuffer(example.SerializeToString(), np.uint8), marks)


@kernel
def _fill_in(example: U8, marks: I64) -> U8:
    """Copy `example` for each mark, and overwrite its start and end.

    `example` must end with a varint of four bytes, a tag and another such varint.
    """
    rows = np.empty((len(marks), len(example)), np.uint8)
    for mark in range(len(marks)):
        for at in range(len(example)):
            rows[mark, at] = example[at]
        for digit in range(4):
            for side in range(2):
                at = len(example) - 9 + 5 * side + digit
                rows[mark, at] = example[at] & 0x80 | marks[mark, side] >> 7 * digit & 0x7F
    return rows


def warm_highlights() -> None:
    highlight(Query("word"), [Hit()], ["word " * 100])


@lru_cache(256)
def phrases_of(query: Query) -> Phrases:
    rows = []
    for flags, (first, last) in query.scoring_phrases():
        is_stop_word = query.question and last - first == 1 and _is_stop_word(query, first)
        rows.append((first, last, 0 if flags & EXACT else FORM_BITS, flags & TITLE, is_stop_word))
        if query.question and not is_stop_word:
            # Any character of a question may be why a document matched.
            rows += [(at, at + 1, FORM_BITS, False, True) for at in range(first, last)]
    return Phrases(query.analysis.ids, np.array(rows, np.int64).reshape(-1, 5))


def _is_stop_word(query: Query, token: int) -> bool:
    return query.analysis.ids[token] < WORD or bool(
        _STOP_WORDS.fullmatch(query.text_of((token, token + 1)))
    )


@kernel
def _mark(
    ids: I64,
    starts: I32,
    ends: I32,
    bounds: I32,
    sources: I32,
    text_bounds: I32,
    lengths: I32,
    query: I64,
    phrases: I64,
    join: bool,
) -> tuple[I64, I64]:
    """Find the phrases in tokenized texts, which alternate between title and body.

    `query` and `phrases` are the ids and rows of `Phrases`. Fallback phrases are tried only in a
    text with no other match. Returns rows of (start, end, phrase) in stored code points, and the
    bounds of each text's rows. Those that overlap are merged, and with `join` those that touch.
    """
    texts = len(bounds) - 1
    rows = np.empty((texts * MAX_HIGHLIGHTS, 3), np.int64)
    row_bounds = np.zeros(texts + 1, np.int64)
    # A chained hash table of the phrases, by their first stem. Entries count from 1.
    heads, following = np.zeros(1024, np.int64), np.zeros(len(phrases) + 1, np.int64)
    for phrase in range(len(phrases)):
        slot = query[phrases[phrase, 0]] >> FORM_BITS & 1023
        following[phrase + 1], heads[slot] = heads[slot], phrase + 1
    count = 0
    for text in range(texts):
        base, own = text_bounds[text], count
        own_sources = sources[base : text_bounds[text + 1]]
        for fallback in range(2):
            if count > own:
                break
            for at in range(bounds[text], bounds[text + 1]):
                entry = heads[ids[at] >> FORM_BITS & 1023]
                while entry:
                    phrase, entry = entry - 1, following[entry]
                    first, size, shift = (
                        phrases[phrase, 0],
                        phrases[phrase, 1] - phrases[phrase, 0],
                        phrases[phrase, 2],
                    )
                    if phrases[phrase, 4] != fallback or (phrases[phrase, 3] and text % 2):
                        continue
                    same = 0
                    while same < min(size, bounds[text + 1] - at) and (
                        ids[at + same] >> shift == query[first + same] >> shift
                    ):
                        same += 1
                    if same < size:
                        continue
                    span = starts[at] - base, ends[at + size - 1] - base
                    start, end = stored_span(own_sources, lengths[text], span[0], span[1])
                    if count > own and start < rows[count - 1, 1] + join:
                        rows[count - 1, 1] = max(rows[count - 1, 1], end)
                    elif count - own < MAX_HIGHLIGHTS:
                        rows[count, 0], rows[count, 1], rows[count, 2] = start, end, phrase
                        count += 1
        row_bounds[text + 1] = count
    return rows[:count], row_bounds


def _snippet(text: str, marks: I64) -> tuple[int, str]:
    sample = text[:200]
    width = SNIPPET_CHARACTERS[len(sample.encode()) > 1.5 * len(sample)]
    lead, start = width // 4, 0
    if len(marks) and len(text) > width:
        anchor = _densest(marks, width - lead)
        start = max(min(anchor - lead, len(text) - width), 0)
        # Begin with a sentence if one begins there, or else with a word.
        sentence = max(text.rfind(end, start, anchor) for end in _SENTENCE_ENDS)
        start = max(sentence + 1, start) if sentence >= 0 or not start else start
        if start and sentence < 0:
            start = max(text.find(" ", start, anchor) + 1, start)
    end = start + width
    if end < len(text) and (space := text.rfind(" ", end - 15, end + 1)) > 0:
        end = space
    snippet = text[start:end].lstrip()
    return min(end, len(text)) - len(snippet), snippet.rstrip()


@kernel
def _densest(marks: I64, width: int) -> int:
    """The start of the first mark from which `width` characters have the most distinct phrases."""
    most = anchor = phrases = 0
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
