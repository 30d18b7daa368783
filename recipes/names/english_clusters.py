"""Cluster English words by spaCy's vectors, and write `labels/english_clusters.txt.xz`.

    python -m recipes.names.english_clusters

It needs spaCy with en_core_web_lg, and nothing of Wenliu's.
"""

import lzma
import re
from typing import Any

import numpy as np

from recipes.names.texts import LABELS

WORDS = 110_000
CLUSTERS = 500  # for each language
SAMPLE, ROUNDS = 40_000, 12


def unit(vectors: Any) -> Any:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)


def spherical_kmeans(words: list[str], vectors: Any) -> list[list[str]]:
    """The words of each cluster. The centroids are fitted to the first words, the commonest."""
    points = unit(unit(vectors) - unit(vectors[:SAMPLE]).mean(axis=0))
    sample = points[:SAMPLE]
    centroids = np.random.default_rng(0).choice(sample, CLUSTERS, replace=False)
    for _ in range(ROUNDS):
        nearest = (sample @ centroids.T).argmax(axis=1)
        sums = np.array([sample[nearest == cluster].sum(axis=0) for cluster in range(CLUSTERS)])
        centroids = unit(sums + 1e-3 * centroids)
    labels, spelled = (points @ centroids.T).argmax(axis=1), np.array(words, object)
    return [sorted(spelled[labels == cluster]) for cluster in range(CLUSTERS)]


def main() -> None:
    import spacy  # type: ignore[import-not-found]

    vocab = spacy.load("en_core_web_lg").vocab
    rows: dict[str, int] = {}
    # Keys come commonest first, so a word gets the vector of its usual spelling.
    for key, row in vocab.vectors.key2row.items():
        if len(rows) < WORDS and re.fullmatch("[A-Za-z]{2,14}", word := vocab.strings[key]):
            rows.setdefault(word.lower(), row)
    clusters = spherical_kmeans(list(rows), vocab.vectors.data[list(rows.values())])
    with lzma.open(LABELS / "english_clusters.txt.xz", "wt", encoding="utf-8") as file:
        file.writelines(" ".join(words) + "\n" for words in clusters)


if __name__ == "__main__":
    main()
