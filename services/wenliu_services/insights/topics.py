"""Topic clustering: k-means on a truncated SVD (LSA), refined by spherical k-means."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from wenliu.native.jit import F32, Records
from wenliu.nlp.features.tfidf import idf, words_of
from wenliu_services.insights.corpus import Corpus, highest

DIMENSIONS_PER_TOPIC, MAX_DIMENSIONS = 2, 120
RESTARTS = 10  # of k-means in the reduced space, which is cheap
MAX_REFINEMENTS = 10
# A word is a feature if this share of the documents, and at least two, contain it.
MIN_DF = 0.001
NAME_WORDS = 8


class Topic(NamedTuple):
    words: list[str]
    documents: Records  # the most typical first


def find_topics(corpus: Corpus, count: int) -> list[Topic]:
    """The largest first. There are fewer if the documents are too few or too alike."""
    if not corpus.documents:
        return []
    matrix, words = _tfidf_matrix(corpus.terms)
    count = min(count, *matrix.shape)
    if not count:
        return []
    labels = _lsa_kmeans(matrix, count) if count > 1 else np.zeros(matrix.shape[0], int)
    for _ in range(MAX_REFINEMENTS):
        centroids = _centroids(matrix, labels, count)
        cosines = matrix @ centroids.T
        earlier, labels = labels, cosines.argmax(axis=1)
        if (labels == earlier).all():
            break
    # A topic is named by the words that weigh more in it than in the others.
    others = (centroids.sum(axis=0) - centroids) / max(count - 1, 1)
    chosen = [words[highest(row, NAME_WORDS)] for row in centroids - others]
    topics = []
    for topic in highest(np.bincount(labels), count):
        members = np.flatnonzero(labels == topic)
        names = corpus.terms.spelled(chosen[topic])
        topics.append(Topic(names, members[np.argsort(-cosines[members, topic], kind="stable")]))
    return topics


def _tfidf_matrix(corpus: Corpus) -> tuple[Any, Records]:
    """Unit TF-IDF rows, and the word of each column."""
    counts, size = words_of(corpus.segmented).counts, len(corpus.documents)
    used = corpus.words[counts.places]
    doc_freq = np.bincount(used, minlength=len(corpus.hashes)) * corpus.telling
    words = np.flatnonzero(doc_freq >= min(max(2, MIN_DF * size), doc_freq.max(initial=1)))
    # The geometric mean of local and general IDF, since a few texts cannot identify stop words.
    weights = np.sqrt(np.log((size + 1) / doc_freq[words]) * idf(corpus.hashes[words]))
    matrix: Any = sparse.csr_array((counts.weights, used, counts.bounds), (size, len(doc_freq)))
    matrix = matrix[:, words]
    matrix.data *= weights.astype(np.float32)[matrix.indices]
    return (normalize(matrix, copy=False) if len(words) else matrix), words


def _lsa_kmeans(matrix: Any, count: int) -> Records:
    dimensions = min(DIMENSIONS_PER_TOPIC * count, MAX_DIMENSIONS, *matrix.shape)
    left, singular_values, _ = randomized_svd(matrix, dimensions, n_iter=3, random_state=0)
    points = normalize(left * singular_values)
    count = min(count, len(np.unique(points.round(3), axis=0)))
    labels: Records = KMeans(count, n_init=RESTARTS, random_state=0).fit_predict(points)
    return labels


def _centroids(matrix: Any, labels: Records, count: int) -> F32:
    centroids: F32 = normalize((matrix.T @ np.eye(count, dtype=np.float32)[labels]).T)
    return centroids
