"""Damerau-Levenshtein distance, as optimal string alignment."""

import numpy as np

from wenliu.native.jit import I32, U32, as_int64, kernel, noalloc


@kernel
def new_table(word: U32, max_edits: int) -> I32:
    """Scratch memory for `edit_distance`, to be reused for one `word`."""
    table = np.empty((len(word) + max_edits + 1, len(word) + 1), np.int32)
    for column in range(len(word) + 1):
        table[0, column] = column
    return table


@noalloc
def edit_distance(word: U32, other: U32, max_edits: int, table: I32) -> tuple[int, int]:
    """The distances to `other` and to its nearest prefix. They are exact up to `max_edits`."""
    to_prefix = as_int64(len(word))
    if not len(other):
        return to_prefix, to_prefix
    for row in range(1, min(len(other), len(word) + max_edits) + 1):
        letter, least = other[row - 1], row
        table[row, 0] = row
        for column in range(1, len(word) + 1):
            best = min(table[row - 1, column], table[row, column - 1]) + 1
            best = min(best, table[row - 1, column - 1] + (letter != word[column - 1]))
            swappable = row > 1 and column > 1 and letter == word[column - 2]
            if swappable and other[row - 2] == word[column - 1]:
                best = min(best, table[row - 2, column - 2] + 1)
            table[row, column], least = best, min(least, best)
        to_prefix = min(to_prefix, table[row, len(word)])
        if least > max_edits:
            break
        if row == len(other):
            return as_int64(table[row, len(word)]), to_prefix
    return max_edits + 1, to_prefix


@kernel
def edit_distances(word: U32, letters: U32, bounds: I32, max_edits: int) -> I32:
    """`edit_distance` to many words. Word i is `letters[bounds[i] : bounds[i + 1]]`."""
    distances, table = np.empty(len(bounds) - 1, np.int32), new_table(word, max_edits)
    for at in range(len(distances)):
        other = letters[bounds[at] : bounds[at + 1]]
        distances[at] = edit_distance(word, other, max_edits, table)[0]
    return distances
