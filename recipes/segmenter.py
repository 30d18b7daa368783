"""Build the lexicon, and train the segmenter on UD Chinese GSDSimp and on the listed names."""

import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from recipes import lexicon
from recipes.names.listed import has_surname, listed, minority_names, parts, whole_names
from wenliu.core.models.files import save_shipped
from wenliu.nlp.segmenter.corpora import read_corpus, sentence_of
from wenliu.nlp.segmenter.phrases import phrase_arrays
from wenliu.nlp.segmenter.training import train_segmenter

# A made-up example has this many real words on each side of a name.
CONTEXT = 3
EXAMPLES_A_NAME = 2
NEIGHBOURS = 60
MADE_UP_PEOPLE = 600
# The treebank counts twice, lest the made-up examples outweigh it.
TREEBANK_COPIES, EPOCHS = 2, 16

Words = list[str]


def with_whole_names(words: Words, names: set[str]) -> Words:
    """The treebank splits some of the listed names."""
    joined: Words = []
    for word in words:
        if joined and joined[-1] + word in names:
            joined[-1] += word
        else:
            joined.append(word)
    return joined


def name_examples(sentences: list[Words], rng: random.Random) -> Iterator[Words]:
    """Each name in place of any word, since a headline puts names next to anything."""
    people = [[name[0], name[1:]] for name in listed("people") if has_surname(name)]
    # A country's initial is a word in the treebank (中 美, 访 华), though not in the lexicon.
    initials = [list(pair) for pair in parts()["pair"]] * 3 * EXAMPLES_A_NAME
    for name in people + initials + [[name] for name in whole_names()] * EXAMPLES_A_NAME:
        words = rng.choice(sentences)
        at = rng.randrange(len(words))
        before = words[max(at - CONTEXT, 0) : at] if rng.random() < 0.7 else []
        yield [*before, *name, *words[at + 1 : at + 1 + CONTEXT]]


def made_up_people(sentences: list[Words], rng: random.Random) -> Iterator[Words]:
    """A name after a role, or before a verb of one character: the treebank has few of either."""
    for _ in range(MADE_UP_PEOPLE):
        given = "".join(rng.choices(parts()["given"], k=rng.choice((1, 2, 2))))
        person, words = [rng.choice(parts()["surname"]), given], rng.choice(sentences)
        rest = [word for word in words if len(word) == 2][:2]
        yield [*rest[1 : rng.randint(1, 2)], *person, rng.choice(parts()["verb"]), *rest[:1]]
    for name in rng.sample(minority_names(), MADE_UP_PEOPLE // 2):
        role = rng.choice(parts()["role"])
        yield [role[:2], *role[2:], name, rng.choice(parts()["verb"])]


def false_names(sentences: list[Words], rng: random.Random) -> Iterator[Words]:
    """Common words that spell a short name where they meet, as 升华 and 为 do."""
    uses = Counter(word for words in sentences for word in words)
    endings, openings = defaultdict(list), defaultdict(list)
    for words in sentences:
        for at, word in enumerate(words):
            if len(word) == 2 and uses[word] > 1:
                endings[word[-1]].append(words[max(at - 1, 0) : at + 1])
            if len(word) == 2 or uses[word] > 200:
                openings[word[0]].append(words[at : at + 2])
    for name in whole_names() * EXAMPLES_A_NAME:
        if len(name) == 2 and endings[name[0]] and openings[name[1]]:
            yield rng.choice(endings[name[0]]) + rng.choice(openings[name[1]])


def hidden_names(sentences: list[Words], known: set[str], rng: random.Random) -> Iterator[Words]:
    """A name next to a word of one character, with which its end spells a word: 对 and 华为."""
    uses = Counter(word for words in sentences for word in words if len(word) == 1)
    common = [word for word, _ in uses.most_common(NEIGHBOURS)]
    for name in whole_names():
        before = [word for word in common if word + name[0] in known]
        after = [word for word in common if name[-1] + word in known]
        for word in before[: 6 * (len(name) == 2)]:
            yield [word, name, *rng.choice(sentences)[2:4]]
        if after and len(name) == 2:
            yield [name, rng.choice(after), *rng.choice(sentences)[2:4]]


def main(data: Path) -> None:
    known = lexicon.build(data)
    save_shipped("lexicon", phrase_arrays(known))
    names, rng = set(whole_names()), random.Random(0)
    sentences = [
        with_whole_names([sentence.text[start:end] for start, end, _ in sentence.words], names)
        for sentence in read_corpus(data / "ud_zh_gsdsimp/train.seg.xz")
    ]
    examples = sentences * TREEBANK_COPIES
    examples += [*name_examples(sentences, rng), *false_names(sentences, rng)]
    examples += [*hidden_names(sentences, set(known), rng), *made_up_people(sentences, rng)]
    save_shipped(
        "segmenter", train_segmenter([sentence_of(words) for words in examples], epochs=EPOCHS)
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
