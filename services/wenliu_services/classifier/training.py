"""A classifier from labelled documents: the method is chosen, and calibrated, on held-out ones."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenliu.errors import InvalidInput
from wenliu.native.jit import F32, Bools, Records
from wenliu.nlp.features.fitting import FOLDS, Examples, stratified_folds
from wenliu.nlp.features.linear import score
from wenliu.nlp.features.sparse import Vectors
from wenliu.nlp.features.tfidf import IDF_STEPS
from wenliu.v1.document_pb2 import Document
from wenliu_services.classifier.features import Features, corpus_features
from wenliu_services.classifier.methods import METHODS, Method
from wenliu_services.classifier.model import FLOOR, OTHER, ROWS, SHARPNESS, WIDEST, Classifier
from wenliu_services.classifier.word_vectors import with_word_vectors

VECTORS = "vectors"  # the method that needs the documents as well as their terms
MAX_CATEGORIES = 200  # each takes half a megabyte of every replica's memory
ENOUGH_HELD_OUT = 2000  # no further fold is tried once so many documents have been held out
# Each title is also an example on its own, of this weight, so that a headline alone can be judged.
HEADLINE_WEIGHT = 0.3
# In each round, self-training takes this share of each category's most confident predictions as
# pseudo-labels.
PSEUDO_LABEL_SHARES = (0.3, 0.5, 0.7, 0.9)
PSEUDO_LABEL_WEIGHT = 0.5
# Evidence below the floor gives `other`. The floor is FLOOR_SHARE of this quantile of the evidence
# for correct predictions.
FLOOR_QUANTILE, FLOOR_SHARE = 0.01, 0.6
MIN_CALIBRATION = 20


class Training(NamedTuple):
    classifier: Classifier
    method: str
    accuracies: dict[str, float]  # of each method, on the held-out documents
    truths: list[str]  # of those documents
    answers: list[str]  # of the chosen method


class _Corpus(NamedTuple):
    """Labelled documents, then their headlines, then unlabelled documents."""

    vectors: Vectors
    short: Bools
    labels: Records  # -1 if unlabelled
    folds: Records  # -1 if unlabelled
    costs: F32
    rows: int  # of the model


class _OutOfFold(NamedTuple):
    """A method's out-of-fold scores for each example: without the bias, and with it."""

    evidence: F32
    scores: F32


def train_classifier(
    documents: Sequence[Document],
    labels: Sequence[str],
    methods: Sequence[str] = (*METHODS, VECTORS),
    unlabelled: Sequence[Document] = (),
) -> Training:
    categories = _categories(labels)
    columns = np.searchsorted(categories, labels)
    corpus, idf = _prepare(documents, columns, unlabelled)
    folds = next(
        (n for n in range(1, FOLDS) if n * len(documents) >= FOLDS * ENOUGH_HELD_OUT), FOLDS
    )
    held_out = (corpus.folds >= 0) & (corpus.folds < folds)
    evaluated = np.flatnonzero(held_out[: len(documents)])

    def accuracy(name: str) -> float:
        return float(np.mean(results[name].scores[evaluated].argmax(1) == columns[evaluated]))

    texts = [*documents, *unlabelled]
    learners = {
        name: METHODS.get(name) or with_word_vectors(texts, corpus.vectors, corpus.rows)
        for name in methods
    }
    results = {name: _cross_validate(learner, corpus, folds) for name, learner in learners.items()}
    if unlabelled:
        # First, so that it wins a tie: it has seen more words than the labelled documents hold.
        name = f"{(plain := max(results, key=accuracy))} + self-training"
        learners[name] = _self_training(learners[plain], corpus.labels < 0)
        results = {name: _cross_validate(learners[name], corpus, folds), **results}
    best = max(results, key=accuracy)

    table, bias = learners[best](_examples(corpus, corpus.costs), corpus.rows)
    calibration = _calibrate(results[best], corpus, held_out, np.array(categories) != OTHER)
    return Training(
        Classifier.of(categories, idf, table, bias, calibration),
        best,
        {name: accuracy(name) for name in results},
        [labels[at] for at in evaluated.tolist()],
        [categories[column] for column in results[best].scores[evaluated].argmax(1)],
    )


def _categories(labels: Sequence[str]) -> list[str]:
    counts = Counter(labels)
    if not 2 <= len(counts) <= MAX_CATEGORIES:
        raise InvalidInput(f"training needs 2 to {MAX_CATEGORIES} categories; found {len(counts)}")
    return sorted(counts)


