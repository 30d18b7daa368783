"""Evaluating a tagger on labelled sentences."""

from collections.abc import Sequence

import numpy as np

from wenliu.core.columns import ENTITY_TYPES
from wenliu.nlp.segmenter.corpora import Sentence
from wenliu.nlp.segmenter.scoring import Score, score_spans
from wenliu.nlp.tagger.tagger import Tagger
from wenliu.nlp.tagger.training import entity_type, given_words, has_tags


def pos_accuracy(tagger: Tagger, sentences: Sequence[Sentence]) -> float | None:
    """In per cent, on the sentences' own words. None if they have no tags."""
    correct = [
        tagger.parts_of_speech(folded, words) == tags
        for folded, words, tags in map(given_words, filter(has_tags, sentences))
    ]
    return round(100 * float(np.concatenate(correct).mean()), 2) if correct else None


def score_entities(tagger: Tagger, sentences: Sequence[Sentence]) -> dict[str, Score]:
    """From raw text, by exact span and type: for all types, and for each."""
    marked = [sentence for sentence in sentences if sentence.entities is not None]
    found = [[e[1:] for e in t.entities] for t in tagger.tag_batch(s.text for s in marked)]
    gold = [[(a, b, entity_type(label)) for a, b, label in s.entities or ()] for s in marked]
    groups = (
        {"entities": ENTITY_TYPES, **{name: (name,) for name in ENTITY_TYPES}} if marked else {}
    )
    return {
        name: score_spans(
            ([span for span in spans if span[2] in types] for spans in found),
            ([span for span in spans if span[2] in types] for spans in gold),
        )
        for name, types in groups.items()
    }
