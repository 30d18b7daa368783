"""Ways to compile that the index and the query engine need beside `kernel`."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from wenliu.kernels import Function, cached

# Numba compiles a kernel anew for each constant or narrow integer that it is called with, unless
# the argument goes through one of these.
wide = cast(Callable[[Any], int], np.int64)
truth = cast(Callable[[Any], bool], np.bool_)


def loop(function: Function) -> Function:
    """Like `kernel`, but it counts no references, which costs an atomic operation for each slice.

    So it can neither make an array nor return one.
    """
    return cached(function, nogil=True, _nrt=False)


def accessor(function: Function) -> Function:
    """A `loop` that is always compiled into its caller, which then pays only for what it uses."""
    return cached(function, _nrt=False, forceinline=True)
