"""The classifier beside fastText and scikit-learn.

python -m tests.benchmarks.categories DATA_FOLDER
"""

import sys
import time
from pathlib import Path

import numpy as np
from sklearn.svm import LinearSVC

from recipes.genres import sample, split_set
from tests.benchmarks.labelling import (
    awkward_inputs,
    classifier_peers,
    cut,
    print_race,
    private_context,
    time_stage,
)
from wenliu import Segmenter
from wenliu.core.batch import Batch
from wenliu.v1.document_pb2 import Document
from wenliu_services.classifier.features import Features, corpus_features
from wenliu_services.classifier.methods import METHODS
from wenliu_services.classifier.model import Classifier
from wenliu_services.classifier.service import build
from wenliu_services.classifier.training import train_classifier


def labels_of(documents):
    return [document.category for document in documents]


def score(classifier, documents):
    verdicts = classifier.judge(corpus_features(documents))
    right = np.array(classifier.names(verdicts)) == labels_of(documents)
    tenths = (verdicts.confidence * 10).astype(int).clip(max=9)
    error = np.abs(np.bincount(tenths, right - verdicts.confidence)).sum() / len(right)
    return f"{right.mean():.2%} (calibration error {error:.1%})"


def time_verdicts(classifier, parts):
    """Categories alone. The stage also finds keywords, which need the segmenter's words."""
    start = time.process_time()
    for writes in parts:
        classifier.names(classifier.judge(Features.of(Batch(writes))))
    return 1e6 * (time.process_time() - start) / sum(map(len, parts))


def main(data, context):
    stage, segmenter = build(context).stage, Segmenter()
    sets = {name: split_set(data, name) for name in ("zh_news_thucnews", "en_news_bbc")}
    for name, (train, dev) in sets.items():
        training = train_classifier(train, labels_of(train), tuple(METHODS))
        classifier = Classifier.load(training.classifier.arrays())
        titles = [Document(title=d.title, category=d.category) for d in dev]
        print(f"{name}: {score(classifier, dev)}; titles alone {score(classifier, titles)}")
        print("  held out:", *(f"{m} {share:.1%}" for m, share in training.accuracies.items()))

        # The peers are only timed, so a sample teaches them enough.
        taught, judged = sample(train, 3000), (dev + train)[:10_000]
        peers = classifier_peers(taught, labels_of(taught), name.startswith("zh"), LinearSVC())
        parts = cut(judged)
        alone = time_stage(stage, context.store, parts, segmenter)[1]
        print_race(name, (time_verdicts(classifier, parts), alone), peers, judged)

    for name in ("zh_headlines_toutiao", "en_headlines_huffpost"):
        train, dev = split_set(data, name)
        training = train_classifier(train, labels_of(train))
        print(f"{name}, {training.method}:", score(training.classifier, dev))

    train, dev = sets["en_news_bbc"]
    few = sample(train, 40)
    for rest in ([], [document for document in train if document not in few]):
        training = train_classifier(few, labels_of(few), unlabelled=rest)
        print(
            f"40 labels and {len(rest)} unlabelled, {training.method}:",
            score(training.classifier, dev),
        )
    for name, parts in awkward_inputs(sets["zh_news_thucnews"].dev):
        alone = time_stage(stage, context.store, parts, segmenter)[1]
        print(f"{name}: {alone:,.1f} µs a document in the stage")


if __name__ == "__main__":
    with private_context() as private:
        main(Path(sys.argv[1]), private)
