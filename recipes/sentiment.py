"""Build the shipped sentiment model and its lexicon, and score it on data that it has not seen."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from recipes.genres import Genre, everyday, honest_genres, sample, written
from recipes.linear import Corpus, Learner, Part, calibration, corpus_of, relabelled
from recipes.sentiment_cues import lexicon_arrays, listed_cues
from recipes.sentiment_sets import figures, sentiment_sets
from wenliu.core.models.files import save_shipped
from wenliu.native.jit import F32, Bools
from wenliu.nlp.features.fitting import Examples
from wenliu.nlp.features.linear import score
from wenliu.nlp.features.sparse import Vectors
from wenliu.nlp.features.tfidf import IDF_STEPS
from wenliu.v1.document_pb2 import Document
from wenliu_services.classifier.features import corpus_features
from wenliu_services.classifier.model import MAX_ROWS, Classifier
from wenliu_services.classifier.sentiment.cues import CUES, NONE
from wenliu_services.classifier.sentiment.features import sentiment_features
from wenliu_services.classifier.sentiment.model import NEUTRAL, sentiment_arrays
from wenliu_services.classifier.training import inverse_document_frequencies
from wenliu_services.classifier.word_vectors import TermVectors, refined, ridge, term_vectors

# These sets have two classes, and the one that is not negative holds routine news too.
OPEN_LABELS = {
    "zh_sentiment_finnews": {"positive": "positive|neutral"},
    "zh_sentiment_finnsp": {"neutral": "neutral|positive"},
}
SET_WEIGHT, WRITTEN_WEIGHT, PHRASE_WEIGHT, ROUTINE_WEIGHT = 0.7, 1.5, 0.15, 0.3
NEWS_WEIGHTS = {"headlines": 1.0, "articles": 0.5, "sentences": 0.7}
# In the first stage, which decides most for unfamiliar text, general news counts so much more.
NEWS_EMPHASIS = 6.0
# The first stage is added again at this weight, since the second leans on rare terms.
FIRST_STAGE_SHARE = 0.2
SVM_COST = 0.5
CUE_IDF = 1.5
CUE_LENGTH = 8.0  # of a cue's one-hot vector. The longer it is, the less its weight is penalised
PHRASE_LABELS = {
    "harm": "negative",
    "trouble": "negative",
    "complaint": "negative",
    "gain": "positive",
    "praise": "positive",
    "routine": "neutral",
}
ROUTINE_GENRES = {"zh addresses": 300, "zh captions": 400, "en abstracts": 300}
LEFT_OUT = (
    "zh_sentiment_weibo zh_sentiment_weibo_covid",
    "zh_sentiment_finnews",
    "en_sentiment_tweets",
    "en_sentiment_sentfin",
    "en_sentiment_newsmtsc",
)


def training_parts(sets: dict[str, Genre], genres: dict[str, Genre]) -> list[Part]:
    parts = []
    for name, (train, _) in sets.items():
        weight = NEWS_WEIGHTS.get(name.split()[-1], SET_WEIGHT)
        parts.append(Part(name, relabelled(train, OPEN_LABELS.get(name, {})), weight))
    cues = [(phrase, kind) for phrase, kind in listed_cues() if kind in PHRASE_LABELS]
    phrases = [Document(text=phrase, category=PHRASE_LABELS[kind]) for phrase, kind in cues]
    routine = [d for name, most in ROUTINE_GENRES.items() for d in sample(genres[name].train, most)]
    routine += [d for genre in ("manual", "note", "recipe") for d in everyday()[genre]]
    # With no words that it knows, a text is neutral.
    routine += [Document(text=text) for text in ("", "...", "2024") for _ in range(20)]
    return [
        *parts,
        Part("written", written("sentiment.tsv"), WRITTEN_WEIGHT),
        Part("phrases", phrases, PHRASE_WEIGHT),
        Part("routine", relabelled(routine, {"": NEUTRAL}), ROUTINE_WEIGHT),
    ]


def balanced(corpus: Corpus) -> Corpus:
    """Within each part, a class counts by the square root of its size."""
    costs, labels = corpus.costs.copy(), corpus.signs.argmax(1)
    for part in (corpus.parts == name for name in np.unique(corpus.parts)):
        counts = np.bincount(labels[part])
        costs[part] *= np.sqrt(counts[counts > 0].mean() / counts[labels[part]])
    return corpus._replace(costs=costs)


def term_scales(corpus: Corpus, costs: F32) -> F32:
    """IDF times the spread of a term's naive Bayes log ratios, as in NBSVM."""
    terms, _, _, bounds = corpus.features.words
    weights, sizes = (corpus.signs.T > 0) * costs / costs[costs > 0].mean(), np.diff(bounds)
    counts = np.array(
        [np.bincount(terms & (MAX_ROWS - 1), np.repeat(own, sizes), MAX_ROWS) for own in weights]
    )
    logs = np.log(1 + counts * counts.sum(1).mean() / counts.sum(1, keepdims=True))
    scales = inverse_document_frequencies(corpus.features, MAX_ROWS) * (np.ptp(logs, 0) + 0.5) / 2
    scales[:CUES], scales[NONE] = CUE_IDF, 1
    rounded: F32 = (np.rint(scales * IDF_STEPS).clip(1, 255) / IDF_STEPS).astype(np.float32)
    return rounded


