"""Gradient-boosted trees over the first hundred candidates of `--meaning`, against its fixed mix.

python -m tests.benchmarks.meaning_trees DATA_FOLDER

Each family of sets is ranked by LambdaMART trained on all the others. The table is nDCG@10.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.benchmarks.indexing import fresh_engine
from tests.benchmarks.meaning import CORPORA, DISCOUNTS, judged, load
from wenliu.engine.meaning.question import Question
from wenliu.engine.meaning.scoring import Scorer
from wenliu.engine.meaning.weighting import measure, weigh

CANDIDATES, QUERIES = 100, 400
FEATURES = "score", "words", "terms", "cosine", "coverage", "by_terms"


class Pool(NamedTuple):
    features: np.ndarray  # a row for each candidate; the first column is the fixed mix
    grades: np.ndarray
    ideal: float


def pool(snapshot, text, grades):
    question = Question(text, {})
    counts = np.frombuffer(bytearray(measure(snapshot, question)), np.int64)
    scorer, rows, ids = Scorer(question, weigh(question, counts)), [], []
    for reader in snapshot.readers:
        scored, segment = scorer.candidates(reader), reader.core.segment
        documents = scored["document"]
        lengths = segment.columns.lengths[documents] * scorer.mix.slope
        columns = np.column_stack([*(scored[name] for name in FEATURES), lengths])
        top = np.argsort(-columns[:, 0])[:CANDIDATES]
        rows.append(columns[top])
        ids += [segment.ids.row(number).tobytes().decode() for number in documents[top]]
    top = np.argsort(-np.concatenate(rows)[:, 0])[:CANDIDATES]
    own = np.concatenate(rows)[top]
    shares = own[:, :4] / own[:, :4].max(axis=0, initial=1e-9)
    asked = np.tile([len(question.words), question.is_chinese], (len(top), 1))
    ideal = sorted(grades.values())[::-1][:10]
    found = np.array([grades.get(ids[at], 0) for at in top])
    return Pool(np.hstack([own, shares, asked]), found, np.dot(ideal, DISCOUNTS[: len(ideal)]))


def all_pools(data):
    """For each set of queries and corpus. The queries are those that settings may be chosen on."""
    pools = {}
    for corpus, names in CORPORA.items():
        with fresh_engine() as engine:
            load(engine, data / corpus)
            engine.follower.refresh()
            snapshot = engine.follower.snapshot(range(engine.partitions))
            for name in names:
                has_train = (data / name / "qrels.train.tsv").exists()
                queries = judged(data / name, "train") if has_train else judged(data / name)[::2]
                pools[name, corpus] = [pool(snapshot, *query) for query in queries]
    return pools


def ndcg(pools, score):
    def one(own):
        top = own.grades[np.argsort(-score(own.features), kind="stable")[:10]]
        return np.dot(top, DISCOUNTS[: len(top)]) / own.ideal

    return np.mean([one(own) if len(own.grades) else 0 for own in pools])


def compare(pools):
    import lightgbm

    for family in dict.fromkeys(corpus[3:] for _, corpus in pools):
        others = [
            one
            for (_, corpus), own in pools.items()
            for one in own[:: -(-len(own) // QUERIES)]
            if corpus[3:] != family and one.grades.any()
        ]
        features, grades, _ = zip(*others, strict=True)
        training = lightgbm.Dataset(
            np.concatenate(features), np.concatenate(grades), group=[*map(len, grades)]
        )
        rising = [1, 1, 1, 1, 1, 0, 0, 1, 1, 1, 1, 0, 0]
        settings = {"objective": "lambdarank", "num_leaves": 8, "monotone_constraints": rising}
        trees = lightgbm.train(settings | {"num_threads": 1, "verbose": -1}, training, 60)
        for (name, corpus), own in pools.items():
            if corpus[3:] == family:
                mix, boosted = ndcg(own, lambda rows: rows[:, 0]), ndcg(own, trees.predict)
                print(f"{name} on {corpus}: mix {mix:.4f}, trees {boosted:.4f}", flush=True)


if __name__ == "__main__":
    compare(all_pools(Path(sys.argv[1])))
