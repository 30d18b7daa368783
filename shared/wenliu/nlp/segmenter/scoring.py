"""Precision, recall and F1 over exact spans."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from wenliu.errors import InvalidInput
from wenliu.nlp.segmenter.corpora import Sentence
from wenliu.nlp.segmenter.segmenter import Segmenter


class Score(NamedTuple):
    """In per cent."""

    precision: float
    recall: float
    f1: float
    expected: int


def score_spans(found: Iterable[Iterable[Hashable]], truth: Iterable[Iterable[Hashable]]) -> Score:
    """Each argument has one iterable of spans for each sentence."""
    predicted, gold = (
        {(number, span) for number, spans in enumerate(side) for span in spans}
        for side in (found, truth)
    )
    correct = len(predicted & gold)
    totals = (len(predicted), len(gold), (len(predicted) + len(gold)) / 2)
    precision, recall, f1 = (round(100 * correct / max(total, 1), 2) for total in totals)
    return Score(precision, recall, f1, len(gold))


def score_words(segmenter: Segmenter, sentences: Sequence[Sentence]) -> Score:
    if not all(sentence.words for sentence in sentences):
        raise InvalidInput("a segmenter is scored on words, and this text is tagged by character")
    found = segmenter.offsets([sentence.text for sentence in sentences])
    truth = ([word[:2] for word in sentence.words] for sentence in sentences)
    return score_spans((map(tuple, offsets.tolist()) for offsets in found), truth)
