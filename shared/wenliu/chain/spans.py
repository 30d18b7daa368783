"""Typed spans, such as names or the parts of an address, as labels of a chain.

Label 0 is outside any span. Each type then has four: Begin, Middle, End and Single.
"""

from collections.abc import Iterable

import numpy as np

from wenliu.chain.examples import Task
from wenliu.kernels import I32, U8, Bools, kernel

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


@kernel
def labelled_spans(labels: U8, breaks: Bools) -> I32:
    """Rows of first position, end and type. No span continues into a position that breaks."""
    spans, count = np.empty((len(labels), 3), np.int32), 0
    for at in range(len(labels)):
        if labels[at]:
            kind, place = divmod(labels[at] - 1, PLACES)
            follows = count > 0 and spans[count - 1, 1] == at and not breaks[at]
            if not follows or place in (BEGIN, SINGLE):
                spans[count, 0], spans[count, 2] = at, kind
                count += 1
            spans[count - 1, 1] = at + 1
    return spans[:count]