def with_cues(known: TermVectors) -> TermVectors:
    """Each cue is a dimension of its own."""
    vectors = np.pad(known.vectors, ((CUES, 0), (CUES, 0)))
    vectors[:CUES, :CUES] = CUE_LENGTH * np.eye(CUES)
    return known._replace(rows=np.concatenate([np.arange(CUES), known.rows]), vectors=vectors)


def is_news(corpus: Corpus) -> Bools:
    return np.isin(np.char.rpartition(corpus.parts, " ")[:, 2], [*NEWS_WEIGHTS, "written"])


def two_stages(corpus: Corpus, vectors: Vectors, known: TermVectors) -> Learner:
    """Ridge regression on cues and word vectors, and then an SVM on the terms."""
    means = score(vectors, known.table(known.vectors))
    emphasis = np.where(is_news(corpus), NEWS_EMPHASIS, 1).astype(np.float32)

    def learn(costs: F32) -> tuple[F32, F32]:
        first, bias = ridge(Examples(vectors, corpus.signs, costs * emphasis), known, means)
        table, _ = refined(Examples(vectors, corpus.signs, costs * SVM_COST), first, bias)
        return table + FIRST_STAGE_SHARE * first, (1 + FIRST_STAGE_SHARE) * bias

    return learn


def build(corpus: Corpus, known: TermVectors, temperatures: F32 | None = None) -> Classifier:
    scales = term_scales(corpus, corpus.costs)
    vectors = corpus.features.weighted(scales).concatenated()
    learn = two_stages(corpus, vectors, known)
    if temperatures is None:
        temperatures = calibration(corpus, vectors, learn, is_news(corpus))
    return Classifier.of(corpus.categories, scales, *learn(corpus.costs), temperatures)


def chances(model: Classifier) -> Callable[[list[Document]], F32]:
    return lambda texts: model.judge(corpus_features(texts, sentiment_features)).probabilities


def main(data: Path) -> None:
    save_shipped("sentiment_cues", lexicon_arrays(data))
    sets, genres = sentiment_sets(data), honest_genres(data)
    parts = training_parts(sets, genres)
    corpus = balanced(corpus_of(parts, sentiment_features))
    texts = [d for name, genre in (sets | genres).items() if name[:2] == "en" for d in genre.train]
    known = with_cues(term_vectors(texts, sentiment_features, MAX_ROWS))
    model = build(corpus, known)
    save_shipped("sentiment", sentiment_arrays(model))
    for name, (_, dev) in sets.items():
        print(f"{name:26}", figures(dev, chances(model)(dev)))
    for names in map(str.split, LEFT_OUT):
        costs = corpus.costs * ~np.isin(corpus.parts, names)
        unaware, dev = (
            build(corpus._replace(costs=costs), known, model.calibration),
            sets[names[0]].dev,
        )
        print(f"{names[0]:26}", figures(dev, chances(unaware)(dev)), "if left out of training")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
