"""Kernels that allocate nothing."""

from typing import cast

import numba

from wenliu.kernels import Function


def loop(function: Function) -> Function:
    """Like `kernel`, but it counts no references, which costs an atomic operation for each slice.

    So it can neither make an array nor return one.
    """
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)(function)
    return cast(Function, compiled)


def accessor(function: Function) -> Function:
    """A `loop` that is always compiled into its caller, which then pays only for what it uses."""
    compiled = numba.njit(cache=True, error_model="numpy", _nrt=False, forceinline=True)(function)
    return cast(Function, compiled)
