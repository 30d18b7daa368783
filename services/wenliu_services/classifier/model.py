"""A linear model over TF-IDF vectors. Every training method produces this format."""

from typing import NamedTuple, Self

import numpy as np

from wenliu.core.models.files import Arrays
from wenliu.errors import InvalidInput
from wenliu.native import simd
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import F32, I16, I32, inline, kernel, noalloc
from wenliu.native.perfect_hash import aligned_zeros
from wenliu.nlp.features.linear import PREFETCH_DISTANCE
from wenliu.nlp.features.sparse import Vectors
from wenliu.nlp.features.tfidf import IDF_STEPS
from wenliu_services.classifier.features import EXTRA_WEIGHT, SHORT_TERMS, Features

OTHER = "other"
MAX_NAME = 64

ROWS, MAX_ROWS = 1 << 18, 1 << 20  # the fewest rows of a model, and the most
# SIMD lanes. A row is padded to NARROW, to WIDE, or to a multiple of WIDEST.
NARROW, WIDE, WIDEST = 4, 16, 32
WEIGHT_STEPS = 1000  # a model holds integers up to this, which compress well

# The rows of a calibration, whose columns are for long texts and for short ones. Scores are
# multiplied by the sharpness before the softmax. A text whose terms add no more than the floor to
# its best score is `other`.
SHARPNESS, FLOOR = range(2)


class Verdicts(NamedTuple):
    chosen: I32  # each document's column, or one past the last for a text unlike them all
    confidence: F32
    probabilities: F32  # [document, column]


class Classifier(NamedTuple):
    categories: list[str]  # by column
    rows: I16  # a term's quantised weights and then its IDF, so that one cache miss loads both
    step: float
    bias: F32
    calibration: F32

    @classmethod
    def of(cls, categories: list[str], idf: F32, table: F32, bias: F32, calibration: F32) -> Self:
        step = np.float32(max(np.abs(table).max(), 1e-6) / WEIGHT_STEPS)
        return cls.of_arrays(
            {
                "categories": np.array(categories),
                "idf": np.rint(idf * IDF_STEPS),
                "weights": np.rint(table / step),
                "step": np.array(step),
                "bias": bias,
                "calibration": calibration,
            }
        )

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        """A model of categories."""
        if "sentiment" in arrays:
            raise ValueError("`wenliu train sentiment` wrote it")
        return cls.of_arrays(arrays)

    @classmethod
    def of_arrays(cls, arrays: Arrays) -> Self:
        categories = list(map(str, arrays["categories"].ravel().tolist()))
        shapes = [arrays[name].shape for name in ("weights", "idf", "bias", "calibration")]
        count, size = len(categories), arrays["idf"].size
        hashable = ROWS <= size <= MAX_ROWS and size.bit_count() == 1
        if not (count and hashable) or shapes != [(size, count), (size,), (count,), (2, 2)]:
            raise ValueError("its tables have the wrong size")
        width = NARROW if count < NARROW else WIDE if count < WIDE else (count | WIDEST - 1) + 1
        rows = aligned_zeros(size * width, np.int16).reshape(size, width)
        rows[:, :count], rows[:, -1] = arrays["weights"], arrays["idf"]
        bias, calibration = (arrays[n].astype(np.float32, "C") for n in ("bias", "calibration"))
        return cls(categories, rows, float(arrays["step"].item()), bias, calibration)

    def arrays(self) -> Arrays:
        return {
            "categories": np.array(self.categories),
            "idf": self.rows[:, -1].astype(np.uint8),
            "weights": self.rows[:, : len(self.categories)],
            "step": np.array(self.step, np.float32),
            "bias": self.bias,
            "calibration": self.calibration,
        }

    def idf(self) -> F32:
        return self.rows[:, -1].astype(np.float32) / np.float32(IDF_STEPS)

    def weights(self, category: str) -> F32:
        return self.rows[:, self.categories.index(category)] * np.float32(self.step)

    def table(self) -> F32:
        """[row, column]: all the weights."""
        return self.rows[:, : len(self.categories)] * np.float32(self.step)

    def evidence(self, features: Features) -> F32:
        """[document, column]: the scores without their bias."""
        return _weigh(*features, self.rows, self.step, len(self.categories))

    def judge(self, features: Features) -> Verdicts:
        other = self.categories.index(OTHER) if OTHER in self.categories else -1
        evidence, bounds = self.evidence(features), features.words.bounds
        return Verdicts(*_decide(evidence, bounds, self.bias, self.calibration, other))

    def names(self, verdicts: Verdicts) -> list[str]:
        names = [*self.categories, OTHER]
        return [names[column] for column in verdicts.chosen.tolist()]


