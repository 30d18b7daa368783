"""The input of every trainer: the task's shape, and labelled sequences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenliu.native.jit import I32, U8, U64, Bools


class Task(NamedTuple):
    allowed: Bools  # [before, after], where the last index is either end of the sequence
    window: int
    reach: int  # the window starts this many positions before its key's


class Example(NamedTuple):
    keys: U64  # [template, position]; 0 is no feature, and template 0 is the symbol itself
    labels: U8


def index_features(sequences: Sequence[U64], min_count: int = 1) -> tuple[U64, list[I32]]:
    """The keys by falling frequency, and each sequence as `rows[position, template]`.

    Rows count from 1: row 0 stands for no key, or one that is too rare.
    """
    all_keys = np.concatenate([keys.T for keys in sequences])
    keys = np.unique(all_keys)
    indices = np.searchsorted(keys, all_keys)
    counts = np.where(keys > 0, np.bincount(indices.ravel()), 0)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    rows = np.zeros(len(keys), np.int32)
    rows[order] = np.arange(1, len(order) + 1)
    ends = np.cumsum([keys.shape[1] for keys in sequences])
    return keys[order], np.split(rows[indices], ends[:-1])
