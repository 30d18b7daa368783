"""A linear model over TF-IDF vectors. Each way of training it gives this same table."""

from typing import NamedTuple, Self

import numpy as np

from wenliu.errors import InvalidInput
from wenliu.kernels import F32, Records
from wenliu.models.files import Arrays
from wenliu.vectors.linear import score
from wenliu.vectors.tfidf import IDF_STEPS
from wenliu_services.classifier.features import Features

OTHER = "other"
MAX_NAME = 64

ROWS = 1 << 18
WEIGHT_STEPS = 1000  # a model file holds integers up to this, which compress well


class Calibration(NamedTuple):
    """Each holds a value for long texts, then one for short texts."""

    sharpness: F32  # what scores are multiplied by before the softmax
    floor: F32  # a text whose terms add no more than this to its best score is `other`


class Verdicts(NamedTuple):
    chosen: Records  # each document's column, or one past the last for a text unlike them all
    confidence: F32
    probabilities: F32  # [document, column]


class Classifier(NamedTuple):
    categories: list[str]  # by column
    idf: F32
    table: F32
    bias: F32
    calibration: Calibration

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        categories, bias = arrays["categories"].tolist(), arrays["bias"].astype(np.float32)
        table = np.multiply(arrays["weights"], arrays["step"], dtype=np.float32, order="C")
        idf = arrays["idf"].astype(np.float32) / np.float32(IDF_STEPS)
        shapes = (table.shape, idf.shape, bias.shape, arrays["calibration"].shape)
        if shapes != ((ROWS, len(categories)), (ROWS,), (len(categories),), (2, 2)):
            raise ValueError("its tables have the wrong size")
        return cls(
            list(map(str, categories)), idf, table, bias, Calibration(*arrays["calibration"])
        )

    def arrays(self) -> Arrays:
        step = np.float32(max(np.abs(self.table).max(), 1e-6) / WEIGHT_STEPS)
        return {
            "categories": np.array(self.categories),
            "idf": np.rint(self.idf * IDF_STEPS).astype(np.uint8),
            "weights": np.rint(self.table / step).astype(np.int16),
            "step": np.array(step),
            "bias": self.bias,
            "calibration": np.array(self.calibration, np.float32),
        }

    def evidence(self, features: Features) -> F32:
        """[document, column]: the scores without their bias."""
        words, grams = features.weighted(self.idf)
        return score(words, self.table) + score(grams, self.table)

    def judge(self, features: Features) -> Verdicts:
        evidence, band = self.evidence(features), features.are_short().astype(np.intp)
        scores = evidence + self.bias
        probabilities = softmax(scores * self.calibration.sharpness[band, None])
        best = np.arange(len(scores)), scores.argmax(1)
        unlike = evidence[best] <= self.calibration.floor[band]
        if OTHER in self.categories:
            unlike &= best[1] != self.categories.index(OTHER)
        chosen = np.where(unlike, len(self.categories), best[1])
        confidence = np.where(unlike, 1 - probabilities[best], probabilities[best])
        return Verdicts(chosen, confidence, probabilities)

    def names(self, verdicts: Verdicts) -> list[str]:
        names = [*self.categories, OTHER]
        return [names[column] for column in verdicts.chosen.tolist()]


def softmax(scores: F32) -> F32:
    odds = np.exp(scores - scores.max(1, keepdims=True))
    probabilities: F32 = odds / odds.sum(1, keepdims=True)
    return probabilities


def checked_category(name: str) -> str:
    name = " ".join(name.split())
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise InvalidInput(f"a category's name is 1 to {MAX_NAME} printable characters")
    return name
