"""Typed spans, such as entities or the parts of an address, in the BIOES labelling scheme.

Label 0 is outside any span. Each type then has four labels: Begin, Middle, End and Single.
"""

from collections.abc import Iterable

import numpy as np

from wenliu.native import simd
from wenliu.native.jit import I16, I32, U8, Bools, inline, kernel
from wenliu.native.memory import scratch, unchecked
from wenliu.nlp.sequence.decoder import CONSTRAINT_SCORE, LABEL_BITS, viterbi
from wenliu.nlp.sequence.examples import Task

SPAN_POSITIONS = 4
BEGIN, MIDDLE, END, SINGLE = range(SPAN_POSITIONS)


def label_count(types: int) -> int:
    return 1 + SPAN_POSITIONS * types


def span_task(types: int, window: int, reach: int) -> Task:
    edge = label_count(types)
    firsts = np.arange(1, edge, SPAN_POSITIONS)
    allowed = np.zeros((edge + 1, edge + 1), np.bool_)
    closing = [0, edge, *(firsts + END), *(firsts + SINGLE)]
    opening = [0, edge, *(firsts + BEGIN), *(firsts + SINGLE)]
    allowed[np.ix_(closing, opening)] = True
    for first in firsts:
        allowed[np.ix_(first + np.array([BEGIN, MIDDLE]), first + np.array([MIDDLE, END]))] = True
    return Task(allowed, window, reach)


def spans_to_labels(length: int, spans: Iterable[tuple[int, int, int]]) -> U8:
    """From (first position, end, type). A span that overlaps an earlier one is left out."""
    labels = np.zeros(length, np.uint8)
    for start, end, kind in spans:
        if start < end and not labels[start:end].any():
            places = [SINGLE] if end - start == 1 else [BEGIN, *[MIDDLE] * (end - start - 2), END]
            labels[start:end] = 1 + SPAN_POSITIONS * kind + np.array(places)
    return labels


@inline
def sparse_viterbi(scores: I16, transitions: I32, labels: int, size: int) -> U8:
    """Viterbi with exact pruning: the same path as `viterbi`, but faster when spans are few.

    A run of non-zero labels is on the best path only if it scores at least as much as label 0
    would. Kadane's maximum-subarray algorithm, run in both directions, bounds the gain of any run
    through each position. Viterbi then decodes only the candidate positions, with one position
    forced to label 0 before each group of them.

    `scores` is `[position, size]`, must not be empty, and is overwritten.
    """
    length = len(scores)
    entry_bounds, exit_cost, start_bound, end_bound = _transition_bounds(transitions, labels, size)
    entry_bound, gains = simd.load(entry_bounds, 0, size, np.int16), scratch(length, np.int32)
    for at in range(length):
        best = simd.reduce_max(simd.add(simd.load(scores, at * size, size, np.int16), entry_bound))
        gains[at] = best - unchecked(scores)[at * size]
    gains[0] += start_bound
    gains[-1] += end_bound
    best_ending, run = scratch(length, np.int32), 0  # the best gain of a run that ends here
    for at in range(length):
        best_ending[at] = run = max(run, 0) + gains[at]

    positions, first, run, precedes_candidate = scratch(length, np.uint32), length, 0, True
    for at in range(length - 1, -1, -1):
        is_candidate = best_ending[np.uint64(at)] + run >= exit_cost
        run = max(run + gains[np.uint64(at)], 0)
        if is_candidate | precedes_candidate:
            first -= 1
            positions[np.uint64(first)] = at
            simd.store(scores, first * size, simd.load(scores, at * size, size, np.int16))
            # Branch-free, since `is_candidate` is unpredictable.
            unchecked(scores)[first * size] += CONSTRAINT_SCORE * (not is_candidate)
        precedes_candidate = is_candidate
    found = viterbi(scores[first:], length - first, transitions, labels, size)
    path = np.zeros(length, np.uint8)
    for at in range(len(found)):
        path[positions[np.uint64(first + at)]] = found[at]
    return path


@inline
def _transition_bounds(transitions: I32, labels: int, size: int) -> tuple[I16, int, int, int]:
    """Bounds on packed `transitions`, relative to the transition from label 0 to itself.

    Returns the largest gain of entering each label, the smallest cost of leaving a run, and a
    run's largest extra gain at the start and at the end of the sequence.
    """
    entry_bounds, outside_score = scratch(size, np.int16), transitions[0, 0] >> LABEL_BITS
    entry_bounds[:] = -CONSTRAINT_SCORE
    exit_cost, start_bound, end_bound = CONSTRAINT_SCORE, 0, -CONSTRAINT_SCORE
    for label in range(1, labels):
        into = transitions[0, label]
        for before in range(1, labels):
            into = max(into, transitions[before, label])
        entry_bounds[label] = entry_bound = max(
            (into >> LABEL_BITS) - outside_score, -CONSTRAINT_SCORE
        )
        exit_cost = min(exit_cost, outside_score - (transitions[label, 0] >> LABEL_BITS))
        start_bound = max(
            start_bound,
            (transitions[labels, label] - transitions[labels, 0] >> LABEL_BITS) - entry_bound,
        )
        end_bound = max(
            end_bound, transitions[labels + 1, label] - transitions[labels + 1, 0] >> LABEL_BITS
        )
    return entry_bounds, exit_cost, start_bound, max(end_bound + exit_cost, 0)


@kernel
def labels_to_spans(labels: U8, breaks: Bools) -> I32:
    """Rows of (first position, end, type). A span is split before any position in `breaks`."""
    inside = 0
    for at in range(len(labels)):
        inside += labels[at] > 0
    spans, count = np.empty((inside, 3), np.int32), 0
    for at in range(len(labels)):
        if labels[at]:
            kind, place = divmod(labels[at] - 1, SPAN_POSITIONS)
            follows = count > 0 and spans[count - 1, 1] == at and not breaks[at]
            if not follows or place in (BEGIN, SINGLE):
                spans[count, 0], spans[count, 2] = at, kind
                count += 1
            spans[count - 1, 1] = at + 1
    return spans[:count]
