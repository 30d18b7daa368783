"""What search by meaning costs: for each article that is indexed, and for a question.

python -m tests.benchmarks.meaning_speed DATA_FOLDER [COPIES]

The large index is the 56,870 articles' segments, copied nine times in memory.
"""

import sys
import time
from copy import copy, deepcopy
from itertools import islice
from pathlib import Path

import numpy as np

from tests.benchmarks.indexing import batches, endless, fresh_engine, read_jsonl, read_news
from tests.search.engine import segmented
from wenliu.core.columns import WORDS
from wenliu.engine.index.terms import word_sizes
from wenliu.engine.index.tokens import tokenize
from wenliu.engine.index.vectors import document_vectors
from wenliu.engine.query.segment_reader import SegmentReader
from wenliu.engine.query.snapshot import Snapshot
from wenliu.nlp.segmenter.decoding import as_matrix
from wenliu.runtime.stream.log import BATCH_BYTES
from wenliu.v1.search_pb2 import SearchRequest

QUESTIONS = 100
SETS = "zh_retrieval_qbqtc", "zh_retrieval_xquad", "en_retrieval_capretrieval", "en_retrieval_xquad"


def index_news(engine, news):
    spent = 0
    documents = (row | {"language": "zh"} for row in islice(endless(news), len(news)))
    for own in batches(documents, engine.partitions, BATCH_BYTES):
        batch = segmented(own.writes, own.partition)
        tokens, words = tokenize(batch.folded), (as_matrix(batch[WORDS]), batch[WORDS].bounds)
        sizes = word_sizes(tokens.starts, tokens.bounds, batch.folded.bounds, *words)
        if not spent:
            document_vectors(tokens, sizes)
        start = time.thread_time()
        vectors = document_vectors(tokens, sizes)
        spent += time.thread_time() - start
        engine.stage.handle(batch)
    size = len(vectors.items) / len(batch.writes)
    print(f"a vector takes {1e6 * spent / len(news):.1f} µs and {size:.0f} bytes")
    engine.merge()


def enlarge(engine, copies):
    engine.follower.refresh()
    readers = []
    for reader in engine.follower.snapshot(range(engine.partitions)).readers * copies:
        core = copy(reader.core)
        core.segment, core.derived = deepcopy((core.segment, core.derived))
        readers.append(SegmentReader(core, reader.live_docs))
    snapshot = Snapshot(readers)
    engine.follower.snapshot = lambda *_: snapshot
    print(f"{sum(reader.num_docs for reader in readers):,} articles in {len(readers)} segments")


def time_questions(engine, data):
    kinds = {
        name: [{"query": row["text"]} for row in read_jsonl(data / name / "queries.dev.jsonl.xz")]
        for name in SETS
    }
    kinds["like"] = [{"like": f"n{number * 500}"} for number in range(QUESTIONS)]
    for name, requests in kinds.items():
        for match in "MATCH_ANY", "MATCH_MEANING":
            took = []
            for fields in requests[:QUESTIONS]:
                start = time.thread_time()
                engine.index.search(SearchRequest(match=match, **fields))
                took.append(1000 * (time.thread_time() - start))
            median, high = np.percentile(took, [50, 95])
            print(f"{name}, {match}: median {median:.1f} ms, 95th {high:.1f} ms", flush=True)


if __name__ == "__main__":
    with fresh_engine() as engine:
        index_news(engine, read_news(Path(sys.argv[1])))
        enlarge(engine, int(sys.argv[2]) if len(sys.argv) > 2 else 9)
        time_questions(engine, Path(sys.argv[1]))
