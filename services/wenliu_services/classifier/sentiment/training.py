"""Adapts the shipped sentiment model to a user's labelled documents."""

from collections.abc import Sequence

import numpy as np

from wenliu.core.models.files import load_shipped
from wenliu.native.jit import F32
from wenliu.nlp.features.fitting import FOLDS, Examples, fit, stratified_folds
from wenliu.nlp.features.linear import score
from wenliu.v1.document_pb2 import Document
from wenliu_services.classifier.features import corpus_features
from wenliu_services.classifier.model import Classifier
from wenliu_services.classifier.sentiment.features import sentiment_features
from wenliu_services.classifier.sentiment.model import SENTIMENTS, load_sentiment
from wenliu_services.classifier.training import Training, signs_of

# LIBLINEAR's C. A few corrections must each be learnt, and a large set must not be overfitted.
FEW_COST, MANY_COST, FEW = 2.0, 0.5, 200


def train_sentiment(documents: Sequence[Document], labels: Sequence[str]) -> Training:
    """An SVM learns what to add to the shipped weights, so a few examples are enough."""
    shipped = load_sentiment(load_shipped("sentiment"))
    idf, base = shipped.idf(), shipped.table()
    vectors = corpus_features(documents, sentiment_features).weighted(idf).concatenated()
    columns, before = np.searchsorted(SENTIMENTS, labels), score(vectors, base) + shipped.bias
    signs, cost = signs_of(columns, len(SENTIMENTS)), FEW_COST if len(labels) < FEW else MANY_COST

    def update(costs: F32) -> F32:
        return fit(Examples(vectors, signs, costs), len(base), logistic=False, base_scores=before)[
            0
        ]

    costs, folds = np.full(len(labels), cost, np.float32), stratified_folds(columns)
    after = before.copy()
    for held_out in (folds == fold for fold in range(FOLDS)):
        after[held_out] += score(vectors, update(costs * ~held_out))[held_out]
    table, results = base + update(costs), {"shipped": before, "adapted": after}
    return Training(
        Classifier.of(shipped.categories, idf, table, shipped.bias, shipped.calibration),
        "adapted",
        {name: float(np.mean(scores.argmax(1) == columns)) for name, scores in results.items()},
        list(labels),
        [SENTIMENTS[column] for column in after.argmax(1)],
    )


def summary(labels: Sequence[str], scores: F32) -> dict[str, float]:
    """The figures of scores as [document, sentiment]. Macro F1 is over the labels present."""
    truths, answers = np.searchsorted(SENTIMENTS, labels), scores.argmax(1)
    confusion = np.bincount(3 * truths + answers, minlength=9).reshape(3, 3)
    right, true, said = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    shares = {
        "accuracy": right.sum() / len(labels),
        "macro_f1": np.mean(2 * right[true > 0] / (true + said)[true > 0]),
    }
    if true[0] or true[2]:
        shares["right_sign"] = np.mean(
            ((scores[:, 2] > scores[:, 0]) == (truths == 2))[truths != 1]
        )
    if true[0]:
        shares["negative_recall"] = right[0] / true[0]
        shares["negative_precision"] = right[0] / max(said[0], 1)
    return {name: float(share) for name, share in shares.items()}
