"""Queries for each CPU second on 56,870 articles, in process, beside tantivy and bm25s.

python -m tests.benchmarks.search DATA_FOLDER
"""

import random
import sys
import time
from datetime import UTC
from itertools import islice, pairwise
from pathlib import Path

import bm25s
import rjieba
import tantivy

from tests.benchmarks.indexing import endless, fresh_engine, index, read_news
from wenliu.engine.query.collector import CANDIDATE, merge_top
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.rescore import rescore_window, window_suffices
from wenliu_services.search.requests import unpacked

QUERIES = 1000
ROUNDS = 3


def words_of(text):
    return [word for word in rjieba.cut(text.lower()) if word.isalnum()]


def sample_queries(news):
    """Titles, and of the words in titles: one, two, and two neighbours in quotes."""
    chance = random.Random(2)
    queries = {"title, any word": [], "one word": [], "two words": [], "phrase": []}
    while len(queries["phrase"]) < QUERIES:
        title = chance.choice(news)["title"]
        cut = rjieba.cut(title)
        words = [word for word in cut if len(word) > 1 and word.isalnum()]
        pairs = [a + b for a, b in pairwise(cut) if a in words and b in words]
        if pairs:
            own = (
                title,
                chance.choice(words),
                " ".join(chance.sample(words, 2)),
                chance.choice(pairs),
            )
            for texts, text in zip(queries.values(), own, strict=True):
                texts.append(text)
    return queries


def top_ten(snapshot, query, total):
    """The kernels that a server runs for a first page, without its messages and snippets."""
    if query.question:
        packed, _, _ = snapshot.rank(query, rescore_window(10), rescore=True, total=total)
        if window_suffices(best := unpacked(packed, CANDIDATE), 10):
            return merge_top(best, 10, True)
    return unpacked(snapshot.rank(query, 10, total=total)[0], CANDIDATE)


def wenliu_search(snapshot):
    def search(kind, text, total):
        query = Query(f'"{text}"' if kind == "phrase" else text, UTC, "any" in kind)
        return top_ten(snapshot, query, total)

    return search


def tantivy_search(corpus):
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("words", tokenizer_name="whitespace", index_option="position")
    schema = builder.build()
    engine = tantivy.Index(schema)
    writer = engine.writer(2_000_000_000, 1)
    for words in corpus:
        writer.add_document(tantivy.Document(words=" ".join(words)))
    writer.commit()
    writer.wait_merging_threads()
    engine.reload()
    searcher = engine.searcher()

    def search(kind, text, total):
        words = words_of(text)
        if len(words) == 1:
            query = tantivy.Query.term_query(schema, "words", words[0])
        elif kind == "phrase":
            query = tantivy.Query.phrase_query(schema, "words", words)
        else:
            occur = tantivy.Occur.Should if "any" in kind else tantivy.Occur.Must
            terms = [(occur, tantivy.Query.term_query(schema, "words", word)) for word in words]
            query = tantivy.Query.boolean_query(terms)
        return searcher.search(query, 10, count=total).hits

    return search


def bm25s_search(corpus):
    engine = bm25s.BM25(backend="numba")
    engine.index(corpus, show_progress=False)
    return lambda _, text, __: engine.retrieve(
        [words_of(text)], k=10, show_progress=False, n_threads=1
    )


def rates(searches, kind, texts, total):
    """The best of some rounds, in which the engines take turns."""
    best = dict.fromkeys(searches, 0.0)
    for _ in range(ROUNDS):
        for name, search in searches.items():
            start = time.process_time()
            for text in texts:
                search(kind, text, total)
            best[name] = max(best[name], len(texts) / (time.process_time() - start))
    return best


def share_of_exact_top(snapshot, titles):
    kept = 0
    for title in titles:
        query = Query(title, match_any=True)
        exact = unpacked(snapshot.rank(query, 10)[0], CANDIDATE)
        kept += len({*exact["identity"]} & {*top_ten(snapshot, query, True)["identity"]}) / len(
            exact
        )
    return kept / len(titles)


def compare(snapshot, peers, queries):
    for kind, texts in queries.items():
        for total in False, True:
            searches = {"Wenliu": wenliu_search(snapshot), **peers}
            # It has no AND, no phrases and no totals.
            if total or kind in ("two words", "phrase"):
                searches.pop("bm25s", None)
            best = rates(searches, kind, texts, total)
            figures = ", ".join(f"{name} {rate:,.0f}" for name, rate in best.items())
            ratio = best["Wenliu"] / best["tantivy"]
            print(f"{kind}{', with total' * total}: {figures}; {ratio:.2f} times tantivy")
    print(f"of the exact top 10: {share_of_exact_top(snapshot, queries['title, any word']):.1%}")


def main(data):
    news = read_news(data)
    with fresh_engine() as engine:
        index(engine, islice(endless(news), len(news)))
        engine.merge()
        engine.follower.refresh()
        snapshot = engine.follower.snapshot(range(engine.partitions))
    print(f"{len(news):,} articles in {len(snapshot.readers)} segments")
    corpus = [[*map(sys.intern, words_of(f"{row['title']} {row['text']}"))] for row in news]
    peers = {"tantivy": tantivy_search(corpus), "bm25s": bm25s_search(corpus)}
    compare(snapshot, peers, sample_queries(news))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