def _prepare(
    documents: Sequence[Document], columns: Records, unlabelled: Sequence[Document]
) -> tuple[_Corpus, F32]:
    titled = [at for at, document in enumerate(documents) if document.title and document.text]
    headlines = [Document(title=documents[at].title) for at in titled]
    features = corpus_features([*documents, *headlines, *unlabelled])
    rows = _rows_for(features, columns.max() + 1)
    idf = inverse_document_frequencies(features, rows)
    folds = stratified_folds(columns)
    costs, unknown = np.ones(len(documents)), np.full(len(unlabelled), -1)
    corpus = _Corpus(
        features.weighted(idf).concatenated(),
        features.are_short(),
        np.concatenate([columns, columns[titled], unknown]),
        np.concatenate([folds, folds[titled], unknown]),
        np.concatenate([costs, HEADLINE_WEIGHT * costs[titled], 0 * unknown], dtype=np.float32),
        rows,
    )
    return corpus, idf


def _rows_for(features: Features, categories: int) -> int:
    """Twice the rows for a large vocabulary, whose terms would collide, unless rows are long."""
    used = np.count_nonzero(np.bincount(features.words.terms & (ROWS - 1)))
    return 2 * ROWS if used > ROWS // 4 and categories < WIDEST else ROWS


def inverse_document_frequencies(features: Features, rows: int) -> F32:
    """Of each row, rounded as a model stores them."""
    frequencies = sum(np.bincount(kind.terms & (rows - 1), minlength=rows) for kind in features)
    total = len(features.words.bounds)
    idf = 1 + np.log(total / np.minimum(1 + frequencies, total))
    rounded: F32 = (np.rint(idf * IDF_STEPS).clip(max=255) / IDF_STEPS).astype(np.float32)
    return rounded


def signs_of(labels: Records, classes: int) -> F32:
    return np.where(labels[:, None] == np.arange(classes), 1, -1).astype(np.float32)


def _examples(corpus: _Corpus, costs: F32) -> Examples:
    return Examples(corpus.vectors, signs_of(corpus.labels, corpus.labels.max() + 1), costs)


def _cross_validate(method: Method, corpus: _Corpus, folds: int) -> _OutOfFold:
    shape = len(corpus.labels), corpus.labels.max() + 1
    result = _OutOfFold(np.zeros(shape, np.float32), np.zeros(shape, np.float32))
    for fold in range(folds):
        held_out = corpus.folds == fold
        table, bias = method(_examples(corpus, corpus.costs * ~held_out), corpus.rows)
        result.evidence[held_out] = score(corpus.vectors, table)[held_out]
        result.scores[held_out] = result.evidence[held_out] + bias
    return result


def _self_training(method: Method, unlabelled: Bools) -> Method:
    def learn(examples: Examples, rows: int) -> tuple[F32, F32]:
        table, bias = method(examples, rows)
        for share in PSEUDO_LABEL_SHARES:
            scores = score(examples.vectors, table) + bias
            # Centre the scores, or the largest category would gain more examples in each round.
            scores -= scores[unlabelled].mean(0)
            predictions, margins = scores.argmax(1), np.diff(np.sort(scores)[:, -2:])[:, 0]
            costs = examples.costs.copy()
            for column in range(len(bias)):
                predicted = np.flatnonzero(unlabelled & (predictions == column))
                confident = predicted[
                    np.argsort(-margins[predicted])[: round(share * len(predicted))]
                ]
                costs[confident] = PSEUDO_LABEL_WEIGHT
            signs = np.where(unlabelled[:, None], signs_of(predictions, len(bias)), examples.signs)
            table, bias = method(Examples(examples.vectors, signs, costs), rows)
        return table, bias

    return learn


def _calibrate(result: _OutOfFold, corpus: _Corpus, held_out: Bools, topical: Bools) -> F32:
    calibration = np.zeros((2, 2), np.float32)
    for band in (0, 1):
        chosen = held_out & (corpus.short == band)
        if chosen.sum() < MIN_CALIBRATION:
            chosen = held_out
        scores, labels = result.scores[chosen], corpus.labels[chosen]
        calibration[SHARPNESS, band] = fit_inverse_temperature(scores, labels)
        right = (scores.argmax(1) == labels) & topical[labels]
        own = result.evidence[chosen][right, labels[right]]
        if len(own):
            calibration[FLOOR, band] = max(0, FLOOR_SHARE * np.quantile(own, FLOOR_QUANTILE))
    return calibration


def fit_inverse_temperature(scores: F32, labels: Records) -> float:
    """Fit the inverse temperature, for temperature scaling.

    Labels are smoothed by one example, so that perfect accuracy does not give probability 1.
    """
    truth = (signs_of(labels, scores.shape[1]) > 0) * len(labels) + 1 / scores.shape[1]

    def loss(sharpness: float) -> float:
        odds = np.exp((scores - scores.max(1, keepdims=True)) * sharpness)
        return float(-(truth * np.log(odds / odds.sum(1, keepdims=True) + 1e-30)).sum())

    return float(min(np.geomspace(0.05, 500, 160), key=loss))
