"""Training a tagger: parts of speech on the given words, and entities on the segmenter's."""

from collections.abc import Sequence

import numpy as np

from wenliu.core.columns import ENTITY_TYPES, WORDS, Rows
from wenliu.core.models.files import Arrays
from wenliu.core.text.folding import Folded, fold
from wenliu.errors import InvalidInput
from wenliu.native.jit import I32, U64
from wenliu.nlp.segmenter.corpora import Sentence, Span
from wenliu.nlp.segmenter.decoding import as_column, as_matrix
from wenliu.nlp.segmenter.segmenter import Segmenter
from wenliu.nlp.segmenter.tags import POS_TAGS, standard_tag
from wenliu.nlp.sequence.discriminative import Schedule
from wenliu.nlp.sequence.examples import Example, Task
from wenliu.nlp.sequence.model import to_arrays
from wenliu.nlp.sequence.spans import span_task, spans_to_labels
from wenliu.nlp.sequence.training import CHAIN_METHODS, train_chain
from wenliu.nlp.tagger.features import find_breaks, to_pos_keys, word_keys
from wenliu.nlp.tagger.gazetteer import gazetteer, senses

EPOCHS = 10
POS_TASK = Task(np.ones((len(POS_TAGS) + 1,) * 2, np.bool_), window=3, reach=1)
ENTITY_TASK = span_task(len(ENTITY_TYPES), window=4, reach=2)
PRUNE = 0.03

_ENTITY_NAMES = {
    **dict.fromkeys(("PER", "PERSON", "NAME", "NR"), "PER"),
    **dict.fromkeys(("LOC", "LOCATION", "GPE", "ADDRESS", "SCENE", "NS"), "LOC"),
    **dict.fromkeys(("ORG", "ORGANIZATION", "ORGANISATION", "COMPANY", "GOVERNMENT", "NT"), "ORG"),
}


def entity_type(label: str) -> str | None:
    """None for a type that Wenliu does not mark, such as MISC."""
    return _ENTITY_NAMES.get(label.upper().removesuffix(".NAM"))


def pos_index(label: str) -> int:
    if (tag := standard_tag(label)) is None:
        raise InvalidInput(f"{label!r} is not a Universal Dependencies or Peking University tag")
    return POS_TAGS.index("PROPN" if tag in ENTITY_TYPES else tag)


def train_tagger(
    sentences: Sequence[Sentence],
    method: str = "crf",
    epochs: int = EPOCHS,
    unlabelled: Sequence[str] = (),
    min_count: int = 1,
) -> Arrays:
    """Learn parts of speech, entities or both: whichever the sentences have."""
    if method not in CHAIN_METHODS:
        raise InvalidInput(f"no method is called {method}: choose from {', '.join(CHAIN_METHODS)}")
    raw = [example.keys for example in entity_examples([Sentence(t, [], []) for t in unlabelled])]
    arrays: Arrays = {}
    for prefix, task, examples in (
        ("pos_", POS_TASK, pos_examples(sentences)),
        ("entity_", ENTITY_TASK, entity_examples(sentences)),
    ):
        if any(example.labels.any() for example in examples):
            weights = train_chain(
                task, examples, method, Schedule(epochs, min_count=min_count), raw
            )
            arrays |= to_arrays(weights, prefix, 0.0 if method == "hmm" else PRUNE)
    if not arrays:
        raise InvalidInput("the text has no parts of speech, and no PER, LOC or ORG entities")
    return arrays


def given_words(sentence: Sentence) -> tuple[Folded, Rows, list[int]]:
    """The sentence as the tagger takes it, and the index in POS_TAGS of each word's tag."""
    folded = fold([sentence.text])
    spans = np.searchsorted(folded.sources, [(start, end, 0) for start, end, _ in sentence.words])
    visible = spans[:, 0] < spans[:, 1]
    rows = spans[visible].astype(np.int32)
    tags = [
        pos_index(word.label) for word, kept in zip(sentence.words, visible, strict=True) if kept
    ]
    return folded, as_column(WORDS, rows, np.array([0, len(rows)], np.int32)), tags


def has_tags(sentence: Sentence) -> bool:
    return bool(sentence.words) and all(word.label for word in sentence.words)


def pos_examples(sentences: Sequence[Sentence]) -> list[Example]:
    return [
        Example(_keys(folded, as_matrix(words), True), np.array(tags, np.uint8))
        for folded, words, tags in map(given_words, filter(has_tags, sentences))
        if tags
    ]


def entity_examples(sentences: Sequence[Sentence]) -> list[Example]:
    segmenter = Segmenter()
    examples = []
    for sentence in sentences:
        if sentence.entities is not None:
            folded = fold([sentence.text])
            if len(words := as_matrix(segmenter.words(folded))):
                spans = _word_spans(folded, words, sentence.entities)
                examples.append(
                    Example(_keys(folded, words, False), spans_to_labels(len(words), spans))
                )
    return examples


def _word_spans(folded: Folded, words: I32, entities: list[Span]) -> list[tuple[int, int, int]]:
    """An entity takes the words that are mostly in it, since the segmenter may cut across it."""
    middles = (folded.sources[words[:, 0]] + folded.sources[words[:, 1] - 1] + 1) / 2
    return [
        (int(np.searchsorted(middles, start, "right")), int(np.searchsorted(middles, end)), kind)
        for start, end, label in entities
        for kind, name in enumerate(ENTITY_TYPES)
        if name == entity_type(label)
    ]


def _keys(folded: Folded, words: I32, pos: bool) -> U64:
    breaks = find_breaks(folded.chars, folded.kinds, words)
    keys = word_keys(folded.chars, folded.kinds, words, breaks, gazetteer())
    if pos:
        to_pos_keys(folded.chars, folded.kinds, words, senses(), keys)
    return keys
