"""Stories beside agglomerative clustering: python -m tests.benchmarks.stories DATA_FOLDER"""

import random
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from statistics import mean

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances

from recipes.genres import documents_of, read_set
from tests.benchmarks.labelling import awkward_inputs, cpu_seconds, cut, private_context
from wenliu.core.batch import Batch
from wenliu.core.columns import ENTITIES, WORDS
from wenliu.nlp.features.tfidf import words_of
from wenliu.nlp.segmenter.segmenter import Segmenter
from wenliu.nlp.tagger.tagger import Tagger
from wenliu.storage.story_aliases import current_stories
from wenliu_services.stories.service import build
from wenliu_services.tagger.names import describe_documents


def pairwise_f1(known, found):
    def pairs(labels):
        return sum(n * (n - 1) for n in Counter(labels).values())

    return 2 * pairs(zip(known, found, strict=True)) / (pairs(known) + pairs(found))


def run(stage, store, parts):
    """The stories, and CPU microseconds a document. The classifier has made the vectors by then."""
    start, elsewhere, stories = cpu_seconds(store), 0.0, []
    for writes in parts:
        began = time.process_time()
        batch = Batch(writes)
        batch[WORDS] = Segmenter().words(batch.folded)
        batch[ENTITIES] = Tagger().entities(batch.folded, batch[WORDS])
        describe_documents(batch)
        words_of(batch)
        elsewhere += time.process_time() - began
        stage.handle(batch)
        if len(stories) % 5000 < len(writes):  # as often as its worker does at full speed
            stage.ledger.clean(threading.Event())
        stories += (document.story for document in batch.documents)
    return stories, 1e6 * (cpu_seconds(store) - start - elsewhere) / len(stories)


def quality(stage, store, documents):
    def score(ordered):
        store.flushall()
        stories = current_stories(store, run(stage, store, cut(ordered))[0])
        return pairwise_f1([document.category for document in ordered], stories)

    shuffled = [score(random.Random(seed).sample(documents, len(documents))) for seed in range(20)]
    print(f"WikiRef220 F1 {score(documents):.3f}; in 20 other orders {mean(shuffled):.3f}", end="")
    print(f" ({min(shuffled):.3f} to {max(shuffled):.3f})")
    known, texts = zip(*((d.category, d.text) for d in documents), strict=True)
    for stop_words in (None, "english"):
        distances = cosine_distances(TfidfVectorizer(stop_words=stop_words).fit_transform(texts))
        peer = AgglomerativeClustering(None, metric="precomputed", linkage="average")
        best = max(
            pairwise_f1(known, peer.set_params(distance_threshold=cut).fit_predict(distances))
            for cut in np.arange(0.5, 1, 0.005)
        )
        print(f"  scikit-learn at its best threshold, stop words {stop_words}: {best:.3f}")


def main(data):
    with private_context() as context:
        stage, store = build(context).stage, context.store
        quality(stage, store, documents_of(read_set(data, "en_stories_wikiref220", "all")))
        articles = documents_of(read_set(data, "zh_news_thucnews", ""))
        store.flushall()
        empty, parts, held = store.info("memory")["used_memory"], cut(articles), 0
        for fifth in np.array_split(np.arange(len(parts)), 5):
            _, cost = run(stage, store, [parts[at] for at in fifth])
            held += sum(len(parts[at]) for at in fifth)
            used = store.info("memory")["used_memory"] - empty
            print(f"to {held:,} articles: {cost:.1f} µs each; {used / 1e6:.1f} MB")
        for name, parts in awkward_inputs(articles[:10_000]):
            store.flushall()
            print(f"{name}: {run(stage, store, parts)[1]:,.1f} µs")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