@kernel
def _weigh(words: Vectors, extras: Vectors, rows: I16, step: float, columns: int) -> F32:
    """[document, column]: the weighted sum of the scores of both L2-normalised vectors."""
    evidence = np.zeros((len(words.bounds) - 1, columns), np.float32)
    sums = np.empty(rows.shape[1], np.float32)
    for vectors, share in ((words, step), (extras, step * EXTRA_WEIGHT)):
        for document in range(len(evidence)):
            scale = share / _sum_rows(vectors, document, rows, sums)
            for column in range(columns):
                evidence[document, column] += scale * sums[column]
    return evidence


@noalloc
def _sum_rows(vectors: Vectors, document: int, rows: I16, sums: F32) -> float:
    """Write the product of the document's TF-IDF vector and `rows` to `sums`. Returns its L2 norm.

    A row's last column is the term's IDF.
    """
    if rows.shape[1] == NARROW:
        return _sum_lanes(vectors, document, rows, sums, NARROW)
    if rows.shape[1] == WIDE:
        return _sum_lanes(vectors, document, rows, sums, WIDE)
    return _sum_lanes(vectors, document, rows, sums, WIDEST)


@inline
def _sum_lanes(vectors: Vectors, document: int, rows: I16, sums: F32, count: int) -> float:
    """`count` is a constant number of lanes, which divides the length of a row."""
    terms, weights, _, bounds = vectors
    width, last = rows.shape[1], len(terms) - 1
    mask = len(rows) - 1
    for column in range(0, width, count):
        total, squares = simd.zeros(count, np.float32), np.float32(1e-9)
        for at in range(bounds[document], bounds[document + 1]):
            ahead = terms[np.uint64(min(at + PREFETCH_DISTANCE, last))] & mask
            prefetch(rows, ahead * width + column)
            row = terms[np.uint64(at)] & mask
            weight = weights[np.uint64(at)] * np.float32(rows[row, np.uint64(width - 1)])
            lanes = simd.load(rows, row * width + column, count, np.float32)
            total = simd.add(total, simd.multiply(lanes, weight))
            squares += weight * weight
        simd.store(sums, column, total)
    return float(np.sqrt(squares))


@kernel
def _decide(
    evidence: F32, bounds: I32, bias: F32, calibration: F32, other: int
) -> tuple[I32, F32, F32]:
    """The fields of `Verdicts`, by a softmax with a temperature. `other` is its column, or -1."""
    chosen, confidence = np.empty(len(evidence), np.int32), np.empty(len(evidence), np.float32)
    probabilities = np.empty_like(evidence)
    for document in range(len(evidence)):
        band = int(bounds[document + 1] - bounds[document] < SHORT_TERMS)
        odds, best = probabilities[document], 0
        for column in range(len(bias)):
            odds[column] = evidence[document, column] + bias[column]
            best = column if odds[column] > odds[best] else best
        highest, total = odds[best], np.float32(0)
        for column in range(len(bias)):
            odds[column] = np.exp((odds[column] - highest) * calibration[SHARPNESS, band])
            total += odds[column]
        for column in range(len(bias)):
            odds[column] /= total
        wordless = other >= 0 and bounds[document + 1] == bounds[document]
        unlike = best != other and (
            wordless or evidence[document, best] <= calibration[FLOOR, band]
        )
        chosen[document] = len(bias) if unlike else best
        confidence[document] = 1 - odds[best] if unlike else odds[best]
    return chosen, confidence, probabilities


def checked_category(name: str) -> str:
    name = " ".join(name.split())
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise InvalidInput(f"a category's name is 1 to {MAX_NAME} printable characters")
    return name
