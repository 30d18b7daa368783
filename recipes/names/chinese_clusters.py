"""Cluster the segmenter's words by their neighbours: k-means on a truncated SVD of PPMI."""

from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from recipes.names.english_clusters import spherical_kmeans
from recipes.names.listed import is_chinese
from recipes.names.texts import records
from wenliu import Segmenter
from wenliu.core.text.folding import fold_text

MIN_USES = 4
# A word is described by which of the commonest words stand at these distances from it.
NEIGHBOURS, DISTANCES = 3000, (-2, -1, 1, 2)
DIMENSIONS = 80
LINES_A_CALL = 2000


def chinese_clusters(data: Path, genres: dict[str, list[str]]) -> list[list[str]]:
    lines = [text for texts in genres.values() for text in texts]
    for name in (
        "zh_news_thucnews/train-1",
        "zh_news_thucnews/train-2",
        "zh_sentiment_reviews/train",
    ):
        lines += (f"{item.get('title', '')}¶{item['text'][:800]}" for item in records(data, name))
    numbers: dict[str, int] = {}
    parts = []
    for first in range(0, len(lines), LINES_A_CALL):
        (cut,) = Segmenter().cut_batch([fold_text("¶".join(lines[first : first + LINES_A_CALL]))])
        parts.append(np.array([numbers.setdefault(word, len(numbers)) for word in cut], np.int32))
    stream = np.concatenate(parts)
    uses = np.bincount(stream)
    order = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses >= MIN_USES)]
    ranks = np.full(len(uses), len(order), np.int32)  # all rare words share the last
    ranks[order] = np.arange(len(order))
    stream = ranks[stream]

    blocks = []
    for distance in DISTANCES:
        places = (stream, np.roll(stream, -distance).clip(max=NEIGHBOURS))
        blocks.append(sparse.csr_array((np.ones(len(stream), np.float32), places)))
    counts = sparse.hstack(blocks).tocoo()
    contexts = counts.sum(axis=0) ** 0.75  # smoothed, as in word2vec
    expected = counts.sum(axis=1)[counts.row] * (contexts / contexts.sum())[counts.col]
    counts.data = np.log(counts.data / expected).clip(min=0).astype(np.float32)
    counts.eliminate_zeros()
    left, sizes, _ = randomized_svd(counts.tocsr(), DIMENSIONS, n_iter=2, random_state=0)
    words = np.array(list(numbers), object)[order]
    kept = np.flatnonzero([is_chinese(word) for word in words])
    return spherical_kmeans(list(words[kept]), left[kept] * np.sqrt(sizes))
