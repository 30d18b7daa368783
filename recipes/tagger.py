"""Build the gazetteer and train the tagger: `python -m recipes.tagger DATA_FOLDER`.

The entity chain is trained twice. The first one labels recent text, and the second learns from
that too, with names hidden from the lists or replaced, so that it must read their context.
"""

import random
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from recipes import gazetteer
from recipes.names import chinese, english
from recipes.names.chinese_clusters import chinese_clusters
from recipes.names.listed import listed
from recipes.names.substitution import Substitutes
from recipes.names.texts import chinese_genres
from wenliu import Tagger
from wenliu.core.models.files import Arrays, save_shipped
from wenliu.core.text.folding import fold_text
from wenliu.nlp.segmenter.corpora import Sentence, Span, read_corpus
from wenliu.nlp.sequence.discriminative import Schedule, train_sgd
from wenliu.nlp.sequence.examples import Example
from wenliu.nlp.sequence.model import to_arrays
from wenliu.nlp.tagger.features import LISTED, NAME
from wenliu.nlp.tagger.tagger import parse_tagger
from wenliu.nlp.tagger.training import ENTITY_TASK, PRUNE, entity_examples, train_tagger

# Each corpus draws the line around names in its own way. One that differs from ours gets features
# of its own, from this key on, which absorb the difference and are then thrown away.
CORPUS_KEYS, KEYS_A_CORPUS = 1 << 20, 1 << 19
# How many sentences of each genre the first chain labels.
UNLABELLED = {"hot topics": 31_000, "news titles": 8000, "headlines": 24_000, "finance": 5000}
UNLABELLED |= {"news bodies": 4000, "posts": 3000, "chat": 5000}
# In quantised weights. Its labels are kept if they stand with this much for and against names.
MARGIN = 14


def tagged_sentences(data: Path) -> list[Sentence]:
    chinese = read_corpus(data / "ud_zh_gsdsimp/train_pos_projected.tsv.xz")
    english = read_corpus(data / "ud_en_ewt/train.conllu.xz")
    contracted = [whole for part in english if (whole := with_contractions(part)) != part]
    return chinese + english + contracted[::2]


def with_contractions(sentence: Sentence) -> Sentence:
    """The treebank splits "don't" and "we'll", and the segmenter does not."""
    words: list[Span] = []
    for word in sentence.words:
        spelled = fold_text(sentence.text[word.start : word.end])
        if words and spelled in ("n't", "'ll", "'re", "'ve", "'m", "'d"):
            words[-1] = words[-1]._replace(end=word.end)
        else:
            words.append(word)
    return sentence._replace(words=words)


def without_common_words(sentence: Sentence) -> Sentence:
    """Some corpora and teachers take an event, a product or a disease for a name."""
    text, names = sentence.text, sentence.entities or ()
    kept = [name for name in names if text[name.start : name.end] not in listed("words")]
    return sentence._replace(entities=kept)


def examples_of(
    sentences: Sequence[Sentence], corpus: int = 0, unlisted: bool = False
) -> list[Example]:
    """With `unlisted`, as if our lists had none of the names."""
    examples = []
    for keys, labels in entity_examples([*map(without_common_words, sentences)]):
        keys[LISTED, labels > 0] *= not unlisted
        own = (keys[[NAME, LISTED]] + np.uint64(CORPUS_KEYS + corpus * KEYS_A_CORPUS)) * (
            corpus > 0
        )
        examples.append(Example(np.vstack([keys, own]), labels))
    return examples


def train_entities(examples: list[Example], epochs: int) -> Arrays:
    weights = train_sgd(ENTITY_TASK, examples, "crf", Schedule(epochs, min_count=2))
    shared = (weights.keys < CORPUS_KEYS) | (weights.keys >= 1 << 32)
    kept = weights._replace(keys=weights.keys[shared], emissions=weights.emissions[shared])
    return to_arrays(kept, "entity_", PRUNE)


def favouring_names(arrays: Arrays, bonus: int) -> Arrays:
    transitions = arrays["entity_transitions"].copy()
    # Labels 1, 5 and 9 begin a name, and 4, 8 and 12 are a name of one word.
    transitions[:, 1:-1:4] += bonus
    transitions[:, 4:-1:4] += bonus
    return arrays | {"entity_transitions": transitions}


def self_labelled(arrays: Arrays, texts: list[str]) -> list[Sentence]:
    eager, wary = (
        Tagger(model=parse_tagger(favouring_names(arrays, bonus))).tag_batch(texts)
        for bonus in (2 * MARGIN, -MARGIN)
    )
    return [
        Sentence(text, [], [Span(*entity[1:]) for entity in one.entities])
        for text, one, other in zip(texts, eager, wary, strict=True)
        if one.entities == other.entities
    ]


def without_strangers(arrays: Arrays, texts: list[str]) -> list[Sentence]:
    """As a chain labels them, except that a person who is in no list is taken for a mistake."""
    tagged = Tagger(model=parse_tagger(arrays)).tag_batch(texts)
    kept = (
        [e for e in t.entities if e.type != "PER" or e.text in listed("people")] for t in tagged
    )
    return [
        Sentence(text, [], [Span(*entity[1:]) for entity in entities])
        for text, entities in zip(texts, kept, strict=True)
    ]


def supervised(data: Path, genres: dict[str, list[str]], names: Substitutes) -> list[Example]:
    own = [s for part in chinese.labelled(genres, "chinese").values() for s in part]
    own += chinese.written()
    daily, news = chinese.peoples_daily(data), english.news(data)
    wikipedia = read_corpus(data / "uner_zh_gsdsimp/train.iob2.xz")
    web = english.web(data)
    short = (sentence for sentence in daily if len(sentence.text) < 150)
    with_bodies = [s for s in short if any(name.label == "ORG" for name in s.entities or ())]
    return [
        *examples_of([*daily, *wikipedia, *own, *own, *own, *news, *web, *web]),
        *examples_of([*chinese.dishes_and_drugs(data)]),
        *examples_of(names.replaced(own * 4 + with_bodies)),
        *examples_of([s for s in own if s.entities], unlisted=True),
        *examples_of(english.sentence_pairs(wikipedia, ""), corpus=1),
        *examples_of([*chinese.cluener(data)], corpus=2),
    ]


def semi_supervised(
    first: Arrays, genres: dict[str, list[str]], names: Substitutes
) -> list[Example]:
    texts = [text for genre, count in UNLABELLED.items() for text in genres[genre][::-1][:count]]
    sentences = self_labelled(first, texts)
    named = [sentence for sentence in sentences if sentence.entities]
    return [
        *examples_of(sentences),
        *examples_of(named[::3], unlisted=True),
        *examples_of(names.replaced(named[1::3] + named[2::3])),
    ]


def main(data: Path) -> None:
    genres, names = chinese_genres(data), Substitutes(data, random.Random(0))
    gazetteer.build(data, chinese_clusters(data, genres))
    examples = supervised(data, genres, names)
    first = train_entities(examples, 3)
    examples += semi_supervised(first, genres, names)
    examples += examples_of(without_strangers(first, chinese.reviews_of_goods(data)))
    entities = train_entities(examples, 6)
    tags = train_tagger(tagged_sentences(data), "svm", epochs=8, min_count=2)
    save_shipped("tagger", tags | entities)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
