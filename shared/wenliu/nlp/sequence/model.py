"""A linear-chain model's three forms: trained weights, stored arrays and the decoder's layout."""

from typing import NamedTuple

import numpy as np

from wenliu.core.models.files import Arrays
from wenliu.native.jit import F32, I16, I32, U32, U64, Records
from wenliu.native.perfect_hash import aligned_zeros, build_table
from wenliu.nlp.sequence.decoder import (
    DIRECT_KEYS,
    FORBIDDEN,
    MAX_LABELS,
    PADDING,
    Chain,
    pack_transitions,
    stride_for,
)

# The largest weight of a `Chain`. At a byte each, a row is one cache line.
PRECISION = 127


class Weights(NamedTuple):
    keys: U64  # the most frequent first, so that their rows share the cache
    emissions: F32  # [key, offset in the window, label]
    transitions: F32  # [before, after]; the last index is either end; -inf where forbidden
    reach: int


def to_arrays(
    weights: Weights, prefix: str = "", prune: float = 0.0, precision: int = PRECISION
) -> Arrays:
    """Quantise to integers. Keys with no weight above `prune` times the largest are dropped."""
    allowed = np.isfinite(weights.transitions)
    sizes = np.abs(weights.emissions).max(axis=(1, 2))
    largest = max(sizes.max(initial=1e-9), np.abs(weights.transitions[allowed]).max())
    kept = sizes > largest * max(prune, 0.5 / precision)
    scale = precision / largest
    transitions = np.where(allowed, np.rint(weights.transitions * scale), FORBIDDEN)
    return {
        f"{prefix}keys": weights.keys[kept],
        f"{prefix}emissions": np.rint(weights.emissions[kept] * scale).astype(np.int16),
        f"{prefix}transitions": transitions.astype(np.int32),
        f"{prefix}reach": np.array(weights.reach),
    }


def unpack_chain(arrays: Arrays, labels: int, prefix: str = "") -> tuple[U64, I16, I32, int]:
    """The keys, a weight row for each, the packed transitions and the reach, for the decoder."""
    keys, emissions = arrays[f"{prefix}keys"].astype(np.uint64), arrays[f"{prefix}emissions"]
    transitions, reach = arrays[f"{prefix}transitions"], int(arrays[f"{prefix}reach"])
    count, window, stored_labels = emissions.shape
    # Kernels check no bounds, so an untrusted file is validated here.
    if not (
        0 < labels == stored_labels <= MAX_LABELS
        and keys.shape == (count,)
        and np.diff(np.sort(keys)).all()
        and transitions.shape == (labels + 1, labels + 1)
        and 0 <= reach < window
    ):
        raise ValueError("its arrays do not fit together")
    stride = stride_for(labels)
    weights = np.zeros((count, -(-window * stride // PADDING) * PADDING), np.int16)
    for place in range(window):
        weights[:, place * stride : place * stride + labels] = emissions[:, place]
    packed = pack_transitions(transitions.clip(FORBIDDEN, -FORBIDDEN).astype(np.int32))
    return keys, weights, packed, reach


def load_chain(arrays: Arrays, labels: int, prefix: str = "") -> Chain:
    keys, weights, transitions, reach = unpack_chain(arrays, labels, prefix)
    small = keys < DIRECT_KEYS
    direct = int(keys[small].max(initial=0)) + 1
    count = direct + int(np.count_nonzero(~small))
    rows = keys.astype(np.uint32)
    rows[~small] = np.arange(direct, count)
    hashed = build_table(keys[~small], rows[~small])
    quantised = weights.clip(-PRECISION, PRECISION).astype(np.int8)
    return Chain(direct, hashed, place_rows(quantised, rows, count), transitions, reach)


def place_rows(weights: Records, rows: U32, count: int) -> Records:
    """A cache-line-aligned matrix of `count` rows, with `weights` at `rows` and zeros elsewhere."""
    placed = aligned_zeros(count * weights.shape[1], weights.dtype.type).reshape(count, -1)
    placed[rows] = weights
    return placed
