"""nDCG@10 of questions on four retrieval sets, beside the best of bm25s and tantivy.

python -m tests.benchmarks.ranking DATA_FOLDER
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

import bm25s
import numpy as np
import Stemmer
import tantivy

from tests.benchmarks.indexing import fresh_engine, index, read_jsonl
from tests.benchmarks.search import words_of

SETS = [
    "zh_retrieval_capretrieval",
    "zh_retrieval_drcd",
    "zh_retrieval_cmrc2018",
    "en_retrieval_cranfield",
]
DISCOUNTS = 1 / np.log2(np.arange(2, 12))


def characters(text):
    return re.findall(r"[a-z0-9]+|\w", text.lower())


def bigrams(text):
    runs = map(characters, re.findall(r"\w+", text))
    return ["".join(run[at : at + 2]) for run in runs for at in range(max(len(run) - 1, 1))]


def stems(text):
    return bm25s.tokenize(
        text, stemmer=Stemmer.Stemmer("english"), return_ids=False, show_progress=False
    )[0]


def ndcg(rankings, grades):
    def gain(values):
        return np.dot(values[:10], DISCOUNTS[: len(values)])

    return np.mean(
        [
            gain([grades[id].get(hit, 0) for hit in hits]) / gain(sorted(grades[id].values())[::-1])
            for id, hits in rankings.items()
        ]
    )


def rank_by_bm25s(corpus, queries):
    engine = bm25s.BM25()
    engine.index(corpus, show_progress=False)
    places, scores = engine.retrieve(queries, k=10, show_progress=False)
    return [own[own_scores > 0] for own, own_scores in zip(places, scores, strict=True)]


def rank_by_tantivy(corpus, queries):
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("terms", tokenizer_name="whitespace")
    builder.add_integer_field("place", stored=True)
    schema = builder.build()
    engine = tantivy.Index(schema)
    writer = engine.writer(100_000_000, 1)
    for place, terms in enumerate(corpus):
        writer.add_document(tantivy.Document(terms=" ".join(terms), place=place))
    writer.commit()
    engine.reload()
    searcher = engine.searcher()
    for terms in queries:
        clauses = [
            (tantivy.Occur.Should, tantivy.Query.term_query(schema, "terms", t)) for t in terms
        ]
        hits = searcher.search(tantivy.Query.boolean_query(clauses), 10, count=False).hits
        yield [searcher.doc(address)["place"][0] for _, address in hits]


def measure(folder):
    documents, grades = read_jsonl(folder / "corpus.jsonl.xz"), defaultdict(dict)
    for query, document, grade in map(
        str.split, (folder / "qrels.dev.tsv").read_text().splitlines()
    ):
        if int(grade) > 0:
            grades[query][document] = int(grade)
    queries = {
        q["id"]: q["text"] for q in read_jsonl(folder / "queries.dev.jsonl.xz") if q["id"] in grades
    }

    with fresh_engine() as engine:
        index(engine, documents)
        ours = {
            scoring: ndcg(
                {
                    id: engine.ids(text, match="MATCH_ANY", limit=10, scoring=scoring)
                    for id, text in queries.items()
                },
                grades,
            )
            for scoring in ("SCORING_BM25", "SCORING_TFIDF")
        }
    peers = {}
    for cut in [stems] if folder.name.startswith("en") else [words_of, bigrams, characters]:
        corpus = [cut(f"{row.get('title', '')} {row['text']}") for row in documents]
        for peer in rank_by_bm25s, rank_by_tantivy:
            found = zip(queries, peer(corpus, [*map(cut, queries.values())]), strict=True)
            rankings = {id: [documents[place]["id"] for place in places] for id, places in found}
            peers[f"{peer.__name__.removeprefix('rank_by_')}, {cut.__name__}"] = ndcg(
                rankings, grades
            )
    best = max(peers, key=peers.get)
    print(
        f"{folder.name}: BM25 {ours['SCORING_BM25']:.4f}, TF-IDF {ours['SCORING_TFIDF']:.4f}; "
        f"best peer {peers[best]:.4f} ({best})"
    )


if __name__ == "__main__":
    for name in SETS:
        measure(Path(sys.argv[1]) / name)
