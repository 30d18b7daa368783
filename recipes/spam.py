"""Build the shipped spam filter, and print how it does on data that it has not seen."""

import random
import string
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recipes.genres import Genre, everyday, honest_genres, sample, sentences, split_set
from wenliu.core.models.files import save_shipped
from wenliu.native.jit import F32, Bools, Records
from wenliu.nlp.features.sparse import Vectors
from wenliu.v1.document_pb2 import Document
from wenliu_services.spam.filter import SpamFilter
from wenliu_services.spam.training import corpus_terms, train_filter

SPAM_SETS = ("zh_spam_ccert", "en_spam_spamassassin", "en_spam_sms")
MOST_OF_A_GENRE = 4000
MOST_SENTENCES_OF_A_GENRE = 1000
EVERYDAY_IMPORTANCE = 3.0
ALTERED_OF_A_GENRE = 300
# Ham outnumbers spam ten to one here, which leaves the filter more lenient than it need be.
PRIOR_LOG_ODDS = 0.8

_LOOK_ALIKES = str.maketrans("aeios", "@310$")
# Each ? stands for a letter and each # for a digit.
_CONTACTS = (
    "http://www.??????.com/????/#####.html",
    "https://????.org/??????/???#?",
    "http://??.cn/???#???",
    "www.?????.com.cn",
    "??????@?????.com",
    "user@??????.net",
    "###-########",
    "###########",
    "###-###-####",
)
_CONTACT_LABELS = {
    "zh": (
        "",
        "",
        "电话：",
        "网址：",
        "邮箱：",
        "传真：",
        "地址：",
        "详见网站",
        "点击查看",
        "联系方式：",
    ),
    "en": ("", "", "Tel: ", "Email: ", "Fax: ", "See ", "More information: ", "Contact "),
}


class TrainingSet(NamedTuple):
    vectors: Vectors
    is_spam: Bools
    importance: F32
    genres: Records  # the name of each example's genre


def disguised(document: Document, chance: random.Random) -> Document:
    """As a spammer might write it: with signs between its characters, or digits for letters."""
    filler, share = chance.choice(" .*-_★☆|/~·"), chance.choice((0.1, 0.3, 1.0))

    def disguise(word: str) -> str:
        if chance.random() > share:
            return word
        return filler.join(word) if chance.random() < 0.7 else word.translate(_LOOK_ALIKES)

    title, text = (" ".join(map(disguise, t.split())) for t in (document.title, document.text))
    return Document(title=title, text=text)


def with_contacts(document: Document, language: str, chance: random.Random) -> Document:
    """With links and phone numbers, of which most honest sets were stripped."""
    lines = [
        chance.choice(_CONTACT_LABELS[language]) + contact
        for contact in chance.sample(_CONTACTS, chance.randint(1, 3))
    ]
    blanks = {"?": string.ascii_lowercase, "#": string.digits}
    filled = "".join(chance.choice(blanks.get(char, char)) for char in "\n".join(lines))
    return Document(title=document.title, text=f"{document.text}\n{filled}")


def training_set(data: Path, genres: dict[str, Genre]) -> TrainingSet:
    chance = random.Random(0)
    spam = [document for name in SPAM_SETS for document in split_set(data, name, "spam").train]
    written = [document for documents in everyday().values() for document in documents]
    parts = [
        ("spam", spam, 1.0),
        ("spam", [disguised(document, chance) for document in spam], 0.3),
        # Or shortness itself would speak for ham.
        ("spam", [Document(text=document.text[:150]) for document in spam], 0.3),
        ("everyday", [*written, *sentences(written)], EVERYDAY_IMPORTANCE),
    ]
    for name, genre in genres.items():
        documents = sample(genre.train, MOST_OF_A_GENRE * (3 if name == "zh news" else 1))
        parts.append((name, documents, 1.0))
        parts.append((name, sample(sentences(documents), MOST_SENTENCES_OF_A_GENRE), 1.0))
        # Or a star or a link would be enough to convict.
        some = documents[:ALTERED_OF_A_GENRE]
        parts.append((name, [disguised(document, chance) for document in some], 1.0))
        parts.append((name, [with_contacts(document, name[:2], chance) for document in some], 0.2))
    names, documents_by_part, importances = zip(*parts, strict=True)
    sizes = [len(documents) for documents in documents_by_part]
    return TrainingSet(
        corpus_terms([document for documents in documents_by_part for document in documents]),
        np.repeat(names, sizes) == "spam",
        np.repeat(importances, sizes).astype(np.float32),
        np.repeat(names, sizes),
    )


def build(examples: TrainingSet, without: str = "") -> SpamFilter:
    importance = examples.importance * (examples.genres != without)
    model = train_filter(examples.vectors, examples.is_spam, importance)
    return model._replace(bias=model.bias + PRIOR_LOG_ODDS)


def flagged(model: SpamFilter, documents: list[Document]) -> float:
    return float(np.mean(model.log_odds(corpus_terms(documents)) > 0))


def main(data: Path) -> None:
    genres = honest_genres(data)
    examples = training_set(data, genres)
    save_shipped("spam", arrays := build(examples).arrays())
    model, chance = SpamFilter.load(arrays), random.Random(1)
    for name in SPAM_SETS:
        spam = split_set(data, name, "spam").dev
        plain, tricky = flagged(model, spam), flagged(model, [disguised(d, chance) for d in spam])
        print(f"{name:28} caught {plain:.1%}, disguised {tricky:.1%}")
    for name, genre in genres.items():
        unaware = build(examples, without=name)
        known, unknown = flagged(model, genre.dev), flagged(unaware, genre.dev)
        print(f"{name:28} flagged {known:.2%}, if left out of training {unknown:.2%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
