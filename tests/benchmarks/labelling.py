"""What the benchmarks of duplicates, spam and categories share."""

import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.redis_servers import RedisServer
from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS
from wenliu.runtime.host import open_context
from wenliu.runtime.settings import Settings
from wenliu.runtime.stream.embedded import Embedded
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document

BATCH_BYTES = 256 << 10


@contextmanager
def private_context():
    with tempfile.TemporaryDirectory() as folder:
        redis = RedisServer(Path(folder))
        try:
            yield open_context(Settings(redis_url=redis.url), Embedded)[0]
        finally:
            redis.kill()


def cut(documents, most=4096):
    """Writes with rising versions, in lists of the stream's size."""
    parts, size = [[]], 0
    for version, document in enumerate(documents, 1):
        if size >= BATCH_BYTES or len(parts[-1]) == most:
            parts.append([])
            size = 0
        parts[-1].append(Write(document=document, version=version))
        size += document.ByteSize()
    return parts


def cpu_seconds(store):
    """Of this process and Redis."""
    used = store.info("cpu")
    return time.process_time() + used["used_cpu_sys"] + used["used_cpu_user"]


def time_stage(stage, store, parts, segmenter=None):
    """CPU microseconds a document: from text to verdict, and in the stage alone."""
    start, before_stage = cpu_seconds(store), 0.0
    for writes in parts:
        began = time.process_time()
        batch = Batch(writes)
        folded = batch.folded
        if segmenter:
            batch[WORDS] = segmenter.words(folded)
        before_stage += time.process_time() - began
        stage.handle(batch)
    spent, count = cpu_seconds(store) - start, sum(map(len, parts))
    return 1e6 * spent / count, 1e6 * (spent - before_stage) / count


def time_peer(judge, documents):
    texts = [f"{document.title} {document.text}" for document in documents]
    start = time.process_time()
    judge(texts)
    return 1e6 * (time.process_time() - start) / len(texts)


def awkward_inputs(articles):
    """Name and batches of the inputs that nothing was tuned to."""
    prose = "".join(document.text for document in articles)[:1_300_000]
    bare = "".join(filter(str.isalpha, prose))
    copies = [Document(id=f"copy{n}", text=prose[:1000]) for n in range(10_000)]
    yield "one article a batch", cut(articles[:500], most=1)
    yield "headlines", cut([Document(id=d.id, title=d.title) for d in articles])
    yield "10,000 copies of one text", cut(copies)
    yield "a 4 MB document", cut([Document(id="large", text=prose)])
    yield "the same with no punctuation", cut([Document(id="bare", text=bare)])


def classifier_peers(documents, labels, chinese, estimator):
    """fastText and scikit-learn, trained, each as a function from texts to verdicts."""
    import fasttext
    import rjieba
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline

    def spaced(texts):
        return [
            " ".join(rjieba.cut(t) if chinese else [t.lower()]).replace("\n", " ") for t in texts
        ]

    texts = spaced(f"{document.title} {document.text}" for document in documents)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"__label__{a} {b}\n" for a, b in zip(labels, texts, strict=True))
        file.flush()
        fast = fasttext.train_supervised(file.name, dim=16, minCount=2, thread=12, verbose=0)
    words = TfidfVectorizer(sublinear_tf=True, **({"analyzer": str.split} if chinese else {}))
    pipeline = make_pipeline(words, estimator).fit(texts, labels)
    return {
        "fastText": lambda texts: fast.predict(spaced(texts)),
        "scikit-learn": lambda texts: pipeline.predict(spaced(texts)),
    }


def print_race(name, ours, peers, documents):
    whole, alone = ours
    line = f"{name}: {whole:.1f} µs from text to verdict, {alone:.1f} in the stage"
    for peer, judge in peers.items():
        theirs = time_peer(judge, documents)
        line += f"; {peer} {theirs:.0f} ({theirs / whole:.1f} times)"
    print(line)
