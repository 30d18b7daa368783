"""Training and scoring the address parser."""

from bisect import bisect_left
from collections.abc import Sequence

from wenliu.core.models.files import Arrays
from wenliu.nlp.addresses.features import address_keys
from wenliu.nlp.addresses.parser import PART_TYPES, fold_without_spaces, part_named, split_address
from wenliu.nlp.segmenter.corpora import Sentence
from wenliu.nlp.segmenter.scoring import Score, score_spans
from wenliu.nlp.sequence.discriminative import Schedule, train_sgd
from wenliu.nlp.sequence.examples import Example
from wenliu.nlp.sequence.model import to_arrays
from wenliu.nlp.sequence.spans import span_task, spans_to_labels

TASK = span_task(len(PART_TYPES), window=3, reach=1)
SCHEDULE = Schedule(epochs=8, dropout=0.2, min_count=2)
PRUNE = 0.04


def train_parser(addresses: Sequence[Sentence]) -> Arrays:
    return to_arrays(train_sgd(TASK, [*map(_example, addresses)], "svm", SCHEDULE), prune=PRUNE)


def _example(address: Sentence) -> Example:
    folded, sources = fold_without_spaces(address.text)
    spans = [
        (
            bisect_left(sources, start),
            bisect_left(sources, end),
            PART_TYPES.index(part_named(label)),
        )
        for start, end, label in address.entities or ()
    ]
    return Example(address_keys(folded), spans_to_labels(len(folded), spans))


def score_parts(addresses: Sequence[Sentence]) -> Score:
    found = ([part[1:] for part in split_address(address.text)] for address in addresses)
    truth = ([(a, b, part_named(label)) for a, b, label in s.entities or ()] for s in addresses)
    return score_spans(found, truth)
