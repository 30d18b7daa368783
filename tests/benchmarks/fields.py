"""What own fields cost in CPU time: in a search, in process, and in ingest, through `wenliu up`.

python -m tests.benchmarks.fields search DATA_FOLDER [DOCUMENTS]
python -m tests.benchmarks.fields ingest DATA_FOLDER [DOCUMENTS]
"""

import random
import sys
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

from tests.benchmarks.indexing import batches, endless, fresh_engine, read_jsonl, read_news
from tests.benchmarks.meters import running, settled_cpu
from tests.search.engine import segmented
from wenliu import Client, Segmenter
from wenliu.client.json_format import encode_json
from wenliu.runtime.stream.log import BATCH_BYTES
from wenliu.v1.search_pb2 import SearchRequest

OPTIONS = {
    "the word alone": {},
    "two filters, a facet and a sort": {
        "filter": "rating:>=8 price:20..60",
        "facets": ["publisher"],
        "sort_by": "-votes",
    },
    "the same with text values": {
        "filter": "in_stock:true tags:文学",
        "facets": ["authors"],
        "sort_by": "sku",
    },
    "a facet, a breakdown and statistics": {
        "facets": ["publisher"],
        "breakdown": "in_stock",
        "stats": ["price"],
    },
}


def ten_fields(books, count):
    """Two are lists, and three differ for nearly every document."""
    chance = random.Random(1)
    for number, book in enumerate(islice(cycle(books), count)):
        yield {name: book.get(name) for name in ("authors", "publisher", "year", "tags")} | {
            "rating": book.get("rating"),
            "price": round(book.get("price", 30) * chance.uniform(0.7, 1), 2),
            "votes": chance.randrange(book.get("votes", 1) + 1),
            "sku": f"BK-{chance.getrandbits(40):x}-{number}",
            "in_stock": chance.random() < 0.8,
            "listed": f"2024-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
        }


def short_texts(news, count):
    """A headline with about 60 characters of an article."""
    chance = random.Random(2)
    for number in range(count):
        text = chance.choice(news)["text"]
        start = chance.randrange(max(len(text) - 60, 1))
        yield {"id": f"s{number}", "title": chance.choice(news)["title"], "text": text[start:][:60]}


def search(news, books, count):
    documents = zip(short_texts(news, count), ten_fields(books, count), strict=True)
    documents = (text | {"metadata": encode_json(own)} for text, own in documents)
    words = Counter(w for row in news[:3000] for w in Segmenter().cut(row["title"]) if len(w) > 1)
    ranked = [word for word, _ in words.most_common(2000) if word.isalpha()]
    with fresh_engine() as engine:
        for batch in batches(documents, engine.partitions, BATCH_BYTES):
            engine.stage.handle(segmented(batch.writes, batch.partition))
        engine.merge()
        print(f"{engine.search(limit=0).total:,} documents; CPU µs a search")
        for band, some in {"common": ranked[:50], "others": ranked[50::10]}.items():
            spent, matches = Counter(), sum(engine.search(word).total for word in some)
            for run in range(4):
                for name, options in OPTIONS.items():
                    start = time.process_time()
                    for word in some:
                        engine.index.search(SearchRequest(query=word, **options))
                    spent[name] += (time.process_time() - start) * (run > 0)
            print(f"{band} words, with {matches // len(some):,} matches on average")
            for name, seconds in spent.items():
                ratio = seconds / spent["the word alone"]
                print(f"  {name:<38}{seconds / 3 / len(some) * 1e6:8,.0f}{ratio:6.2f}×")


def ingest(news, books, count):
    """Each round loads the same texts into two new collections, with and without the fields."""
    kinds = {"articles": [*islice(endless(news), count)], "short": [*short_texts(news, 4 * count)]}
    with running("embedded") as wenliu:
        for kind, texts in kinds.items():
            spent = Counter()
            for run, has_fields in enumerate([True, False, True, True, False]):
                pairs = zip(texts, ten_fields(books, len(texts)), strict=True)
                records = [text | own if has_fields else text for text, own in pairs]
                before = settled_cpu(wenliu)
                Client(wenliu.address, collection=f"{kind}{run}").ingest(records)
                used = settled_cpu(wenliu) - before
                spent[has_fields] += (used.total() - used["client"]) * (run > 0)
            without, own = (spent[flag] / 2 / len(texts) * 1e6 for flag in (False, True))
            print(f"{kind}: {without:.0f} µs, with fields {own:.0f}: {own / without - 1:+.0%}")


if __name__ == "__main__":
    what, data, *given = sys.argv[1:]
    measure, default = {"search": (search, 500_000), "ingest": (ingest, 5000)}[what]
    catalogue = read_jsonl(Path(data, "zh_catalogue_books/all.jsonl.xz"))
    measure(read_news(Path(data)), catalogue, int(given[0]) if given else default)
