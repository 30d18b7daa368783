"""The baseline: the fastest pipeline we could assemble from libraries, in one process.

rjieba (words and tags), rensa (MinHash LSH), two fastText models (category, spam) and tantivy
(positions, stored text, a commit every 1,000 documents). It has no queue, server, link graph,
script folding or substring search, so it does less work than Wenliu must.

    python -m tests.benchmarks.stack DATA_FOLDER [ARTICLES.jsonl.xz]

Prints one JSON line. Times are CPU seconds of the whole process; training is not counted.
"""

import itertools
import json
import lzma
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from operator import add
from pathlib import Path

import fasttext
import rensa
import rjieba
import tantivy

BATCH = 1000
QUERIES = 2000
ENTITY_TAGS = frozenset({"nr", "ns", "nt"})

cpu: Counter[str] = Counter()


@contextmanager
def timed(step: str) -> Iterator[None]:
    start = time.process_time()
    yield
    cpu[step] += time.process_time() - start


def lines(path: Path) -> Iterator[str]:
    opener = lzma.open if path.suffix == ".xz" else open
    with opener(path, "rt", encoding="utf-8", newline="\n") as file:
        yield from file


def spaced(text: str) -> str:
    return " ".join(" ".join(rjieba.cut(text)).split())


def train(folder: Path, name: str, docs: list[dict[str, str]]) -> fasttext.FastText._FastText:
    path = folder / name
    rows = (f"__label__{doc['label']} {spaced(doc['text'])}\n" for doc in docs)
    path.write_text("".join(rows), encoding="utf-8")
    return fasttext.train_supervised(str(path), dim=16, epoch=3, minCount=2, thread=12, verbose=0)


def open_index(folder: Path) -> tantivy.Index:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("words", tokenizer_name="whitespace", index_option="position")
    schema.add_text_field("labels", tokenizer_name="whitespace", index_option="basic")
    schema.add_bytes_field("source", stored=True, indexed=False)
    return tantivy.Index(schema.build(), path=str(folder))


def main(data: Path, path: Path, folder: Path) -> dict[str, object]:
    train_lines = itertools.islice(lines(data / "zh_news_thucnews/train-1.jsonl.xz"), 3000)
    news = [json.loads(line) for line in train_lines]
    ads = [json.loads(line) for line in lines(data / "zh_spam_ccert/train.jsonl.xz")]
    category = train(folder, "category.txt", news)
    spam = train(folder, "spam.txt", ads + [doc | {"label": "ham"} for doc in news])

    source = list(lines(path))
    index = open_index(folder)
    writer = index.writer(500_000_000, 1)
    lsh = rensa.RMinHashLSH(threshold=0.8, num_perm=128, num_bands=16)
    titles = []
    for start in range(0, len(source), BATCH):
        batch = source[start : start + BATCH]
        with timed("read"):
            docs = [json.loads(line) for line in batch]
            titles += [doc["title"] for doc in docs]
        with timed("segment_tag"):
            words, entities = [], []
            for doc in docs:
                pairs = rjieba.tag(f"{doc['title']} {doc['text']}".replace("\n", " "))
                words.append([word for word, _ in pairs])
                entities.append({word for word, tag in pairs if tag in ENTITY_TAGS})
            texts = [" ".join(row) for row in words]
        with timed("dedup"):
            groups = []
            for number, row in enumerate(words, start):
                sketch = rensa.RMinHash(num_perm=128, seed=1)
                sketch.update(list(map(add, row, row[1:])))
                groups.append(min(lsh.query(sketch), default=number))
                lsh.insert(number, sketch)
        with timed("classify_spam"):
            verdicts = zip(category.predict(texts)[0], spam.predict(texts)[0], strict=True)
        with timed("index"):
            for line, text, names, group, (topic, junk) in zip(
                batch, texts, entities, groups, verdicts, strict=True
            ):
                entry = tantivy.Document()
                entry.add_text("words", text)
                entry.add_text("labels", " ".join([*topic, *junk, f"g{group}", *names]))
                entry.add_bytes("source", line.encode())
                writer.add_document(entry)
            writer.commit()
    with timed("index"):
        writer.wait_merging_threads()
    ingest = dict(cpu)

    index.reload()
    searcher, schema = index.searcher(), index.schema
    with timed("query"):
        for title in titles[:QUERIES]:
            terms = [tantivy.Query.term_query(schema, "words", w) for w in spaced(title).split()]
            query = tantivy.Query.boolean_query([(tantivy.Occur.Should, term) for term in terms])
            searcher.search(query, 10, count=False)
    return {
        "docs": len(source),
        "docs_per_cpu_s": round(len(source) / sum(ingest.values())),
        "us_per_doc": {step: round(1e6 * s / len(source)) for step, s in ingest.items()},
        "title_queries_per_cpu_s": round(len(titles[:QUERIES]) / cpu["query"]),
    }


if __name__ == "__main__":
    data, *given = map(Path, sys.argv[1:])
    articles = given[0] if given else data / "zh_news_thucnews/dev.jsonl.xz"
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(main(data, articles, Path(scratch))))
