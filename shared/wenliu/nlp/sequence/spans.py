"""Typed spans, such as names or the parts of an address, as labels of a chain.

Label 0 is outside any span. Each type then has four: Begin, Middle, End and Single.
"""

from collections.abc import Iterable

import numpy as np

from wenliu.native import simd
from wenliu.native.jit import I16, I32, U8, Bools, inline, kernel
from wenliu.native.memory import scratch, unchecked
from wenliu.nlp.sequence.decoder import DECISIVE, LABEL_BITS, best_path
from wenliu.nlp.sequence.examples import Task

PLACES = 4
BEGIN, MIDDLE, END, SINGLE = range(PLACES)


def label_count(types: int) -> int:
    return 1 + PLACES * types


def span_task(types: int, window: int, reach: int) -> Task:
    edge = label_count(types)
    firsts = np.arange(1, edge, PLACES)
    allowed = np.zeros((edge + 1, edge + 1), np.bool_)
    closing = [0, edge, *(firsts + END), *(firsts + SINGLE)]
    opening = [0, edge, *(firsts + BEGIN), *(firsts + SINGLE)]
    allowed[np.ix_(closing, opening)] = True
    for first in firsts:
        allowed[np.ix_(first + np.array([BEGIN, MIDDLE]), first + np.array([MIDDLE, END]))] = True
    return Task(allowed, window, reach)


def span_labels(length: int, spans: Iterable[tuple[int, int, int]]) -> U8:
    """From (first position, end, type). A span that overlaps an earlier one is left out."""
    labels = np.zeros(length, np.uint8)
    for start, end, kind in spans:
        if start < end and not labels[start:end].any():
            places = [SINGLE] if end - start == 1 else [BEGIN, *[MIDDLE] * (end - start - 2), END]
            labels[start:end] = 1 + PLACES * kind + np.array(places)
    return labels


@inline
def sparse_path(scores: I16, moves: I32, labels: int, size: int) -> U8:
    """What `best_path` finds, and sooner if spans are few. It spoils `scores[position, size]`.

    A run of other labels than 0 is on the best path only if it gains over label 0. So Viterbi is
    given only the positions where some run might, with one that is surely outside between them.
    """
    length = len(scores)
    bonuses, price, opening, closing = _bound_moves(moves, labels, size)
    bonus, gains = simd.load(bonuses, 0, size, np.int16), scratch(length, np.int32)
    for at in range(length):
        best = simd.largest(simd.add(simd.load(scores, at * size, size, np.int16), bonus))
        gains[at] = best - unchecked(scores)[at * size]
    gains[0] += opening
    gains[-1] += closing
    ending, run = scratch(length, np.int32), 0  # the best gain of a run that ends here
    for at in range(length):
        ending[at] = run = max(run, 0) + gains[at]

    places, first, run, follows = scratch(length, np.uint32), length, 0, True
    for at in range(length - 1, -1, -1):
        doubtful = ending[np.uint64(at)] + run >= price
        run = max(run + gains[np.uint64(at)], 0)
        if doubtful | follows:
            first -= 1
            places[np.uint64(first)] = at
            simd.store(scores, first * size, simd.load(scores, at * size, size, np.int16))
            unchecked(scores)[first * size] += DECISIVE * (not doubtful)
        follows = doubtful
    found, path = best_path(scores[first:], moves, labels, size), np.zeros(length, np.uint8)
    for at in range(len(found)):
        path[places[np.uint64(first + at)]] = found[at]
    return path


@inline
def _bound_moves(moves: I32, labels: int, size: int) -> tuple[I16, int, int, int]:
    """Against staying outside: the most that a move into each label gains, the least that leaving
    a run costs, and the most that a run gains by being at the start, and at the end.
    """
    bonuses, staying = scratch(size, np.int16), moves[0, 0] >> LABEL_BITS
    bonuses[:] = -DECISIVE
    price, opening, closing = DECISIVE, 0, -DECISIVE
    for label in range(1, labels):
        into = moves[0, label]
        for before in range(1, labels):
            into = max(into, moves[before, label])
        bonuses[label] = bonus = max((into >> LABEL_BITS) - staying, -DECISIVE)
        price = min(price, staying - (moves[label, 0] >> LABEL_BITS))
        opening = max(opening, (moves[labels, label] - moves[labels, 0] >> LABEL_BITS) - bonus)
        closing = max(closing, moves[labels + 1, label] - moves[labels + 1, 0] >> LABEL_BITS)
    return bonuses, price, opening, max(closing + price, 0)


@kernel
def labelled_spans(labels: U8, breaks: Bools) -> I32:
    """Rows of first position, end and type. No span continues into a position that breaks."""
    inside = 0
    for at in range(len(labels)):
        inside += labels[at] > 0
    spans, count = np.empty((inside, 3), np.int32), 0
    for at in range(len(labels)):
        if labels[at]:
            kind, place = divmod(labels[at] - 1, PLACES)
            follows = count > 0 and spans[count - 1, 1] == at and not breaks[at]
            if not follows or place in (BEGIN, SINGLE):
                spans[count, 0], spans[count, 2] = at, kind
                count += 1
            spans[count - 1, 1] = at + 1
    return spans[:count]
