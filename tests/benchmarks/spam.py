"""The spam filter beside bogofilter, fastText and scikit-learn.

python -m tests.benchmarks.spam DATA_FOLDER
"""

import base64
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.naive_bayes import MultinomialNB

from recipes.genres import split_set
from tests.benchmarks.labelling import (
    awkward_inputs,
    classifier_peers,
    cut,
    print_race,
    private_context,
    time_stage,
)
from wenliu.nlp.features.fitting import FOLDS, stratified_folds
from wenliu_services.spam.service import build
from wenliu_services.spam.training import corpus_terms, cross_validate, summary


def bogofilter(documents, is_spam):
    """Its score of each document, on the same folds."""
    mails = np.array(
        [
            b"From a Thu Jan  1 00:00:00 2004\nSubject: %s\nMIME-Version: 1.0\n"
            b"Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64\n\n%s\n"
            % (" ".join(d.title.split()).encode(), base64.encodebytes(d.text.encode()))
            for d in documents
        ],
        object,
    )

    def run(folder, flag, chosen):
        command = ["bogofilter", "-C", "-d", folder, "-M", flag]
        return subprocess.run(command, input=b"".join(mails[chosen]), stdout=subprocess.PIPE).stdout

    folds, scores = stratified_folds(is_spam), np.zeros(len(mails))
    for fold in range(FOLDS):
        with tempfile.TemporaryDirectory() as folder:
            run(folder, "-s", (folds != fold) & is_spam)
            run(folder, "-n", (folds != fold) & ~is_spam)
            scores[folds == fold] = list(map(float, run(folder, "-TT", folds == fold).split()))
    return scores


def main(data, context):
    for name in ("en_spam_spamassassin", "en_spam_sms"):
        documents = [document for part in split_set(data, name) for document in part]
        is_spam = np.array([document.category == "spam" for document in documents])
        ours, theirs = (
            summary(scores, is_spam)["caught_at_1_percent_flagged"]
            for scores in (
                cross_validate(corpus_terms(documents), is_spam),
                bogofilter(documents, is_spam),
            )
        )
        print(f"{name}: recall at 1% false positives {ours:.2%}; bogofilter {theirs:.2%}")

    stage = build(context).stage
    articles, mail = split_set(data, "zh_news_thucnews"), split_set(data, "en_spam_spamassassin")
    for name, taught, judged in (
        (
            "zh articles",
            articles.train[:2000] + split_set(data, "zh_spam_ccert").train,
            articles.dev,
        ),
        ("en mail", mail.train, mail.train + mail.dev),
    ):
        labels = [str(document.category == "spam") for document in taught]
        peers = classifier_peers(taught, labels, name.startswith("zh"), MultinomialNB())
        print_race(name, time_stage(stage, context.store, cut(judged)), peers, judged)
    for name, parts in awkward_inputs(articles.dev):
        print(
            f"{name}: {time_stage(stage, context.store, parts)[1]:,.1f} µs a document in the stage"
        )


if __name__ == "__main__":
    with private_context() as private:
        main(Path(sys.argv[1]), private)
