"""Build the shipped classifier, and print how it does on data that it has not seen."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from recipes.category_sets import category_sets
from recipes.genres import Genre, everyday, honest_genres, read_set, sample, sentences
from recipes.linear import Corpus, Learner, Part, calibration, corpus_of
from recipes.sentence_labels import teacher_labelled
from wenliu.core.models.files import save_shipped
from wenliu.native.jit import F32
from wenliu.nlp.features.fitting import Examples
from wenliu.nlp.features.linear import score
from wenliu.nlp.features.sparse import Vectors
from wenliu.v1.document_pb2 import Document
from wenliu_services.classifier.features import Features, corpus_features
from wenliu_services.classifier.model import FLOOR, OTHER, Classifier
from wenliu_services.classifier.training import inverse_document_frequencies
from wenliu_services.classifier.word_vectors import TermVectors, refined, ridge, term_vectors

ROWS = 1 << 19
# The weight of each document of a set. English has few documents, and recent ones are few.
WEIGHTS = {
    "zh_news_thucnews": 1.2,
    "zh_headlines_thucnews": 0.15,
    "zh_headlines_toutiao": 0.25,
    "zh_headlines_nlpcc2017": 0.3,
    "zh_stream_weibo_hot": 1.0,
    "zh_stream_xinwenlianbo": 1.5,
    "zh_sentiment_finnews": 0.2,
    "zh_sentiment_finfe": 0.1,
    "en_news_bbc": 1.0,
    "en_news_ag": 0.25,
    "en_news_masakha": 3.0,
    "en_headlines_huffpost": 0.25,
    "en_sentiment_sentfin": 0.15,
    "graph_wikispeedia": 1.0,
    "en encyclopedia sentences": 0.2,
    "written": 1.5,
    "listed words": 0.6,
    "THUOCL": 0.2,
}
# Of a set's weight, for its titles alone, and for some of its sentences and passages.
TITLE_SHARE, SENTENCE_SHARE = 0.15, 0.1
MOST_SENTENCES, PASSAGE = 6000, slice(100, 500)
TEACHER_WEIGHT = 0.3
# Text with no subject, or with one that no category covers.
NO_SUBJECT = {"zh addresses": 0.2, "zh microblog": 0.15, "en text messages": 0.15, "en mail": 0.03}
MOST_OF_A_GENRE, EVERYDAY_WEIGHT, SMALL_TALK_WEIGHT = 1000, 1.5, 0.1
# THUCNews filed texts by its publisher's channels, and some now have a better category.
BETTER_CATEGORIES = {"tech": "science", "politics": "military", "stocks": "finance"}
MOVING_MARGIN = 0.4
# A text that gives its best category less evidence than this is `other`: long texts, short texts.
FLOORS = 0.1, 0.25
OTHER_BONUS = 0.1  # since text with no subject is rarer among the examples than in use
# The sets that are left out together.
LEFT_OUT = (
    ("zh_headlines_toutiao", "en_news_masakha"),
    ("zh_stream_weibo_hot", "zh_stream_xinwenlianbo", "en_headlines_huffpost"),
)


def training_parts(data: Path, sets: dict[str, Genre], genres: dict[str, Genre]) -> list[Part]:
    parts = []
    for name, weight in WEIGHTS.items():
        parts.append(Part(name, train := sets[name].train, weight))
        articles = [document for document in train if document.title and document.text]
        if name != "graph_wikispeedia":
            titles = [Document(title=d.title, category=d.category) for d in articles]
            some = sample(sentences(sample(articles, MOST_SENTENCES // 3)), MOST_SENTENCES)
            some += [Document(text=d.text[PASSAGE], category=d.category) for d in articles[::5]]
            parts.append(Part(name, titles, weight * TITLE_SHARE))
            parts.append(Part(name, [d for d in some if d.text], weight * SENTENCE_SHARE))

    def add(documents: list[Document], label: str, weight: float) -> None:
        named = [Document(title=d.title, text=d.text, category=label) for d in documents]
        parts.append(Part(label, named, weight))

    for name, weight in NO_SUBJECT.items():
        add(sample(genres[name].train, MOST_OF_A_GENRE), OTHER, weight)
    small_talk = sample(read_set(data, "parallel_tatoeba", "train"), MOST_OF_A_GENRE)
    add(
        [Document(text=r[side]) for r in small_talk for side in ("zh", "en")],
        OTHER,
        SMALL_TALK_WEIGHT,
    )
    for genre, label in (("note", OTHER), ("manual", OTHER), ("recipe", "food")):
        add([*everyday()[genre], *sentences(everyday()[genre])], label, EVERYDAY_WEIGHT)
    return [*parts, Part("teacher", teacher_labelled(data), TEACHER_WEIGHT)]


def with_better_categories(
    corpus: Corpus, vectors: Vectors, known: TermVectors, means: F32
) -> Corpus:
    """Relabels old texts that a model of the other sets gives clearly to a better category.

    Whole articles keep their publisher's label.
    """
    old = np.char.endswith(corpus.parts, "thucnews")
    others = Examples(vectors, corpus.signs, corpus.costs * ~old)
    table, bias = refined(others, *ridge(others, known, means))
    scores, signs = score(vectors, table) + bias, corpus.signs.copy()
    whole = corpus.costs == np.float32(WEIGHTS["zh_news_thucnews"])
    for pair in BETTER_CATEGORIES.items():
        was, now = map(corpus.categories.index, pair)
        margins = np.where(old & (signs[:, was] > 0), scores[:, now] - scores[:, was], -np.inf)
        signs[(margins > 0) & ~whole, now] = 0
        moved = (margins > MOVING_MARGIN) & (scores.argmax(1) == now) & ~whole
        signs[moved, was], signs[moved, now] = 0, 1
    return corpus._replace(signs=signs)


def learner(corpus: Corpus, vectors: Vectors, known: TermVectors, means: F32) -> Learner:
    def learn(costs: F32) -> tuple[F32, F32]:
        examples = Examples(vectors, corpus.signs, costs)
        return refined(examples, *ridge(examples, known, means))

    return learn


def figures(classifier: Classifier, documents: list[Document]) -> str:
    verdicts = classifier.judge(corpus_features(documents))
    answers = list(zip(classifier.names(verdicts), documents, strict=True))
    shares: dict[str, Any] = {
        "right": [answer == d.category.partition("|")[0] for answer, d in answers],
        "or an alternative": [answer in d.category.split("|") for answer, d in answers],
        "other": [answer == OTHER for answer, _ in answers],
        "mean score": verdicts.confidence,
    }
    return ", ".join(f"{name} {np.mean(share):.1%}" for name, share in shares.items())


def main(data: Path) -> None:
    sets, genres = category_sets(data), honest_genres(data)
    corpus = corpus_of(training_parts(data, sets, genres), Features.of)
    idf = inverse_document_frequencies(corpus.features, ROWS)
    vectors = corpus.features.weighted(idf).concatenated()
    texts = [d for name, genre in sets.items() if name[:2] != "zh" for d in genre.train]
    known = term_vectors(texts, Features.of, ROWS)
    means = score(vectors, known.table(known.vectors))
    corpus = with_better_categories(corpus, vectors, known, means)
    learn = learner(corpus, vectors, known, means)
    settings = calibration(corpus, vectors, learn, corpus.costs >= 0.25)
    settings[FLOOR] = FLOORS

    def trained(costs: F32) -> Classifier:
        table, bias = learn(costs)
        bias[corpus.categories.index(OTHER)] += OTHER_BONUS
        return Classifier.of(corpus.categories, idf, table, bias, settings)

    save_shipped("classifier", (classifier := trained(corpus.costs)).arrays())
    for name, (_, dev) in sets.items():
        if dev:
            print(f"{name:26}", figures(classifier, dev))
    for names in LEFT_OUT:
        unaware = trained(corpus.costs * ~np.isin(corpus.parts, names))
        for name in names:
            print(f"{name:26}", figures(unaware, sets[name].dev), "if left out of training")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
