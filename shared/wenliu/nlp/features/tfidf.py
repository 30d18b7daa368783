"""The words of a batch as TF-IDF vectors, with the title, the opening and the ending weighted."""

from codecs import utf_32_le_decode
from functools import cache
from typing import NamedTuple

import numpy as np

from wenliu.core.batch import Batch, cached_on_batch
from wenliu.core.columns import WORDS
from wenliu.core.models.files import load_shipped
from wenliu.core.text.folding import Folded, stored_span
from wenliu.core.text.kinds import DIGIT
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import F32, I32, U8, U32, Records, as_int64, inline, kernel
from wenliu.native.perfect_hash import aligned_zeros
from wenliu.nlp.features.sparse import Vectors, counting_slots, log_counts

# What one use of a word counts for, against 1 in the middle of the body.
TITLE_WEIGHT = 4.0
OPENING_WEIGHT, OPENING_WORDS = 2.0, 50
ENDING_WEIGHT, ENDING_WORDS = 2.0, 30

IDF_STEPS = 16  # the shipped table holds bytes, in sixteenths
_NEWLINE, _SPACE = map(ord, "\n ")


class Words(NamedTuple):
    """Without punctuation and numbers. Stages share the arrays, so do not modify them."""

    counts: Vectors  # 1 + the log of each word's weighted count
    idf: F32  # of each of their terms


@cached_on_batch
def words_of(batch: Batch) -> Words:
    folded = batch.folded
    counts, idf = _count_words(*batch[WORDS], folded.kinds, folded.bounds, _idf_table())
    return Words(Vectors(*counts), idf)


@cache
def _idf_table() -> U8:
    """IDF times IDF_STEPS, by the low bits of a word's hash. Unseen words have the highest."""
    shipped = load_shipped("idf")["idf"]
    table = aligned_zeros(len(shipped), np.uint8)
    table[:] = shipped
    return table


def idf(terms: U32) -> F32:
    table = _idf_table()
    return table.take(terms & (len(table) - 1)).astype(np.float32) / np.float32(IDF_STEPS)


def spell(batch: Batch, places: I32) -> list[str]:
    """These rows of the batch's words, as they stand in the stored text."""
    rows = np.asarray(places, np.int32)
    lines = _spell_lines(*batch[WORDS], rows, batch.folded, batch.unfolded.chars)
    return utf_32_le_decode(lines.data, "replace")[0].split("\n")[:-1]


@kernel
def _count_words(
    words: Records, rows: I32, kinds: U8, starts: I32, table: U8
) -> tuple[tuple[U32, F32, I32, I32], F32]:
    """Weighted term frequencies: the fields of `Vectors`, and each term's IDF.

    `words` and `rows` are the WORDS column; `kinds` and `starts` are the folded kinds and bounds.
    `len(table)` must be a power of two. Each word is written, but `count` only advances past one
    that begins with a letter. `log_counts` then merges a document's repeated terms in place.
    """
    terms = np.empty(len(words), np.uint32)
    weights = np.empty(len(words), np.float32)
    places = np.empty(len(words), np.int32)
    bounds = np.zeros(len(rows) // 2 + 1, np.int32)
    max_words = as_int64(0)
    for text in range(0, len(rows) - 1, 2):
        max_words = max(max_words, rows[text + 2] - rows[text])
    slots, mask = counting_slots(max_words), np.uint32(len(table) - 1)
    idf = np.empty(len(words), np.float32)
    for document in range(len(bounds) - 1):
        title, body, end = rows[2 * document], rows[2 * document + 1], rows[2 * document + 2]
        middle = min(body + OPENING_WORDS, end)
        edges = (
            as_int64(title),
            as_int64(body),
            middle,
            max(middle, end - ENDING_WORDS),
            as_int64(end),
        )
        first = count = as_int64(bounds[document])
        for zone, weight in enumerate((TITLE_WEIGHT, OPENING_WEIGHT, 1.0, ENDING_WEIGHT)):
            start = starts[2 * document + (zone > 0)]
            for row in range(np.uint64(edges[zone]), np.uint64(edges[zone + 1])):
                at = np.uint64(count)
                terms[at], weights[at], places[at] = words[row].hash, weight, row
                prefetch(table, words[row].hash & mask)
                count += kinds[np.uint64(start + words[row].start)] > DIGIT
        bounds[document + 1] = log_counts(terms, weights, places, first, count, slots)
        for term in range(np.uint64(first), np.uint64(bounds[document + 1])):
            idf[term] = np.float32(table[terms[term] & mask]) * np.float32(1 / IDF_STEPS)
    count = bounds[-1]
    return (terms[:count], weights[:count], places[:count], bounds), idf[:count]


@kernel
def _spell_lines(words: Records, rows: I32, places: I32, folded: Folded, stored: U32) -> U32:
    """The stored text of `words[places]`, one to a line: one split is faster than many slices.

    `words` and `rows` are the WORDS column, and `stored` is the batch's unfolded code points. The
    first pass finds the spans and the second copies them.
    """
    _, _, sources, starts, lengths = folded
    offsets, spans = np.zeros(len(starts), np.int64), np.empty((len(places), 2), np.int64)
    for text, length in enumerate(lengths):
        offsets[text + 1] = offsets[text] + length
    size = len(places)
    for at, place in enumerate(places):
        text = _text_of(rows, place)
        own, word = sources[starts[text] : starts[text + 1]], words[place]
        start, end = stored_span(own, lengths[text], word.start, word.end)
        spans[at, 0], spans[at, 1] = offsets[text] + start, offsets[text] + end
        prefetch(stored, spans[at, 0])
        size += end - start
    lines, size = np.full(size, _NEWLINE, np.uint32), 0
    for at in range(len(places)):
        for source in range(spans[at, 0], spans[at, 1]):
            lines[size] = stored[source] if stored[source] != _NEWLINE else _SPACE
            size += 1
        size += 1
    return lines


@inline
def _text_of(rows: I32, place: int) -> int:
    """The text that owns row `place`, by branchless binary search of the bounds `rows`."""
    low, size = 0, len(rows) - 1
    while size > 1:
        half = size // 2
        low += half * (rows[np.uint64(low + half)] <= place)
        size -= half
    return low
