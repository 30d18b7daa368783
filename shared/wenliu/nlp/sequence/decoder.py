"""From the features of a sequence to its best labels.

A task describes each position by one key for each of its templates: `keys[template, position]`.
A key has one row of weights, which scores every label at every place of a window around the
position. One look-up thus stands for several features of a textbook model.

The steps are inlined, so that their loops unroll for a caller whose sizes are constants.
"""

from typing import NamedTuple

import numpy as np

from wenliu.native import simd
from wenliu.native.intrinsics import choose, prefetch
from wenliu.native.jit import I8, I16, I32, U8, U32, U64, inline, kernel
from wenliu.native.memory import scratch, unchecked
from wenliu.native.perfect_hash import look_up, look_up_all
from wenliu.native.simd import Lanes

# Smaller keys, such as characters and classes, are their own rows. Larger ones are hashes.
DIRECT_KEYS = 1 << 18
# A row is padded to a multiple of this many weights.
PADDING = 16
# How many positions ahead rows are fetched.
AHEAD = 24

# A path's score carries the label that it came from in its low bits, so that one `maximum` finds
# both. That leaves 24 bits for scores, so now and then they are made relative to the best path.
LABEL_BITS = 8
LABEL_MASK = (1 << LABEL_BITS) - 1
LEVELLED_EVERY = 32
FORBIDDEN = -(1 << 20)
MAX_LABELS = 96
# Added to a score, it outweighs any features, and the sum still fits 16 bits.
DECISIVE = 1 << 14


class Chain(NamedTuple):
    direct: int  # the keys below this are their own rows; row 0 is all zeros
    hashed: U64  # a table of the rows of other keys
    weights: I8  # [row, place in the window * stride + label], then padding
    moves: I32  # see `pack_moves`
    reach: int  # the window starts this many places before its position


def stride_for(labels: int) -> int:
    """The room that a position's labels take in a row."""
    return -(-labels // 4) * 4


def pack_moves(transitions: I32) -> I32:
    """From `transitions[before, after]`, whose last row and column are the sequence's two ends.

    The result has a row for each label, then one for the start and one for the end.
    """
    labels = len(transitions) - 1
    moves = np.zeros((labels + 2, MAX_LABELS), np.int32)
    moves[:, :labels] = np.vstack([transitions[:, :-1], transitions[:-1, -1]]) << LABEL_BITS
    moves[:labels] += np.arange(labels, dtype=np.int32)[:, None]
    return moves


@kernel
def label_keys(chain: Chain, keys: U64) -> U8:
    """For a chain of any size."""
    rows, labels = find_rows(chain, keys), len(chain.moves) - 2
    weights, length, stride = chain.weights, keys.shape[1], (labels + 3) // 4 * 4
    scores = np.zeros(length * stride + weights.shape[1] + MAX_LABELS, np.int32)
    for at in range(length):
        window = scores[at * stride :]
        for row in rows[:, at]:
            for column in range(weights.shape[1]):
                window[column] += weights[row, column]
    own = scores[chain.reach * stride : (chain.reach + length) * stride]
    return label_scores(own.reshape(length, stride), chain.moves)


@kernel
def label_scores(scores: I32, moves: I32) -> U8:
    """MAX_LABELS scores past the last row must be readable."""
    return best_path(scores, moves, len(moves) - 2, MAX_LABELS)


@kernel
def find_rows(chain: Chain, keys: U64) -> U32:
    direct, hashed = np.uint64(chain.direct), chain.hashed
    rows, found = np.empty(keys.shape, np.uint32), scratch(keys.shape[1], np.uint32)
    for template in range(len(keys)):
        own, hashes = keys[template], 0
        for at in range(len(own)):
            rows[template, at] = own[at]
            hashes += own[at] >= direct
        if 2 * hashes > len(own):
            look_up_all(hashed, own, found)
            for at in range(len(own)):
                rows[template, at] = choose(own[at] < direct, rows[template, at], found[at])
        elif hashes:
            for at in range(len(own)):
                if own[at] >= direct:
                    rows[template, at] = look_up(hashed, own[at])
    return rows


@inline
def sum_rows(weights: I8, rows: U32, templates: int, width: int, stride: int, reach: int) -> I16:
    """`scores[position, label]`. Memory past the last row is readable, for whole vectors."""
    length = rows.shape[1]
    scores: I16 = scratch((length + 2) * stride + width, np.int16)
    window = simd.load(weights, 0, width, np.int16)
    for at in range(length):
        for template in range(templates // 2):  # the first ones have the most keys
            prefetch(weights, rows[template, np.uint64(min(at + AHEAD, length - 1))] * width)
        window = simd.part(window, stride, width, np.int16)
        window = simd.add(window, sum_at(weights, rows, at, templates, width))
        simd.store(scores, at * stride, simd.part(window, 0, stride, np.int16))
    simd.store(scores, (length - 1) * stride, window)
    return scores[reach * stride : (reach + length) * stride].reshape(length, stride)


@inline
def sum_at(weights: I8 | I16, rows: U32, at: int, templates: int, width: int) -> Lanes:
    """What the keys of one position give to its window."""
    total = simd.load(weights, rows[0, np.uint64(at)] * width, width, np.int16)
    for template in range(1, templates):
        row = simd.load(weights, rows[template, np.uint64(at)] * width, width, np.int16)
        total = simd.add(total, row)
    return total


@inline
def best_path(scores: I16 | I32, moves: I32, labels: int, size: int) -> U8:
    """The Viterbi algorithm, with the best total for each label in one vector of `size` lanes."""
    length, stride = scores.shape
    trail = scratch(length * size, np.uint8)
    totals = best = first_moves(moves, labels, size)
    for at in range(length):
        simd.store(trail, at * size, best)
        totals = add_scores(best, simd.load(scores, at * stride, size, np.int32))
        if (at + 1) % LEVELLED_EVERY == 0:
            leader = simd.lane(totals, 0)
            for label in range(1, labels):
                leader = max(leader, simd.lane(totals, label))
            totals = simd.add(totals, -leader)
        best = best_moves(totals, moves, labels, size)
    return trace_back(trail, totals, moves, labels, size)


@inline
def first_moves(moves: I32, labels: int, size: int) -> Lanes:
    return simd.load(moves, labels * MAX_LABELS, size, np.int32)


@inline
def add_scores(best: Lanes, scores: Lanes) -> Lanes:
    return simd.add(simd.mask(best, ~LABEL_MASK), simd.shift_left(scores, LABEL_BITS))


@inline
def best_moves(totals: Lanes, moves: I32, labels: int, size: int) -> Lanes:
    best = simd.add(simd.load(moves, 0, size, np.int32), simd.lane(totals, 0))
    for before in range(1, labels):
        move = simd.load(moves, before * MAX_LABELS, size, np.int32)
        best = simd.maximum(best, simd.add(move, simd.lane(totals, before)))
    return best


@inline
def trace_back(trail: U8, totals: Lanes, moves: I32, labels: int, size: int) -> U8:
    last = simd.lane(totals, 0) + moves[labels + 1, 0]
    for label in range(1, labels):
        last = max(last, simd.lane(totals, label) + moves[labels + 1, label] + label)
    last &= LABEL_MASK
    path = np.empty(len(trail) // size, np.uint8)
    for at in range(len(path) - 1, -1, -1):
        path[np.uint64(at)] = last
        if size == 4:  # a shift waits half as long for `last` as a load does
            last = unchecked(trail, np.uint32)[at] >> 8 * last & 3
        else:
            last = trail[np.uint64(at * size + last)]
    return path
