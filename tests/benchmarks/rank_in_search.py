"""Whether rank helps to find an article by its title, on Wikispeedia.

python -m tests.benchmarks.rank_in_search DATA_FOLDER
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.pagerank import read_links
from tests.support.servers import Up
from tests.support.waiting import eventually
from wenliu.core.files import read_lines
from wenliu.v1 import pagerank_pb2 as pb


def reciprocal_ranks(client, articles):
    def place(article):
        hits = client.search(article["title"], match="MATCH_ANY", limit=10, unfold=True).hits
        return next((1 / at for at, hit in enumerate(hits, 1) if hit.id == article["id"]), 0)

    return np.array([place(article) for article in articles])


def await_ranks(client, links):
    def ranked_links():
        top = client.call(pb.ListTopPagesRequest(limit=10_000), pb.ListTopPagesResponse)
        return sum(page.outbound_links for page in top.pages)

    eventually(lambda: ranked_links() == links)
    # Search follows the ranks within a second or two.
    time.sleep(3)


def main(folder, scratch):
    articles = [json.loads(line) for _, line in read_lines(folder / "articles.jsonl.xz")]
    links = read_links(folder / "edges.tsv.xz")
    total = sum(len(set(targets) - {name}) for name, targets in links.items())
    results = []
    for name, without in (("without rank", "pagerank"), ("with rank", "")):
        with Up(scratch / name, without=without) as up:
            up.client.ingest(one | {"links": links.get(one["id"], [])} for one in articles)
            if not without:
                await_ranks(up.client, total)
            results.append((name, reciprocal_ranks(up.client, articles)))
    for name, scores in results:
        print(f"{name}: MRR@10 {scores.mean():.4f}, first for {(scores == 1).mean():.2%}")
    gains = results[1][1] - results[0][1]
    print(f"{(gains > 0).sum()} titles rise and {(gains < 0).sum()} fall, of {len(articles):,}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]) / "graph_wikispeedia", Path(temporary))
