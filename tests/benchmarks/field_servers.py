"""A word with two filters, a facet and a sort on own fields, through HTTP, beside OpenSearch.

python -m tests.benchmarks.field_servers DATA_FOLDER WENLIU_COMMAND OPENSEARCH_PREFIX [DOCUMENTS]
"""

import shutil
import sys
from collections import Counter
from pathlib import Path

from tests.benchmarks.fields import OPTIONS, short_texts, ten_fields
from tests.benchmarks.indexing import read_jsonl, read_news
from tests.benchmarks.search_servers import OpenSearch, Wenliu
from wenliu import Segmenter

TYPES = dict.fromkeys(["authors", "publisher", "tags", "sku"], "keyword")
TYPES |= {"year": "integer", "votes": "integer", "rating": "float", "price": "float"}
TYPES |= {"in_stock": "boolean", "listed": "date"}
WARMING_ROUNDS, ROUNDS = 12, 4


def with_fields(server, word):
    path, body = server.request("word", word)
    if isinstance(server, Wenliu):
        return path, body | OPTIONS["two filters, a facet and a sort"]
    ranges = [{"range": {"rating": {"gte": 8}}}, {"range": {"price": {"gte": 20, "lte": 60}}}]
    return path, body | {
        "query": {"bool": {"must": body["query"], "filter": ranges}},
        "aggs": {"publishers": {"terms": {"field": "publisher"}}},
        "sort": [{"votes": "desc"}],
    }


def measure(server, documents, bands):
    server.start()
    try:
        server.prepare(documents)
        if isinstance(server, OpenSearch):
            mapping = {name: {"type": kind} for name, kind in TYPES.items()}
            server.call("/articles/_mapping", {"properties": mapping}, "PUT")
        server.ingest(documents)
        server.settle()
        connection, spent = server.connect(), Counter()
        for round_ in range(WARMING_ROUNDS + ROUNDS):
            for band, words in bands.items():
                alone = [server.request("word", word) for word in words]
                filtered = [with_fields(server, word) for word in words]
                for kind, requests in ("alone", alone), ("with fields", filtered):
                    before = server.cpu()
                    for request in requests:
                        server.call(*request, over=connection)
                    if round_ >= WARMING_ROUNDS:
                        spent[f"{band}, {kind}"] += (server.cpu() - before) / len(words) / ROUNDS
        print(type(server).__name__, {name: round(1e6 * s) for name, s in spent.items()}, "CPU µs")
    finally:
        server.stop()
        shutil.rmtree(server.folder)


def main(data, wenliu, opensearch, count=500_000):
    news, books = read_news(Path(data)), read_jsonl(Path(data, "zh_catalogue_books/all.jsonl.xz"))
    pairs = zip(short_texts(news, int(count)), ten_fields(books, int(count)), strict=True)
    documents = [text | own for text, own in pairs]
    words = Counter(w for row in news[:3000] for w in Segmenter().cut(row["title"]) if len(w) > 1)
    ranked = [word for word, _ in words.most_common(2000) if word.isalpha()]
    for server in Wenliu(Path(wenliu)), OpenSearch(Path(opensearch)):
        measure(server, documents, {"common words": ranked[:50], "others": ranked[50::10]})


if __name__ == "__main__":
    main(*sys.argv[1:])
