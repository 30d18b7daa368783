"""What every trainer is given."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenliu.native.jit import I32, U8, U64, Bools


class Task(NamedTuple):
    allowed: Bools  # [before, after], where the last index is either end of the sequence
    window: int
    reach: int


class Example(NamedTuple):
    keys: U64  # [template, position]; 0 is no feature, and template 0 is the symbol itself
    labels: U8


def number_keys(sequences: Sequence[U64], min_count: int = 1) -> tuple[U64, list[I32]]:
    """The keys by falling frequency, and each sequence as `rows[position, template]`.

    Rows count from 1: row 0 stands for no key, or one that is too rare.
    """
    every = np.concatenate([keys.T for keys in sequences])
    keys = np.unique(every)
    places = np.searchsorted(keys, every)
    counts = np.bincount(places.ravel()) * (keys > 0)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    rows = np.zeros(len(keys), np.int32)
    rows[order] = np.arange(1, len(order) + 1)
    ends = np.cumsum([keys.shape[1] for keys in sequences])
    return keys[order], np.split(rows[places], ends[:-1])
