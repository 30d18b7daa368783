"""Naive Bayes log ratios, refitted by logistic regression, over binarised terms."""

from collections.abc import Collection
from typing import NamedTuple, Self

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.models.files import Arrays
from wenliu.native.jit import F32, kernel
from wenliu.nlp.features.fitting import Examples, fit
from wenliu.nlp.features.grams import TERM_BITS, gram_vectors
from wenliu.nlp.features.linear import contributions, score
from wenliu.nlp.features.sparse import Vectors
from wenliu.runtime.feedback import Report

SPAM, HAM = "spam", "ham"

ROWS = 1 << TERM_BITS
# Characters read at each end of the body. The middle of a long text adds cost and no accuracy.
# A Han character says at least twice as much as a letter.
ENDS, HAN_ENDS = (500, 250), (250, 125)
# Added to a vector's squared length, so that two or three words alone cannot convict.
PADDING = 150.0
# A model file holds integers, in these steps, which compress well.
WEIGHT_STEPS, RATIO_STEPS = 8, 8

# Reports are learnt until each is right by these log odds, so that variants of it are right too.
LESSON_MARGIN = 5.0
LESSON_COST = 1000.0


def spam_terms(batch: Batch) -> Vectors:
    return gram_vectors(batch.folded, ENDS, HAN_ENDS)


class SpamFilter(NamedTuple):
    # [row, 2]: a term's weight, and its squared Bayes ratio, which is its share of the length.
    table: F32
    rarity: F32  # by row: its IDF in the training set
    bias: float

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        weights, ratios, rarity = arrays["weights"], arrays["ratios"], arrays["rarity"]
        if not weights.shape == ratios.shape == rarity.shape == (ROWS,):
            raise ValueError("its tables have the wrong size")
        table = np.empty((ROWS, 2), np.float32)
        table[:, 0] = weights / np.float32(WEIGHT_STEPS)
        table[:, 1] = np.square(ratios / np.float32(RATIO_STEPS))
        return cls(table, rarity.astype(np.float32), float(arrays["bias"].item()))

    def arrays(self) -> Arrays:
        return {
            "weights": np.rint(self.table[:, 0] * WEIGHT_STEPS).astype(np.int16),
            "ratios": np.rint(np.sqrt(self.table[:, 1]) * RATIO_STEPS).astype(np.uint8),
            "rarity": np.rint(self.rarity).astype(np.uint8),
            "bias": np.array(self.bias),
        }

    def log_odds(self, vectors: Vectors) -> F32:
        return self._judge(vectors)[0]

    def probabilities(self, vectors: Vectors) -> F32:
        return self._judge(vectors)[1]

    def evidence(self, vectors: Vectors) -> F32:
        """What each term adds to its document's log odds."""
        lengths = np.repeat(self._judge(vectors)[2], np.diff(vectors.bounds))
        return contributions(vectors, self.table[:, 0]) / lengths

    def taught(self, reports: Collection[Report]) -> Self:
        """The nearest filter that gets these right. It moves rare terms, and spares common ones.

        It depends on the reports alone, so all replicas agree and an undone report leaves no trace.
        """
        if not reports:
            return self
        sizes = [len(report.terms) for report in reports]
        terms = np.concatenate([report.terms for report in reports])
        bounds = np.cumsum([0, *sizes], dtype=np.int32)
        vectors = Vectors(terms, np.ones(len(terms), np.float32), bounds, bounds)
        odds, _, lengths = self._judge(vectors)
        weights = contributions(vectors, self.rarity)
        weights /= np.repeat(lengths, sizes)
        signs = np.array([[1 if report.label == SPAM else -1] for report in reports], np.float32)
        costs = np.where(sizes, LESSON_COST, 0).astype(np.float32)
        lessons, _ = fit(
            Examples(vectors._replace(weights=weights), signs, costs),
            ROWS,
            logistic=False,
            passes=6,
            head_start=odds[:, None] / LESSON_MARGIN,
        )
        table = self.table.copy()
        table[:, 0] += LESSON_MARGIN * self.rarity * lessons[:, 0]
        return self._replace(table=table)

    def _judge(self, vectors: Vectors) -> tuple[F32, F32, F32]:
        """Each document's log odds, probability and length."""
        return _conclude(score(vectors, self.table), self.bias)


@kernel
def _conclude(sums: F32, bias: float) -> tuple[F32, F32, F32]:
    odds, chances, lengths = np.empty((3, len(sums)), np.float32)
    for at in range(len(sums)):
        lengths[at] = np.sqrt(sums[at, 1] + PADDING)
        odds[at] = sums[at, 0] / lengths[at] + bias
        chances[at] = 1 / (1 + np.exp(-odds[at]))
    return odds, chances, lengths
