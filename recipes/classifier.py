"""Build the shipped classifier, and print how it does on data that it has not seen."""

import random
import sys
from pathlib import Path

import numpy as np

from recipes.genres import Genre, everyday, honest_genres, read_text, sample, sentences
from wenliu.core.models.files import save_shipped
from wenliu.v1.document_pb2 import Document
from wenliu_services.classifier.features import corpus_features
from wenliu_services.classifier.model import FLOOR, OTHER, Classifier
from wenliu_services.classifier.training import train_classifier

# The weight of each document of a set. English has little news and much else, and AG's four classes
# cut across ours: it files films under World.
NEWS = {"zh news": 1.0, "zh headlines": 0.5, "en BBC news": 4.0, "en AG news": 0.15}
MARKETS_WEIGHT = 0.1
NOT_NEWS = {
    "zh encyclopedia": 1.0,
    "zh Traditional encyclopedia": 1.0,
    "zh captions": 0.5,
    "zh microblog": 1.0,
    "zh addresses": 0.5,
    "en encyclopedia": 0.03,
    "en abstracts": 0.1,
    "en web text": 0.05,
    "en mail": 0.02,
    "en text messages": 0.3,
}
LEAST_SENTENCE_WEIGHT = 0.15
EVERYDAY_WEIGHT = 3.0
FLOOR_SHARE = 0.6  # with examples of `other`, less is left for the floor to catch
OTHER_HANDICAP = 0.15  # news that is about as close to `other` as to a category gets the category
SHARED_NAMES = {
    "science": "tech",
    "business": "finance",
    "sport": "sports",
    "Business": "finance",
    "Sci/Tech": "tech",
    "Sports": "sports",
    "World": "politics",
}
MOST_OF_A_GENRE = 1500
MOST_SENTENCES_OF_A_GENRE = 500
# Runs of words from these lists stand in for the subjects on which no set has documents.
WORD_LISTS = ("food", "medical", "animal", "IT", "poem")
RUNS_OF_A_LIST, COMMONEST_WORDS = 300, 4000


def shared_name(document: Document) -> str:
    return SHARED_NAMES.get(document.category, document.category)


def word_runs(data: Path) -> list[Document]:
    chance, runs = random.Random(0), []
    for name in WORD_LISTS:
        lines = read_text(data / "dict_thuocl" / f"{name}.txt.xz").splitlines()
        words = [line.split("\t")[0].strip() for line in lines[:COMMONEST_WORDS]]
        for _ in range(RUNS_OF_A_LIST):
            runs.append(Document(text="，".join(chance.sample(words, chance.randint(3, 40)))))
    return runs


def build(data: Path, genres: dict[str, Genre]) -> Classifier:
    # A page that sells headphones or a sofa may fairly be called tech or home.
    written = [d for genre, documents in everyday().items() if genre != "gadget" for d in documents]
    markets = sample(genres["en Reuters news"].train, MOST_OF_A_GENRE)
    examples = [
        (d, shared_name(d), weight) for name, weight in NEWS.items() for d in genres[name].train
    ]
    examples += [(document, "finance", MARKETS_WEIGHT) for document in markets]
    examples += [(document, OTHER, 1.0) for document in word_runs(data)]
    examples += [(document, OTHER, EVERYDAY_WEIGHT) for document in (*written, *sentences(written))]
    for name, weight in NOT_NEWS.items():
        whole = sample(genres[name].train, MOST_OF_A_GENRE)
        parts = sample(sentences(whole), MOST_SENTENCES_OF_A_GENRE)
        examples += [(document, OTHER, weight) for document in whole]
        examples += [(document, OTHER, max(weight, LEAST_SENTENCE_WEIGHT)) for document in parts]
    documents, labels, importance = zip(*examples, strict=True)
    classifier = train_classifier(documents, labels, ["svm"], importance=importance).classifier
    classifier.bias[classifier.categories.index(OTHER)] -= OTHER_HANDICAP
    classifier.calibration[FLOOR] *= FLOOR_SHARE
    return classifier


def report(classifier: Classifier, name: str, documents: list[Document]) -> None:
    verdicts = classifier.judge(corpus_features(documents))
    answers = np.array(classifier.names(verdicts))
    line = f"{name:32} other {np.mean(answers == OTHER):6.2%}"
    if name.partition(",")[0] in NEWS:
        truth = np.array([shared_name(document) for document in documents])
        verdicts.probabilities[:, classifier.categories.index(OTHER)] = 0
        forced = np.array(classifier.categories)[verdicts.probabilities.argmax(1)]
        line += f", right {np.mean(answers == truth):.2%} ({np.mean(forced == truth):.2%} with no"
        line += f" other), mean score {verdicts.confidence.mean():.2%}"
    print(line)


def main(data: Path) -> None:
    genres = honest_genres(data)
    save_shipped("classifier", arrays := build(data, genres).arrays())
    classifier = Classifier.load(arrays)
    for name, genre in genres.items():
        report(classifier, name, genre.dev)
    for name in ("zh news", "en BBC news"):
        titles = [Document(title=d.title, category=d.category) for d in genres[name].dev]
        report(classifier, f"{name}, titles alone", titles)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
