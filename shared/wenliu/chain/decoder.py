"""From the features of a sequence to its best labels.

A task describes each position by one key for each of its templates: `keys[template, position]`.
A key has one row of weights, which scores every label at every place of a window around the
position. One look-up thus stands for several features of a textbook model.
"""

from typing import NamedTuple

import numpy as np

from wenliu.chain import lanes
from wenliu.chain.lanes import LANES
from wenliu.chain.table import look_up
from wenliu.kernels import I8, I16, I32, U8, U32, U64, inline, kernel

# Smaller keys, such as characters and classes, index an array. Larger ones are hashes.
DIRECT_KEYS = 1 << 18

# A path's score carries the label that it came from in its low bits, so that one `maximum` finds
# both. That leaves 24 bits for scores, which are kept relative to the best path.
LABEL_BITS = 8
MAX_LABELS = (1 << LABEL_BITS) - 1
FORBIDDEN = -(1 << 20)
FLOOR = 2 * FORBIDDEN << LABEL_BITS


class Chain(NamedTuple):
    direct: I32  # the row of each small key; row 0 is all zeros
    hashed: U64  # a table of the rows of other keys
    weights: I8  # [row, place in the window * stride + label], padded to pairs of vectors
    moves: I32  # see `pack_moves`
    reach: int  # the window starts this many places before its position


def stride_for(labels: int) -> int:
    """The room that a position's labels take in a row: whole half vectors."""
    return -(-labels // 4) * 4


def pack_moves(transitions: I32) -> I32:
    """From `transitions[before, after]`, whose last row and column are the sequence's two ends.

    The result has a row for each label, then one for the start and one for the end.
    """
    labels = len(transitions) - 1
    moves = np.zeros((labels + 2, -(-labels // LANES) * LANES), np.int32)
    moves[:, :labels] = np.vstack([transitions[:, :-1], transitions[:-1, -1]]) << LABEL_BITS
    moves[:labels] += np.arange(labels, dtype=np.int32)[:, None]
    return moves


@kernel
def label_keys(chain: Chain, keys: U64) -> U8:
    rows, labels = find_rows(chain, keys), len(chain.moves) - 2
    width, stride = chain.weights.shape[1], (labels + 3) // 4 * 4
    scores = sum_rows(chain.weights, width, rows, len(keys), stride, chain.reach)
    return best_path(scores, chain.moves, labels)


@kernel
def label_scores(scores: I32, moves: I32) -> U8:
    return best_path(scores, moves, len(moves) - 2)


@inline
def find_rows(chain: Chain, keys: U64) -> U32:
    direct, hashed, weights = chain.direct, chain.hashed, chain.weights
    rows = np.empty(keys.shape, np.uint32)
    for template in range(len(keys)):
        for at in range(keys.shape[1]):
            key = keys[template, at]
            small = key < np.uint64(DIRECT_KEYS)
            rows[template, at] = row = direct[key] if small else look_up(hashed, key)
            lanes.prefetch(weights, row * weights.shape[1])
    return rows


# The next two are inlined, so that their loops unroll for a caller whose sizes are constants.


@inline
def sum_rows(
    weights: I8 | I16, width: int, rows: U32, templates: int, stride: int, reach: int
) -> I32:
    """`scores[position, label]`. Memory past the last row is readable, for whole vectors."""
    length = rows.shape[1]
    scores = np.zeros(length * stride + width + LANES, np.int32)
    for lane in range(0, width, 2 * LANES):
        # Neighbours' windows may overlap by half a vector, and reading that back at once stalls.
        for parity in range(2):
            for at in range(parity, length, 2):
                place = at * stride + lane
                low, high = lanes.load(scores, place), lanes.load(scores, place + LANES)
                for template in range(templates):
                    row = np.int64(rows[template, np.uint64(at)]) * width + lane
                    low = lanes.add(low, lanes.load(weights, row))
                    high = lanes.add(high, lanes.load(weights, row + LANES))
                lanes.store(scores, place, low)
                lanes.store(scores, place + LANES, high)
    return scores[reach * stride : (reach + length) * stride].reshape(length, stride)


@inline
def best_path(scores: I32, moves: I32, labels: int) -> U8:
    """The Viterbi algorithm."""
    length, stride = scores.shape
    width = (labels + LANES - 1) // LANES * LANES
    score_bits, shift = lanes.splat(~MAX_LABELS), lanes.splat(LABEL_BITS)
    trail = np.empty((length, width), np.int32)
    totals = np.zeros((2, width), np.int32)  # of the best path to each label, here and before
    for at in range(length):
        for lane in range(0, width, LANES):
            if at == 0:
                best = lanes.load(moves, labels * width + lane)
            else:
                best = leader = lanes.splat(2 * FLOOR)
                for before in range(labels):
                    so_far = lanes.splat(totals[~at & 1, before])
                    leader = lanes.maximum(leader, so_far)
                    move = lanes.load(moves, before * width + lane)
                    best = lanes.maximum(best, lanes.add(so_far, move))
                best = lanes.maximum(lanes.subtract(best, leader), lanes.splat(FLOOR))
            lanes.store(trail, at * width + lane, best)
            here = lanes.shift_left(lanes.load(scores, at * stride + lane), shift)
            best = lanes.add(lanes.mask(best, score_bits), here)
            lanes.store(totals, (at & 1) * width + lane, best)

    last = 2 * FLOOR
    for label in range(labels):
        last = max(last, totals[~length & 1, label] + moves[-1, label] + label)
    path = np.empty(length, np.uint8)
    for at in range(length - 1, -1, -1):
        path[np.uint64(at)] = last & MAX_LABELS
        last = trail[np.uint64(at), last & MAX_LABELS]
    return path
