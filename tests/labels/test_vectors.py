import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from tests.labels.texts import batch_of
from wenliu.v1.document_pb2 import Document
from wenliu.vectors.fitting import Examples, fit
from wenliu.vectors.grams import gram_vectors
from wenliu.vectors.linear import score
from wenliu.vectors.sparse import Vectors, summed
from wenliu.vectors.subjects import segmented
from wenliu.vectors.tfidf import heaviest, spell, word_counts, word_vectors


def vectors_of(documents):
    terms = np.array([term for document in documents for term in document], np.uint32)
    bounds = np.cumsum([0, *map(len, documents)], dtype=np.int32)
    return Vectors(terms, np.ones(len(terms), np.float32), np.zeros(len(terms), np.int32), bounds)


@settings(deadline=None)
@given(st.lists(st.lists(st.integers(0, 20).map(lambda n: n * 512))))
def test_summing_agrees_with_a_counter(documents):
    vectors = summed(vectors_of(documents))
    for at, document in enumerate(documents):
        own = vectors.span(at)
        assert list(zip(vectors.terms[own], vectors.weights[own], strict=True)) == list(
            Counter(document).items()
        )


@settings(deadline=None)
@given(st.lists(st.lists(st.integers(0, 9))), st.integers(1, 4))
def test_the_heaviest_agree_with_sorting(documents, count):
    vectors = vectors_of(documents)
    found = heaviest(vectors._replace(weights=vectors.terms.astype(np.float32)), count)
    for at, document in enumerate(documents):
        assert found.terms[found.span(at)].tolist() == sorted(filter(None, document))[::-1][:count]


def test_words_are_weighted_by_their_place_and_spelled_as_stored():
    text = "opening " + "the " * 60 + "Middle, 42 " + "the " * 40 + "ＥＮＤ"
    batch = segmented([Document(), Document(title="臺灣", text=text)])
    counts = word_counts(batch)
    weights = dict(zip(spell(batch, counts.places), counts.weights.tolist(), strict=True))
    del weights["the"]
    twice = 1 + math.log(2)
    assert weights == pytest.approx(
        {"臺灣": 1 + math.log(4), "opening": twice, "Middle": 1, "ＥＮＤ": twice}
    )
    assert np.linalg.norm(word_vectors(batch).weights) == pytest.approx(1)


@pytest.mark.parametrize(
    ("plain", "trick"), [("代开发票", "代 开★發.票"), ("viagra", "V1@grа"), ("viagra", "vi.agra")]
)
def test_disguise_keeps_most_terms(plain, trick):
    vectors = gram_vectors(batch_of(plain, trick).folded, 100)
    assert np.isin(vectors.terms[vectors.span(0)], vectors.terms[vectors.span(1)]).mean() > 0.7


@pytest.mark.parametrize("classes", [1, 2, 5])
@pytest.mark.parametrize("logistic", [False, True])
def test_fitting_and_scoring_agree_with_liblinear(logistic, classes):
    chance = np.random.default_rng(0)
    vectors = summed(vectors_of(chance.integers(0, 64, (200, 6)).tolist()))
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
