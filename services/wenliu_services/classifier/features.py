"""What the classifier reads. It needs no segmenter, so a new dictionary word moves no category."""

from typing import NamedTuple, Self

import numpy as np

from wenliu.kernels import F32, I32, U8, U32, Bools, kernel
from wenliu.stream.batch import Batch
from wenliu.text.hashing import GOLDEN, extend_hash
from wenliu.text.kinds import DIGIT, HAN
from wenliu.vectors.grams import gram_vectors
from wenliu.vectors.sparse import Vectors, scaled
from wenliu.vectors.tfidf import log_counts

# What one use of a term counts for, against 1 in the middle of the body.
HAN_WEIGHTS, WORD_WEIGHTS = (10.0, 3.0), (4.0, 2.0)  # in the title, and at the body's ends
OPENING_TERMS, ENDING_CHARACTERS = 60, 60
# Between its opening and its ending, a long text is read only so far.
MOST_TERMS = 500

# Finer grams are read in the title and at the body's ends. They carry a headline, whose few words
# are often names.
GRAM_OPENING, GRAM_ENDING = 15, 15
GRAM_WEIGHT = 0.7
# Texts of fewer different terms than this, such as headlines, are calibrated apart.
SHORT_TERMS = 35


class Features(NamedTuple):
    words: Vectors  # spaced words, and pairs of Han characters
    grams: Vectors

    @classmethod
    def of(cls, batch: Batch) -> Self:
        folded = batch.folded
        words = log_counts(Vectors(*_weigh_uses(folded.chars, folded.kinds, folded.bounds)))
        return cls(words, gram_vectors(folded, GRAM_OPENING, GRAM_ENDING))

    def weighted(self, idf: F32) -> Self:
        grams = scaled(self.grams, idf)
        grams.weights[:] *= GRAM_WEIGHT
        return type(self)(scaled(self.words, idf), grams)

    def are_short(self) -> Bools:
        return np.diff(self.words.bounds) < SHORT_TERMS


@kernel
def _weigh_uses(chars: U32, kinds: U8, texts: I32) -> tuple[U32, F32, I32, I32]:
    terms, places = np.empty(len(chars), np.uint32), np.empty(len(chars), np.int32)
    weights = np.empty(len(chars), np.float32)
    bounds = np.zeros(len(texts) // 2 + 1, np.int32)
    count = 0
    for text in range(len(texts) - 1):
        first, at, end = count, texts[text], texts[text + 1]
        ending = end - ENDING_CHARACTERS
        while at < end:
            start, term = at, extend_hash(GOLDEN, chars[at])
            at += 1
            if kinds[start] >= HAN and at < end and kinds[at] >= HAN:
                term = extend_hash(term, chars[at])
            elif DIGIT < kinds[start] < HAN:
                while at < end and DIGIT <= kinds[at] < HAN:
                    term = extend_hash(term, chars[at])
                    at += 1
            else:
                continue
            in_title, at_ends = HAN_WEIGHTS if kinds[start] >= HAN else WORD_WEIGHTS
            is_end = count < first + OPENING_TERMS or start >= ending
            weight = in_title if text % 2 == 0 else at_ends if is_end else 1.0
            terms[count], weights[count], places[count] = term, weight, start
            count += 1
            if count == first + MOST_TERMS:
                at = max(at, ending)
        bounds[text // 2 + 1] = count
    return terms, weights, places, bounds
