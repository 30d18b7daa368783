"""The shipped sentiment model's speed, and the scores of a linear SVM to compare with its card.

python -m tests.benchmarks.sentiment DATA_FOLDER
"""

import sys
import time
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from recipes.genres import sample, split_set
from recipes.sentiment import LEFT_OUT
from recipes.sentiment_sets import PHRASEBANK, figures, sentiment_sets
from wenliu.core.batch import Batch
from wenliu.core.models.files import load_shipped
from wenliu.runtime.request_documents import in_batches
from wenliu_services.classifier.sentiment.features import sentiment_features
from wenliu_services.classifier.sentiment.model import load_sentiment


def article_batches(data, name):
    return [Batch.of(part) for part in in_batches(sample(split_set(data, name).dev, 1000))]


def microseconds(judge, batches):
    """CPU time for all the batches: the median of five runs."""
    times = []
    for _ in range(5):
        start = time.process_time()
        for batch in batches:
            judge(batch)
        times.append(time.process_time() - start)
    return 1e6 * np.median(times)


def score_svm(sets, language):
    """Trained on all sets of a language, and without each that the recipe leaves out."""
    own = {name: genre for name, genre in sets.items() if name.startswith(language)}
    vectorizer = TfidfVectorizer(
        analyzer="char" if language == "zh" else "word",
        ngram_range=(1, 2),
        sublinear_tf=True,
        preprocessor=lambda document: f"{document.title} {document.text[:500]}".lower(),
    )
    documents = [document for genre in own.values() for document in genre.train]
    sources = np.repeat(list(own), [len(genre.train) for genre in own.values()])
    vectors, labels = vectorizer.fit_transform(documents), np.array([d.category for d in documents])
    trials = [(names, names[:1]) for names in map(str.split, LEFT_OUT) if names[0] in own]
    trials.append(([], [name for name in own if " " in name or name == PHRASEBANK]))
    for left_out, scored in trials:
        kept = ~np.isin(sources, left_out)
        svm = LinearSVC(C=0.5, tol=0.01).fit(vectors[kept], labels[kept])
        for name in scored:
            scores = svm.decision_function(vectorizer.transform(own[name].dev))
            print(f"{name:26}", figures(own[name].dev, scores), "if left out" * bool(left_out))


def main(data):
    model = load_sentiment(load_shipped("sentiment"))
    for name in ("zh_news_thucnews", "en_news_bbc"):
        batches = article_batches(data, name)
        cost = microseconds(lambda b: model.names(model.judge(sentiment_features(b))), batches)
        print(f"{name}: {cost / sum(len(b.documents) for b in batches):.1f} µs an article")
    sets = sentiment_sets(data)
    for language in ("zh", "en"):
        score_svm(sets, language)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
