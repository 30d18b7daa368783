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
# A Han character carries at least twice the information of a letter.
ENDS, HAN_ENDS = (500, 250), (250, 125)
# Added to a vector's squared norm, so that two or three words alone cannot mark a text as spam.
NORM_PADDING = 150.0
# A model file holds weights and ratios times these scales, as integers, which compress well.
WEIGHT_SCALE, RATIO_SCALE = 8, 8

# Reports are fitted to this margin in log odds, so that their variants are classified alike.
FEEDBACK_MARGIN = 5.0
FEEDBACK_COST = 1000.0


def spam_terms(batch: Batch) -> Vectors:
    return gram_vectors(batch.folded, ENDS, HAN_ENDS)


class SpamFilter(NamedTuple):
    # [row, 2]: a term's weight, and its squared log-count ratio, which it adds to the squared norm.
    table: F32
    idf: F32  # by row, from the training set
    bias: float

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        weights, ratios, idf = arrays["weights"], arrays["ratios"], arrays["rarity"]
        if not weights.shape == ratios.shape == idf.shape == (ROWS,):
            raise ValueError("its tables have the wrong size")
        table = np.empty((ROWS, 2), np.float32)
        table[:, 0] = weights / np.float32(WEIGHT_SCALE)
        table[:, 1] = np.square(ratios / np.float32(RATIO_SCALE))
        return cls(table, idf.astype(np.float32), float(arrays["bias"].item()))

    def arrays(self) -> Arrays:
        return {
            "weights": np.rint(self.table[:, 0] * WEIGHT_SCALE).astype(np.int16),
            "ratios": np.rint(np.sqrt(self.table[:, 1]) * RATIO_SCALE).astype(np.uint8),
            "rarity": np.rint(self.idf).astype(np.uint8),
            "bias": np.array(self.bias),
        }

    def log_odds(self, vectors: Vectors) -> F32:
        return self._predict(vectors)[0]

    def probabilities(self, vectors: Vectors) -> F32:
        return self._predict(vectors)[1]

    def evidence(self, vectors: Vectors) -> F32:
        """What each term adds to its document's log odds."""
        norms = np.repeat(self._predict(vectors)[2], np.diff(vectors.bounds))
        return contributions(vectors, self.table[:, 0]) / norms

    def with_feedback(self, reports: Collection[Report]) -> Self:
        """This filter, updated by an SVM to classify the reports correctly.

        The update is scaled by IDF, so it changes rare terms most. It depends on the reports alone,
        so all replicas agree and undoing a report restores the filter exactly.
        """
        if not reports:
            return self
        sizes = [len(report.terms) for report in reports]
        terms = np.concatenate([report.terms for report in reports])
        bounds = np.cumsum([0, *sizes], dtype=np.int32)
        vectors = Vectors(terms, np.ones(len(terms), np.float32), bounds, bounds)
        odds, _, norms = self._predict(vectors)
        weights = contributions(vectors, self.idf)
        weights /= np.repeat(norms, sizes)
        signs = np.array([[1 if report.label == SPAM else -1] for report in reports], np.float32)
        costs = np.where(sizes, FEEDBACK_COST, 0).astype(np.float32)
        update, _ = fit(
            Examples(vectors._replace(weights=weights), signs, costs),
            ROWS,
            logistic=False,
            passes=6,
            base_scores=odds[:, None] / FEEDBACK_MARGIN,
        )
        table = self.table.copy()
        table[:, 0] += FEEDBACK_MARGIN * self.idf * update[:, 0]
        return self._replace(table=table)

    def _predict(self, vectors: Vectors) -> tuple[F32, F32, F32]:
        """Each document's log odds, probability and vector norm."""
        return _normalise_scores(score(vectors, self.table), self.bias)


@kernel
def _normalise_scores(sums: F32, bias: float) -> tuple[F32, F32, F32]:
    """Normalise the scores and apply the sigmoid. `sums` is [document, 2], like the table."""
    odds, probabilities, norms = np.empty((3, len(sums)), np.float32)
    for at in range(len(sums)):
        norms[at] = np.sqrt(sums[at, 1] + NORM_PADDING)
        odds[at] = sums[at, 0] / norms[at] + bias
        probabilities[at] = 1 / (1 + np.exp(-odds[at]))
    return odds, probabilities, norms
