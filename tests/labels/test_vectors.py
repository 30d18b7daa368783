import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from tests.labels.texts import METRO, PILLS, batch_of
from wenliu.nlp.features.fitting import Examples, fit
from wenliu.nlp.features.grams import gram_vectors
from wenliu.nlp.features.linear import score
from wenliu.nlp.features.sparse import Vectors, counting_slots, log_counts
from wenliu.nlp.features.tfidf import spell, words_of
from wenliu.runtime.request_documents import segmented
from wenliu.v1.document_pb2 import Document
from wenliu_services.classifier.features import Features
from wenliu_services.classifier.model import ROWS, Classifier


def vectors_of(documents):
    terms = np.array([term for document in documents for term in document], np.uint32)
    bounds = np.cumsum([0, *map(len, documents)], dtype=np.int32)
    return Vectors(terms, np.ones(len(terms), np.float32), np.zeros(len(terms), np.int32), bounds)


@settings(deadline=None)
@given(st.lists(st.lists(st.integers(0, 20).map(lambda n: n << 12))))
@example([[7] * 300])
def test_counting_agrees_with_a_counter(documents):
    size = sum(map(len, documents))
    terms, weights, places, _ = vectors_of([[0] * size])
    slots, first = counting_slots(size), 0
    for document in documents:
        end = first + len(document)
        terms[first:end], weights[first:end], places[first:end] = document, 1, range(len(document))
        own = slice(first, first := log_counts(terms, weights, places, first, end, slots))
        counts = Counter(document)
        assert terms[own].tolist() == list(counts)
        assert places[own].tolist() == list(map(document.index, counts))
        assert weights[own] == pytest.approx([1 + math.log(n) for n in counts.values()])


@pytest.mark.parametrize("classes", [2, 15, 16, 40])
def test_a_classifier_scores_as_its_table_did_in_training(classes):
    chance = np.random.default_rng(0)
    table = chance.uniform(-1, 1, (ROWS, classes)).astype(np.float32)
    idf = chance.integers(1, 10, ROWS).astype(np.float32)
    names, bias = list(map(str, range(classes))), np.zeros(classes)
    features = Features.of(batch_of(METRO, "", PILLS))
    found = Classifier.of(names, idf, table, bias, np.ones((2, 2))).evidence(features)
    expected = sum(score(kind, table) for kind in features.weighted(idf))
    assert found == pytest.approx(expected, abs=0.005)


def test_words_are_weighted_by_their_place_and_spelled_as_stored():
    text = "opening " + "the " * 60 + "Middle, 42 " + "the " * 40 + "ＥＮＤ"
    batch = segmented([Document(), Document(title="臺灣", text=text)])
    counts = words_of(batch).counts
    weights = dict(zip(spell(batch, counts.places), counts.weights.tolist(), strict=True))
    del weights["the"]
    twice = 1 + math.log(2)
    assert weights == pytest.approx(
        {"臺灣": 1 + math.log(4), "opening": twice, "Middle": 1, "ＥＮＤ": twice}
    )


@pytest.mark.parametrize(
    ("plain", "trick"), [("代开发票", "代 开★發.票"), ("viagra", "V1@grа"), ("viagra", "vi.agra")]
)
def test_disguise_keeps_most_terms(plain, trick):
    vectors = gram_vectors(batch_of(plain, trick).folded, (100, 0), (100, 0))
    assert np.isin(vectors.terms[vectors.span(0)], vectors.terms[vectors.span(1)]).mean() > 0.7


@pytest.mark.parametrize("classes", [1, 2, 5])
@pytest.mark.parametrize("logistic", [False, True])
def test_fitting_and_scoring_agree_with_liblinear(logistic, classes):
    chance = np.random.default_rng(0)
    vectors = vectors_of([chance.choice(64, 6, replace=False) for _ in range(200)])
    signs = chance.choice(np.float32([-1, 1]), (200, classes))
    table, bias = fit(
        Examples(vectors, signs, np.ones(200, np.float32)), 64, logistic=logistic, passes=300
    )
    matrix = csr_matrix(
        (vectors.weights, vectors.terms.astype(np.int32), vectors.bounds), copy=True
    )
    options = {"intercept_scaling": 0.5**0.5, "tol": 1e-6}
    peer = LogisticRegression(solver="liblinear", **options) if logistic else LinearSVC(**options)
    expected = peer.fit(matrix, signs[:, -1]).decision_function(matrix)
    assert (score(vectors, table) + bias)[:, -1] == pytest.approx(expected, abs=0.01)
