"""The token hash, which is part of the stored format and of every model."""

import numpy as np

from wenliu.native.jit import U32, inline

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def extend_hash(state: np.uint64, value: int | np.integer) -> np.uint64:
    """Mix a character or a hash into `state` by multiply and xorshift. Start from GOLDEN."""
    mixed = (state ^ np.uint64(value)) * GOLDEN
    return mixed ^ (mixed >> np.uint64(32))


@inline
def span_hash(chars: U32, start: int, end: int) -> np.uint64:
    """A word's hash in the `words` column is the low 32 bits of this."""
    state = GOLDEN
    for at in range(start, end):
        state = extend_hash(state, chars[at])
    return state
