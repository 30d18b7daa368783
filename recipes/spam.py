"""Build the shipped spam filter, and print how it does on data that it has not seen."""

import random
import re
import string
import sys
import textwrap
from collections.abc import Iterator, Sequence
from itertools import product, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recipes.genres import (
    Genre,
    everyday,
    honest_genres,
    recent_genres,
    sample,
    sentences,
    split_set,
    written,
)
from wenliu.core.models.files import save_shipped
from wenliu.native.jit import F32, Bools, Records
from wenliu.nlp.features.sparse import Vectors
from wenliu.v1.document_pb2 import Document
from wenliu_services.spam.filter import SpamFilter
from wenliu_services.spam.training import corpus_terms, train_filter

SPAM_SETS = ("zh_spam_ccert", "en_spam_spamassassin", "en_spam_sms")
MOST_OF_A_GENRE = 3000
# Three times as many of these, most of which are informal, as social spam is.
LARGER_GENRES = (
    *("zh news", "zh posts", "zh posts of 2020", "zh reviews", "zh stock forum", "zh small talk"),
    *("en small talk", "en tweets"),
)
MOST_SENTENCES_OF_A_GENRE = 1000
EVERYDAY_IMPORTANCE, LONE_WORD_IMPORTANCE = 3.0, 0.5
ALTERED_OF_A_GENRE = 300
REAL_IMPORTANCE, WRITTEN_IMPORTANCE, COMPOSED_IMPORTANCE = 4.0, 15.0, 1.0
THINNED, DROPPED = 12, 0.3  # copies of each written text, and the share of words that each lacks
COMPOSED, HONEST_CALLS = 8000, 3000  # in each language
REWORDED = 0.15  # the share of a composed text's words that are replaced
# Spam is commoner among the examples than in use, and an unseen genre needs a margin.
PRIOR_LOG_ODDS = -0.2

POSTS = {"zh": "zh posts", "en": "en tweets"}
MAILS_OF_A_GENRE = 1200
MAILED_GENRES = ("en web text", "en AG news", "en BBC news", "en tweets", "en encyclopedia")
# What a mailing list or a mail provider appends to every message, after a rule.
_FOOTER = re.compile(r"\n(?:-- ?|[-_]{20,})\n(?=.{0,400}(?:listinfo|subscription)).{0,500}$", re.S)
_MARKUP = re.compile(r"<[^<>]+>|https?://\S+|\S+@\S+")
_WORD = re.compile("[A-Za-z]+ ?|[一-鿿]{2}|.")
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


def thinned(document: Document, chance: random.Random) -> Document:
    """Without some of its words, so that the filter does not rely on one word of each text."""
    words = _WORD.findall(document.text)
    return Document(text="".join(w for w in words if len(w) < 2 or chance.random() > DROPPED))


def with_contacts(document: Document, language: str, chance: random.Random) -> Document:
    """With links and phone numbers, of which most honest sets were stripped."""
    lines = [
        chance.choice(_CONTACT_LABELS[language]) + contact
        for contact in chance.sample(_CONTACTS, chance.randint(1, 3))
    ]
    text = "\n".join([document.text, *(filled(line, chance) for line in lines)])
    return Document(title=document.title, text=text)


def as_mail(
    documents: list[Document], spam: list[Document], chance: random.Random
) -> Iterator[Document]:
    """With quotes, footers, links and markup, the last three taken from spam mail.

    Otherwise the filter takes these marks for spam's in any kind of mail that it has not seen.
    """
    lines = written("mail.tsv")
    subjects, openings, closings = (
        [d.text for d in lines if d.category == kind] for kind in ("subject", "opening", "closing")
    )
    footers = [footer for d in spam for footer in _FOOTER.findall(d.text)[:1]]
    markup = [found for d in spam if (found := _MARKUP.findall(d.text))]
    for document in documents:
        body = textwrap.wrap(document.text[: chance.choice((100, 300, 1000))], 72)
        quote = chance.choice(("", "> "))
        title, opening, closing = (
            filled(" ".join(chance.sample(own, chance.randint(0, most))), chance)
            for own, most in ((subjects, 1), (openings, 2), (closings, 2))
        )
        marks, count = chance.choice(markup), chance.choice((0, 1, 3, 12))
        head, tail = marks[: max(count - 1, 0)], marks[len(marks) - count :]
        footer = chance.choice(("", chance.choice(footers)))
        text = [opening, *head, *(quote + line for line in body), closing, *tail, footer]
        yield Document(title=f"{title} {document.title}", text="\n".join(text))


def filled(template: str, chance: random.Random) -> str:
    """With a digit for each #, and a letter for each ? that ends no question."""
    lettered = re.sub(
        r"\?(?=[?#])|(?<=[?#])\?", lambda _: chance.choice(string.ascii_lowercase), template
    )
    return re.sub("#", lambda _: chance.choice(string.digits), lettered)


def written_texts(file: str, label: str, chance: random.Random) -> list[Document]:
    return [Document(text=filled(d.text, chance)) for d in written(file) if d.category == label]


