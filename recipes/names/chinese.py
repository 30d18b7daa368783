"""Chinese sentences with their names: public corpora, and our own labels and sentences."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from recipes.lexicon import folded_lines
from recipes.names.listed import lines_of
from recipes.names.peoples_daily import with_entities
from recipes.names.texts import chinese, fingerprint, read_labels, records
from wenliu.core.text.folding import fold_text
from wenliu.nlp.segmenter.corpora import Sentence, Span, read_corpus

SHINGLE = 16
REVIEWS, THINGS = 7000, 4000
FRAMES = {
    "food": "{}的做法 {}、{}都好吃 今天吃了{} {}和{} {}怎么做 一盘{}，配上{} 加入{}拌匀 {}上市了",
    "medical": "{}、{}等 {}是什么 关于{}的问题 {}和{}的区别 医生提到{}，还有{} {}怎么办 可用{}",
}
MARKED = re.compile(r"\[([PLO])(.+?)\]")
TYPES = {"P": "PER", "L": "LOC", "O": "ORG"}


def labelled(genres: dict[str, list[str]], file: str) -> dict[str, list[Sentence]]:
    """Those of each genre's sentences that the label file has."""
    labels = read_labels(file)
    return {
        genre: [
            Sentence(text, [], [Span(*name) for name in labels[key]])
            for text in texts
            if (key := fingerprint(text)) in labels
        ]
        for genre, texts in genres.items()
    }


def written() -> Iterator[Sentence]:
    """The sentences of `lists/contexts.txt`, in which [O青禾] marks a name and its type."""
    for marked in (part for line in lines_of("contexts") for part in line.split("|")):
        names = [
            Span(found.start() - 3 * earlier, found.end() - 3 * (earlier + 1), TYPES[found[1]])
            for earlier, found in enumerate(MARKED.finditer(marked))
        ]
        yield Sentence(MARKED.sub(r"\2", marked), [], names)


def reviews_of_goods(data: Path) -> list[str]:
    """Informal text full of unknown words, hardly any of which names a person."""
    reviews = records(data, "zh_sentiment_reviews/train")
    texts = chinese(row["text"] for row in reviews if row["category"] not in ("书籍", "酒店"))
    return [text for text in texts if len(text) < 60][:REVIEWS]


def dishes_and_drugs(data: Path) -> Iterator[Sentence]:
    """Many look like names: 黄蚬子, 女贞子, 奥美拉唑."""
    rng = random.Random(0)
    for file, frames in FRAMES.items():
        lines = folded_lines(data / f"dict_thuocl/{file}.txt.xz")[:THINGS]
        things = [word for line in lines if 2 < len(word := line.partition(" ")[0]) < 6]
        for thing in things:
            yield Sentence(rng.choice(frames.split()).format(thing, rng.choice(things)), [], [])


def cluener(data: Path) -> Iterator[Sentence]:
    for record in records(data, "ner_cluener/train"):
        spans = [
            Span(start, last + 1, label)
            for label, names in record["label"].items()
            for places in names.values()
            for start, last in places
        ]
        yield Sentence(record["text"], [], spans)


def peoples_daily(data: Path) -> list[Sentence]:
    """Without any paragraph that shares a passage with the evaluation set from the same paper."""

    def shingles(text: str) -> set[str]:
        folded = fold_text(text)
        return {folded[at : at + SHINGLE] for at in range(len(folded) - SHINGLE + 1)}

    held_out = read_corpus(data / "ner_peoples_daily/dev.bio.xz")
    seen = set().union(*(shingles(sentence.text) for sentence in held_out))
    paragraphs = read_corpus(data / "pd1998/train.pos.xz")
    return [with_entities(p) for p in paragraphs if seen.isdisjoint(shingles(p.text))]
