"""Viterbi decoding of a linear-chain model.

A task gives each position one feature key for each template: `keys[template, position]`. A key
has one row of weights, which scores every label at every offset of a window around the position,
so one look-up stands for several features of a textbook model.

The steps are inlined, so that their loops unroll for a caller whose sizes are constants.
"""

from typing import NamedTuple

import numpy as np

from wenliu.native import simd
from wenliu.native.intrinsics import prefetch, select
from wenliu.native.jit import I8, I16, I32, U8, U32, U64, inline, kernel
from wenliu.native.memory import scratch, unchecked
from wenliu.native.perfect_hash import look_up, look_up_all
from wenliu.native.simd import Lanes

# Smaller keys, such as characters and classes, index the weights directly. Larger ones are hashes.
DIRECT_KEYS = 1 << 18
# A row is padded to a multiple of this many weights.
PADDING = 16
# Weight rows are prefetched this many positions ahead.
PREFETCH_DISTANCE = 24

# A path score holds its backpointer in its low bits, so that one `maximum` gives both max and
# argmax. That leaves 24 bits for the score, so the best score is periodically subtracted.
LABEL_BITS = 8
LABEL_MASK = (1 << LABEL_BITS) - 1
RENORMALISE_EVERY = 32
FORBIDDEN = -(1 << 20)
MAX_LABELS = 96
# Enforces a hard constraint: it exceeds any sum of features, and the total still fits 16 bits.
CONSTRAINT_SCORE = 1 << 14


class Chain(NamedTuple):
    direct: int  # a key below this is its own row number; row 0 is all zeros
    hashed: U64  # perfect hash table from any other key to its row
    weights: I8  # [row, offset in the window * stride + label], then padding
    transitions: I32  # see `pack_transitions`
    reach: int  # the window starts this many places before its position


