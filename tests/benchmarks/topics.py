"""Topics beside k-means, and new words: python -m tests.benchmarks.topics DATA_FOLDER [SPLIT]"""

import random
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean

import numpy as np
import rjieba
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score

from recipes.genres import documents_of, read_set
from wenliu.core.batch import Batch
from wenliu.core.models.files import load_shipped
from wenliu.core.text.folding import fold_text
from wenliu.nlp.segmenter.phrases import stored_phrases
from wenliu.nlp.segmenter.segmenter import Segmenter
from wenliu_services.insights.corpus import Corpus
from wenliu_services.insights.new_words import propose_words
from wenliu_services.insights.topics import find_topics

HIDDEN, LEAST_USES = 1000, 10


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def topics(name, documents):
    known = [document.category for document in documents]
    count = len(set(known))
    find_topics(Corpus(documents[:50], Segmenter()), 3)
    groups, seconds = timed(lambda: find_topics(Corpus(documents, Segmenter()), count))
    found = np.zeros(len(documents))
    for number, group in enumerate(groups):
        found[group.documents] = number
    print(f"{name}: NMI {normalized_mutual_info_score(known, found):.3f} in {seconds:.1f} s")

    texts = [f"{document.title} {document.text}" for document in documents]
    if documents[0].text[:20].isascii() and documents[0].title.isascii():
        spaced, cutting = texts, 0
    else:
        spaced, cutting = timed(lambda: [" ".join(rjieba.cut(text)) for text in texts])
    matrix, weighing = timed(lambda: TfidfVectorizer().fit_transform(spaced))
    runs = [timed(lambda s=s: KMeans(count, random_state=s).fit_predict(matrix)) for s in range(3)]
    scores = [normalized_mutual_info_score(known, labels) for labels, _ in runs]
    fitting = mean(seconds for _, seconds in runs)
    whole = cutting + weighing + fitting
    print(f"  scikit-learn: NMI {mean(scores):.3f} (best of 3 seeds {max(scores):.3f})", end="")
    print(f" in {whole:.1f} s ({whole / seconds:.1f} times), {fitting:.1f} of them k-means")


def new_words(documents):
    """Words that rjieba finds often enough are hidden, and should be proposed again."""
    dictionary = set(stored_phrases(load_shipped("lexicon")))
    uses = Counter(w for d in documents for w in rjieba.cut(fold_text(f"{d.title} {d.text}")))
    usable = sorted(w for w in dictionary if len(w) > 1 and uses[w] >= LEAST_USES)
    hidden = set(random.Random(0).sample(usable, HIDDEN))
    list(propose_words(Batch.of(documents[:5]), bool))
    everything, seconds = timed(lambda: list(propose_words(Batch.of(documents), lambda _: False)))
    ranked = [fold_text(proposed.word) for proposed in everything]
    proposed = [word for word in ranked if word in hidden or word not in dictionary]
    print(f"new words: {len(hidden & set(proposed))} of {HIDDEN:,} hidden words are among", end="")
    print(f" {len(proposed):,} proposals, in {seconds:.1f} s")
    for top in (100, 1000, 5000):
        found, listed = len(hidden & set(proposed[:top])), len(dictionary & set(ranked[:top]))
        print(
            f"  the first {top:,}: {found} hidden; with no dictionary, {listed / top:.1%} are in it"
        )
    print(" ", *[word for word in ranked if word not in dictionary][:40])


if __name__ == "__main__":
    data, split = Path(sys.argv[1]), [*sys.argv, "dev"][2]
    articles = documents_of(read_set(data, "zh_news_thucnews", split))
    articles = random.Random(0).sample(articles, min(len(articles), 10_035))
    topics("THUCNews", articles)
    topics("500 of them", articles[:500])
    topics("BBC", documents_of(read_set(data, "en_news_bbc", "")))
    new_words(articles[:5000])
