"""Groups without labels: a truncated SVD finds them roughly, and k-means by cosine refines them."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from wenliu.native.jit import F32, Records
from wenliu.nlp.features.tfidf import idf, words_of
from wenliu_services.insights.corpus import Corpus, highest

DIMENSIONS_A_TOPIC, MAX_DIMENSIONS = 2, 120
RESTARTS = 10  # of the rough grouping, which is cheap
MAX_REFINEMENTS = 10
# A word links documents if this share of them use it, and at least two.
MIN_SHARE = 0.001
NAME_WORDS = 8


class Group(NamedTuple):
    words: list[str]
    documents: Records  # the most typical first


def find_topics(corpus: Corpus, count: int) -> list[Group]:
    """The largest first. There are fewer if the documents are too few or too alike."""
    if not corpus.documents:
        return []
    matrix, words = _weighted_words(corpus)
    count = min(count, *matrix.shape)
    if not count:
        return []
    labels = _group_roughly(matrix, count) if count > 1 else np.zeros(matrix.shape[0], int)
    for _ in range(MAX_REFINEMENTS):
        centroids = _centroids(matrix, labels, count)
        cosines = matrix @ centroids.T
        earlier, labels = labels, cosines.argmax(axis=1)
        if (labels == earlier).all():
            break
    # A topic is named by the words that weigh more in it than in the others.
    others = (centroids.sum(axis=0) - centroids) / max(count - 1, 1)
    chosen = [words[highest(row, NAME_WORDS)] for row in centroids - others]
    named = np.unique(np.concatenate(chosen))
    spelled = dict(zip(named, corpus.compounds(named), strict=True))
    groups = []
    for topic in highest(np.bincount(labels), count):
        members = np.flatnonzero(labels == topic)
        names = list(dict.fromkeys(spelled[word] for word in chosen[topic]))
        groups.append(Group(names, members[np.argsort(-cosines[members, topic], kind="stable")]))
    return groups


def _weighted_words(corpus: Corpus) -> tuple[Any, Records]:
    """Unit TF-IDF rows, and the word of each column."""
    counts, size = words_of(corpus.segmented).counts, len(corpus.documents)
    used = corpus.words[counts.places]
    users = np.bincount(used, minlength=len(corpus.hashes)) * corpus.telling
    words = np.flatnonzero(users >= min(max(2, MIN_SHARE * size), users.max(initial=1)))
    # Rarity in these documents and in general both count: a few texts cannot tell the stop words.
    weights = np.sqrt(np.log((size + 1) / users[words]) * idf(corpus.hashes[words]))
    matrix: Any = sparse.csr_array((counts.weights, used, counts.bounds), (size, len(users)))
    matrix = matrix[:, words]
    matrix.data *= weights.astype(np.float32)[matrix.indices]
    return (normalize(matrix, copy=False) if len(words) else matrix), words


def _group_roughly(matrix: Any, count: int) -> Records:
    dimensions = min(DIMENSIONS_A_TOPIC * count, MAX_DIMENSIONS, *matrix.shape)
    left, strengths, _ = randomized_svd(matrix, dimensions, n_iter=3, random_state=0)
    points = normalize(left * strengths)
    count = min(count, len(np.unique(points.round(3), axis=0)))
    labels: Records = KMeans(count, n_init=RESTARTS, random_state=0).fit_predict(points)
    return labels


def _centroids(matrix: Any, labels: Records, count: int) -> F32:
    centroids: F32 = normalize((matrix.T @ np.eye(count, dtype=np.float32)[labels]).T)
    return centroids