def stride_for(labels: int) -> int:
    """The number of weights per position in a row: `labels`, rounded up to a multiple of 4."""
    return -(-labels // 4) * 4


def pack_transitions(transitions: I32) -> I32:
    """Pack `transitions[before, after]`, whose last row is the start and last column the end.

    The result is `[labels + 2, MAX_LABELS]`: a row for each previous label, then the start
    scores, then the end scores. Scores are shifted by LABEL_BITS, with the previous label in the
    low bits.
    """
    labels = len(transitions) - 1
    packed = np.zeros((labels + 2, MAX_LABELS), np.int32)
    packed[:, :labels] = np.vstack([transitions[:, :-1], transitions[:-1, -1]]) << LABEL_BITS
    packed[:labels] += np.arange(labels, dtype=np.int32)[:, None]
    return packed


@kernel
def decode_keys(chain: Chain, keys: U64) -> U8:
    """The best labels for `keys[template, position]`, for a chain of any shape."""
    rows, labels = find_rows(chain, keys), len(chain.transitions) - 2
    weights, length, stride = chain.weights, keys.shape[1], (labels + 3) // 4 * 4
    padded = length + MAX_LABELS // stride
    scores = np.zeros((chain.reach + padded) * stride + weights.shape[1], np.int32)
    for at in range(length):
        window = scores[at * stride :]
        for row in rows[:, at]:
            for column in range(weights.shape[1]):
                window[column] += weights[row, column]
    emissions = scores[chain.reach * stride : (chain.reach + padded) * stride]
    return decode_emissions(emissions.reshape(padded, stride), length, chain.transitions)


@kernel
def decode_emissions(scores: I32, length: int, transitions: I32) -> U8:
    """Viterbi over `length` rows of `scores[position, label]`, with packed `transitions`.

    Further rows pad `scores` to MAX_LABELS elements from the start of the last position.
    """
    return viterbi(scores, length, transitions, len(transitions) - 2, MAX_LABELS)


@kernel
def find_rows(chain: Chain, keys: U64) -> U32:
    """The weight row of each of `keys[template, position]`, or 0 for an unknown key.

    A template whose keys are mostly hashes is looked up in one batch, and any other key by key.
    """
    direct, hashed = np.uint64(chain.direct), chain.hashed
    rows, found = np.empty(keys.shape, np.uint32), scratch(keys.shape[1], np.uint32)
    for template in range(len(keys)):
        template_keys, hashed_count = keys[template], 0
        for at in range(len(template_keys)):
            rows[template, at] = template_keys[at]
            hashed_count += template_keys[at] >= direct
        if 2 * hashed_count > len(template_keys):
            look_up_all(hashed, template_keys, found)
            for at in range(len(template_keys)):
                rows[template, at] = select(
                    template_keys[at] < direct, rows[template, at], found[at]
                )
        elif hashed_count:
            for at in range(len(template_keys)):
                if template_keys[at] >= direct:
                    rows[template, at] = look_up(hashed, template_keys[at])
    return rows


@inline
def emission_scores(
    weights: I8, rows: U32, templates: int, width: int, stride: int, reach: int
) -> I16:
    """Sum the weights of `rows[template, position]` into `scores[position, stride]`.

    A vector of `width` lanes slides along the sequence, and holds the partial sums of the
    positions in the window. `weights` is `[row, width]`. `templates`, `width` and `stride` must
    be constants, the sequence must not be empty, and `reach` is at most 2. The result has one
    extra row, as padding for vector loads.
    """
    length = rows.shape[1]
    scores: I16 = scratch((length + 2) * stride + width, np.int16)
    window = simd.load(weights, 0, width, np.int16)
    for at in range(length):
        for template in range(templates // 2):  # the first ones have the most keys
            prefetch(
                weights, rows[template, np.uint64(min(at + PREFETCH_DISTANCE, length - 1))] * width
            )
        window = simd.slice_lanes(window, stride, width, np.int16)
        window = simd.add(window, sum_weights_at(weights, rows, at, templates, width))
        simd.store(scores, at * stride, simd.slice_lanes(window, 0, stride, np.int16))
    simd.store(scores, (length - 1) * stride, window)
    return scores[reach * stride : (reach + length + 1) * stride].reshape(length + 1, stride)


@inline
def sum_weights_at(weights: I8 | I16, rows: U32, at: int, templates: int, width: int) -> Lanes:
    """The sum of the weight rows `rows[:, at]`, as one vector of `width` 16-bit lanes."""
    total = simd.load(weights, rows[0, np.uint64(at)] * width, width, np.int16)
    for template in range(1, templates):
        row = simd.load(weights, rows[template, np.uint64(at)] * width, width, np.int16)
        total = simd.add(total, row)
    return total


@inline
def viterbi(scores: I16 | I32, length: int, transitions: I32, labels: int, size: int) -> U8:
    """The Viterbi algorithm, with one label's best path score in each of `size` vector lanes.

    `scores` is `[position, stride]`. It has `length` positions, and then enough padding rows to
    load `size` elements from the last one. `transitions` is packed. `size` is a constant, at least
    `labels`.
    """
    stride = scores.shape[1]
    backpointers = scratch(length * size, np.uint8)
    totals = best = start_scores(transitions, labels, size)
    for at in range(length):
        simd.store(backpointers, at * size, best)
        totals = add_emissions(best, simd.load(scores, at * stride, size, np.int32))
        if (at + 1) % RENORMALISE_EVERY == 0:
            top_score = simd.lane(totals, 0)
            for label in range(1, labels):
                top_score = max(top_score, simd.lane(totals, label))
            totals = simd.add(totals, -top_score)
        best = viterbi_step(totals, transitions, labels, size)
    return backtrace(backpointers, totals, transitions, labels, size)


@inline
def start_scores(transitions: I32, labels: int, size: int) -> Lanes:
    return simd.load(transitions, labels * MAX_LABELS, size, np.int32)


@inline
def add_emissions(best: Lanes, scores: Lanes) -> Lanes:
    """Clear the backpointer bits of `best`, and add one position's emission scores."""
    return simd.add(simd.mask(best, ~LABEL_MASK), simd.shift_left(scores, LABEL_BITS))


@inline
def viterbi_step(totals: Lanes, transitions: I32, labels: int, size: int) -> Lanes:
    """For each label, the best score over all previous labels, with its backpointer."""
    best = simd.add(simd.load(transitions, 0, size, np.int32), simd.lane(totals, 0))
    for before in range(1, labels):
        transition = simd.load(transitions, before * MAX_LABELS, size, np.int32)
        best = simd.maximum(best, simd.add(transition, simd.lane(totals, before)))
    return best


@inline
def backtrace(backpointers: U8, totals: Lanes, transitions: I32, labels: int, size: int) -> U8:
    """Add the end scores to `totals`, and follow `backpointers[position * size + label]` back."""
    last = simd.lane(totals, 0) + transitions[labels + 1, 0]
    for label in range(1, labels):
        last = max(last, simd.lane(totals, label) + transitions[labels + 1, label] + label)
    last &= LABEL_MASK
    path = np.empty(len(backpointers) // size, np.uint8)
    for at in range(len(path) - 1, -1, -1):
        path[np.uint64(at)] = last
        if size == 4:  # a shift by `last` has half the latency of a load indexed by it
            last = unchecked(backpointers, np.uint32)[at] >> 8 * last & 3
        else:
            last = backpointers[np.uint64(at * size + last)]
    return path
