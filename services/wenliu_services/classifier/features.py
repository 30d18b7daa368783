"""The classifier's features. They use no segmenter, so dictionary edits change no category."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.core.text.kinds import DIGIT, HAN
from wenliu.native.jit import F32, I32, U8, U32, Bools, as_int64, kernel, noalloc
from wenliu.nlp.features.grams import gram_vectors
from wenliu.nlp.features.sparse import Vectors, counting_slots, joined, log_counts, scaled
from wenliu.runtime.request_documents import in_batches
from wenliu.v1.document_pb2 import Document

# The weight of one occurrence, as (Han bigram, word).
IN_TITLE, AT_ENDS, IN_MIDDLE = (10.0, 4.0), (3.0, 2.0), (1.0, 1.0)
OPENING_TERMS, ENDING_CHARACTERS = 60, 60
# The middle of a text is read only until the text has this many terms.
MAX_TERMS = 500

# Character n-grams are taken from the title and both ends of the body. They help with headlines,
# whose few words are often names.
GRAM_ENDS = (15, 15)
# The length of the extra terms' vector, against 1 for the words'.
EXTRA_WEIGHT = 0.7
# Texts of fewer different terms than this, such as headlines, are calibrated apart.
SHORT_TERMS = 35
NO_PLACE = -1  # of a term that stands for no part of the text


class Features(NamedTuple):
    words: Vectors  # words of spaced scripts, and Han bigrams
    extras: Vectors  # character n-grams; for sentiment, the cues of its lexicon

    @classmethod
    def of(cls, batch: Batch) -> Self:
        folded = batch.folded
        words = Vectors(*_count_terms(folded.chars, folded.kinds, folded.bounds))
        return cls(words, gram_vectors(folded, GRAM_ENDS, GRAM_ENDS))

    def weighted(self, idf: F32) -> Self:
        extras = scaled(self.extras, idf)
        extras.weights[:] *= EXTRA_WEIGHT
        return type(self)(scaled(self.words, idf), extras)

    def concatenated(self) -> Vectors:
        """One vector a document, of its words and then its extra terms."""
        words, extras = self
        after_words = np.repeat(words.bounds[1:], np.diff(extras.bounds))
        terms = np.insert(words.terms, after_words, extras.terms)
        weights = np.insert(words.weights, after_words, extras.weights)
        places = np.insert(words.places, after_words, extras.places)
        return Vectors(terms, weights, places, words.bounds + extras.bounds)

    def are_short(self) -> Bools:
        return np.diff(self.words.bounds) < SHORT_TERMS


Extractor = Callable[[Batch], Features]


def corpus_features(documents: Sequence[Document], extract: Extractor = Features.of) -> Features:
    parts = [extract(Batch.of(part)) for part in in_batches(documents)]
    return Features(*(joined(list(kind)) for kind in zip(*parts, strict=True)))


@kernel
def _count_terms(chars: U32, kinds: U8, texts: I32) -> tuple[U32, F32, I32, I32]:
    """Sublinear term frequencies, weighted by position, as the fields of `Vectors`.

    Document i's title is chars[texts[2i]:texts[2i + 1]], and its body runs on to texts[2i + 2].
    """
    bounds = np.zeros(len(texts) // 2 + 1, np.int32)
    capacity = 2 * (MAX_TERMS + ENDING_CHARACTERS)
    terms = np.empty(min(len(chars), capacity * len(bounds)), np.uint32)
    weights, places = np.empty(len(terms), np.float32), np.empty(len(terms), np.int32)
    slots = counting_slots(as_int64(capacity))
    for document in range(len(bounds) - 1):
        first = count = as_int64(bounds[document])
        for text in range(2 * document, 2 * document + 2):
            at, end = as_int64(texts[text]), as_int64(texts[text + 1])
            ends, middle = (AT_ENDS, IN_MIDDLE) if text % 2 else (IN_TITLE, IN_TITLE)
            ending, max_count = end - ENDING_CHARACTERS, count + MAX_TERMS
            source = chars[:end], kinds, terms, weights, places
            at, count = _append_terms(source, at, end, count, count + OPENING_TERMS, ends)
            at, count = _append_terms(source, at, ending, count, max_count, middle)
            at, count = _append_terms(source, max(at, ending), end, count, count + end, ends)
        bounds[document + 1] = log_counts(terms, weights, places, first, count, slots)
    return terms[: bounds[-1]], weights[: bounds[-1]], places[: bounds[-1]], bounds


@noalloc
def _append_terms(
    source: tuple[U32, U8, U32, F32, I32],
    at: int,
    stop: int,
    count: int,
    max_count: int,
    term_weights: tuple[float, float],
) -> tuple[int, int]:
    """Append the terms that start in at:stop, until `count` reaches `max_count`.

    `source` is the characters up to the text's end, their kinds, and three output arrays, which
    must have room. Returns the new `at` and `count`.
    """
    chars, kinds, terms, weights, places = source
    end = len(chars)
    while at < stop and count < max_count:
        out, kind = np.uint64(count), kinds[np.uint64(at)]
        term, places[out] = extend_hash(GOLDEN, chars[np.uint64(at)]), at
        at += 1
        if DIGIT < kind < HAN:
            while at < end and DIGIT <= kinds[np.uint64(at)] < HAN:
                term = extend_hash(term, chars[np.uint64(at)])
                at += 1
            terms[out], weights[out] = term, term_weights[1]
            count += 1
        elif at < end:
            # Always written, and counted only if both are Han, to avoid an unpredictable branch.
            terms[out], weights[out] = extend_hash(term, chars[np.uint64(at)]), term_weights[0]
            count += min(kind, kinds[np.uint64(at)]) >= HAN
    return at, count
