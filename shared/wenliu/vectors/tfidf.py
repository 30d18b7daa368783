"""The words of a batch as TF-IDF vectors, with the title, the opening and the ending weighted."""

from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from wenliu.kernels import F32, I32, U8, U32, Records, kernel
from wenliu.models.files import load_shipped
from wenliu.stream.batch import Batch
from wenliu.stream.columns import WORDS
from wenliu.text.folding import stored_span
from wenliu.text.kinds import DIGIT
from wenliu.vectors.sparse import Vectors, look_up, scaled, summed

# What one use of a word counts for, against 1 in the middle of the body.
TITLE_WEIGHT = 4.0
OPENING_WEIGHT, OPENING_WORDS = 2.0, 50
ENDING_WEIGHT, ENDING_WORDS = 2.0, 30

IDF_STEPS = 16  # the shipped table holds bytes, in sixteenths

# Several stages of one process read the same batch.
_counts: WeakKeyDictionary[Batch, Vectors] = WeakKeyDictionary()
_vectors: WeakKeyDictionary[Batch, Vectors] = WeakKeyDictionary()


def log_counts(uses: Vectors) -> Vectors:
    """Each term once a document, with 1 + the log of its weighted count."""
    counts = summed(uses)
    return counts._replace(weights=1 + np.log(counts.weights))


def word_counts(batch: Batch) -> Vectors:
    """Without punctuation and numbers. Do not change them."""
    if batch not in _counts:
        uses = _weigh_uses(*batch[WORDS], batch.folded.kinds, batch.folded.bounds)
        _counts[batch] = log_counts(Vectors(*uses))
    return _counts[batch]


def word_vectors(batch: Batch) -> Vectors:
    """Unit vectors under the shipped IDF table. Do not change them."""
    if batch not in _vectors:
        _vectors[batch] = scaled(word_counts(batch), idf_table())
    return _vectors[batch]


@cache
def idf_table() -> F32:
    """By the low bits of a word's hash. Words that it never saw have the highest."""
    return load_shipped("idf")["idf"].astype(np.float32) / np.float32(IDF_STEPS)


def idf(terms: U32) -> F32:
    return look_up(idf_table(), terms)


def heaviest(vectors: Vectors, count: int) -> Vectors:
    """Up to `count` terms of positive weight from each document, the heaviest first."""
    chosen, bounds = _choose_heaviest(vectors.weights, vectors.bounds, count)
    return Vectors(vectors.terms[chosen], vectors.weights[chosen], vectors.places[chosen], bounds)


def spell(batch: Batch, places: I32) -> list[str]:
    """These rows of the batch's words, as they stand in the stored text."""
    words, bounds = batch[WORDS]
    folded, texts = batch.folded, batch.texts
    owners = np.searchsorted(bounds, places, "right") - 1
    spans = _stored_spans(words[places], owners, folded.sources, folded.bounds, folded.lengths)
    return [texts[text][start:end] for text, start, end in zip(*spans.tolist(), strict=True)]


@kernel
def _weigh_uses(words: Records, rows: I32, kinds: U8, starts: I32) -> tuple[U32, F32, I32, I32]:
    terms = np.empty(len(words), np.uint32)
    weights = np.empty(len(words), np.float32)
    places = np.empty(len(words), np.int32)
    bounds = np.zeros(len(rows) // 2 + 1, np.int32)
    count = 0
    for text in range(len(rows) - 1):
        first, end = rows[text], rows[text + 1]
        for row in range(first, end):
            weight = 1.0
            if text % 2 == 0:
                weight = TITLE_WEIGHT
            elif row < first + OPENING_WORDS:
                weight = OPENING_WEIGHT
            elif row >= end - ENDING_WORDS:
                weight = ENDING_WEIGHT
            terms[count], weights[count], places[count] = words[row].hash, weight, row
            count += kinds[starts[text] + words[row].start] > DIGIT
        bounds[text // 2 + 1] = count
    return terms, weights, places, bounds


@kernel
def _choose_heaviest(weights: F32, owned: I32, count: int) -> tuple[I32, I32]:
    chosen = np.empty(len(weights), np.int32)
    bounds = np.zeros_like(owned)
    end = 0
    for document in range(len(owned) - 1):
        first, least = end, np.float32(0)
        for term in range(owned[document], owned[document + 1]):
            if weights[term] <= least:
                continue
            end = min(end + 1, first + count)
            at = end - 1
            while at > first and weights[chosen[at - 1]] < weights[term]:
                chosen[at] = chosen[at - 1]
                at -= 1
            chosen[at] = term
            if end == first + count:
                least = weights[chosen[end - 1]]
        bounds[document + 1] = end
    return chosen[:end], bounds


@kernel
def _stored_spans(words: Records, owners: Records, sources: I32, starts: I32, lengths: I32) -> I32:
    """Three rows: each word's text, and its start and end there."""
    spans = np.empty((3, len(words)), np.int32)
    for at in range(len(words)):
        text = spans[0, at] = owners[at]
        own = sources[starts[text] : starts[text + 1]]
        spans[1, at], spans[2, at] = stored_span(own, lengths[text], words[at].start, words[at].end)
    return spans