def composed(language: str, posts: list[Document], chance: random.Random) -> Iterator[Document]:
    """Spam that is put together from written clauses, and honest posts that end in its calls."""
    clauses, whole = written("spam_clauses.tsv"), written("spam.tsv")
    offers, promises, calls = (
        [d.text for d in clauses if d.category == f"{language} {kind}"]
        for kind in ("offer", "promise", "call")
    )
    commas = ("，", "，", " ", "！") if language == "zh" else (", ", ". ", "! ", " ")
    own = [d for d in whole if d.category == "spam" and d.text.isascii() == (language == "en")]
    parts = [part for document in own for part in re.split("，|[,.!] ", document.text)]

    def text(*chosen: str) -> str:
        return filled(chance.choice(commas).join(filter(None, chosen)), chance)

    def reworded(clause: str) -> str:
        """Real spam has words that no list has. Those of honest posts stand for them."""
        pattern = "[ -~]+|..?" if language == "zh" else r"\S+ ?"
        others = re.findall(pattern, chance.choice(posts).text + " ")
        words = re.findall(pattern, clause)
        return "".join(chance.choice(others) if chance.random() < REWORDED else w for w in words)

    for _ in range(COMPOSED):
        middle = chance.sample(promises, chance.randint(1, 2)) + chance.sample(parts, 1)
        chosen = [chance.choice(offers), *chance.sample(middle, chance.randint(1, 2))]
        yield Document(text=text(*map(reworded, [*chosen, chance.choice(calls)])), category="spam")
    for post in sample(posts, HONEST_CALLS):
        yield Document(text=text(post.text, chance.choice(calls)), category="ham")


def training_set(data: Path, genres: dict[str, Genre]) -> TrainingSet:
    chance = random.Random(0)
    spam = [document for name in SPAM_SETS for document in split_set(data, name, "spam").train]
    mails = split_set(data, "en_spam_spamassassin", "spam").train
    notes = [document for documents in everyday().values() for document in documents]
    parts = [
        ("spam", spam, REAL_IMPORTANCE),
        ("spam", [disguised(document, chance) for document in spam], 0.3),
        # Or shortness itself would speak for ham.
        ("spam", [Document(text=document.text[:150]) for document in spam], 0.3),
        ("everyday", [*notes, *sentences(notes)], EVERYDAY_IMPORTANCE),
    ]
    # What is made from a genre's texts bears its name, and so is left out with it.
    for language, name in POSTS.items():
        posts = list(composed(language, genres[name].train, chance))
        for label, part in (("spam", "spam"), ("ham", name)):
            parts.append((part, [d for d in posts if d.category == label], COMPOSED_IMPORTANCE))
    for name in MAILED_GENRES:
        letters = as_mail(sample(genres[name].train, MAILS_OF_A_GENRE), mails, chance)
        parts.append((name, list(letters), 1.0))
    for label in ("spam", "ham"):
        texts = written_texts("spam.tsv", label, chance)
        parts.append((label, texts, WRITTEN_IMPORTANCE))
        parts.append((label, [disguised(document, chance) for document in texts], 1.0))
        parts.append((label, [thinned(document, chance) for document in texts * THINNED], 1.0))
    # One word is no spam, however common it is there.
    words = (word for d in written("spam.tsv") for word in _WORD.findall(d.text) if len(word) > 1)
    parts.append(("words", [Document(text=word) for word in words], LONE_WORD_IMPORTANCE))
    for name, genre in genres.items():
        documents = sample(genre.train, MOST_OF_A_GENRE * (3 if name in LARGER_GENRES else 1))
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


def build(examples: TrainingSet, without: Sequence[str] = ()) -> SpamFilter:
    importance = examples.importance * ~np.isin(examples.genres, without)
    model = train_filter(examples.vectors, examples.is_spam, importance)
    return model._replace(bias=model.bias + PRIOR_LOG_ODDS)


def flagged(model: SpamFilter, documents: list[Document]) -> float:
    return float(np.mean(model.log_odds(corpus_terms(documents)) > 0))


def main(data: Path, left_out: Sequence[str]) -> None:
    """`left_out` names the genres to leave out in turn. With none, it is all of them."""
    genres = honest_genres(data) | recent_genres(data)
    examples = training_set(data, genres)
    save_shipped("spam", arrays := build(examples).arrays())
    model, chance = SpamFilter.load(arrays), random.Random(1)
    for name in SPAM_SETS:
        spam = split_set(data, name, "spam").dev
        plain, tricky = flagged(model, spam), flagged(model, [disguised(d, chance) for d in spam])
        print(f"{name:28} caught {plain:.1%}, disguised {tricky:.1%}")
    for file, label in product(("spam_dev.tsv", "spam_test.tsv"), ("spam", "ham")):
        texts = written_texts(file, label, chance)
        for language in ("zh", "en"):
            own = [d for d in texts if d.text.isascii() == (language == "en")]
            print(f"{file} {language} {label:4} flagged {flagged(model, own):.1%} of {len(own)}")
    # The languages share few terms, so a genre of each is left out at once.
    for pair in zip_longest(
        *([name for name in left_out or genres if name[:2] == own] for own in ("zh", "en"))
    ):
        unaware = build(examples, without=(names := list(filter(None, pair))))
        for name in names:
            known, unknown = (flagged(one, genres[name].dev[:3000]) for one in (model, unaware))
            print(f"{name:28} flagged {known:.2%}, if left out of training {unknown:.2%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
