"""nDCG@10 of `--meaning` beside `--any`, and how many documents each counts as matches.

python -m tests.benchmarks.meaning DATA_FOLDER [CORPUS...]

Settings were chosen on the train queries of QBQTC and SciFact, on all of Cranfield's, and on every
other query of the other sets. So the rest are also scored apart.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from tests.benchmarks.indexing import fresh_engine, read_jsonl

# Each corpus, with the sets whose queries are put to it.
CORPORA = {
    "zh_retrieval_capretrieval": ["zh_retrieval_capretrieval", "en_retrieval_capretrieval"],
    "en_retrieval_capretrieval": ["en_retrieval_capretrieval", "zh_retrieval_capretrieval"],
    "zh_retrieval_xquad": ["en_retrieval_xquad"],
    "en_retrieval_xquad": ["zh_retrieval_xquad"],
    **{
        name: [name]
        for name in (
            *(f"zh_retrieval_{name}" for name in ("drcd", "dureader", "qbqtc", "cmrc2018")),
            *(f"en_retrieval_{name}" for name in ("scifact", "cranfield")),
        )
    },
}
DISCOUNTS = 1 / np.log2(np.arange(2, 12))


def judged(folder, split="dev"):
    """Each query's text and grades, in the order of their ids."""
    grades = defaultdict(dict)
    for line in (folder / f"qrels.{split}.tsv").read_text().splitlines():
        query, document, grade = line.split()
        if int(grade) > 0:
            grades[query][document] = int(grade)
    texts = {row["id"]: row["text"] for row in read_jsonl(folder / f"queries.{split}.jsonl.xz")}
    return [(texts[id], grades[id]) for id in sorted(grades)]


def ndcg(ids, grades):
    found, ideal = [grades.get(id, 0) for id in ids[:10]], sorted(grades.values())[::-1][:10]
    return np.dot(found, DISCOUNTS[: len(found)]) / np.dot(ideal, DISCOUNTS[: len(ideal)])


def load(engine, folder):
    rows = read_jsonl(folder / "corpus.jsonl.xz")
    language = {"language": folder.name[:2]}
    engine.add(*({key: row.get(key) for key in ("id", "title", "text")} | language for row in rows))


def score(engine, queries, match):
    answers = [engine.search(text, match=match) for text, _ in queries]
    scores = [
        ndcg([hit.id for hit in answer.hits], grades)
        for answer, (_, grades) in zip(answers, queries, strict=True)
    ]
    total = np.median([answer.total for answer in answers])
    return f"{np.mean(scores):.4f} (the rest {np.mean(scores[1::2]):.4f}; median total {total:.0f})"


def main(data, corpora):
    for corpus in corpora:
        with fresh_engine() as engine:
            load(engine, data / corpus)
            for name in CORPORA[corpus]:
                queries = judged(data / name)
                print(f"{name} on {corpus}: {len(queries)} queries")
                for match in "MATCH_ANY", "MATCH_MEANING":
                    print(f"  {match}: {score(engine, queries, match)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or CORPORA)
