"""The ways in which hot loops are compiled, and the array types that they take."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import intrinsic
from numpy.typing import NDArray

from wenliu.native.cache import KernelCache

U8 = NDArray[np.uint8]
U16 = NDArray[np.uint16]
U32 = NDArray[np.uint32]
U64 = NDArray[np.uint64]
I8 = NDArray[np.int8]
I16 = NDArray[np.int16]
I32 = NDArray[np.int32]
I64 = NDArray[np.int64]
F32 = NDArray[np.float32]
F64 = NDArray[np.float64]
Bools = NDArray[np.bool_]
Records = NDArray[Any]

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a kernel anew for each constant or narrow integer that it is called with, unless
# the argument goes through one of these.
as_int64 = cast(Callable[[Any], int], np.int64)
as_bool = cast(Callable[[Any], bool], np.bool_)


def kernel(function: Function) -> Function:
    """Compile on first call, keep the result on disk, and run without the GIL."""
    return _cached(function, nogil=True)


def loop(function: Function) -> Function:
    """Like `kernel`, but it counts no references, which costs an atomic operation for each slice.

    So it can neither make an array nor return one.
    """
    return _cached(function, nogil=True, _nrt=False)


def accessor(function: Function) -> Function:
    """A `loop` that is always compiled into its caller, which then pays only for what it uses."""
    return _cached(function, _nrt=False, forceinline=True)


def _cached(function: Function, **options: bool) -> Function:
    compiled: Any = numba.njit(error_model="numpy", **options)(function)  # type: ignore[call-overload]
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """A small step of other kernels: as a real call it would count references to its arrays."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


def instruction(definition: Callable[..., Any]) -> Any:
    """A step of kernels that is written in LLVM's own terms: see `intrinsics.py`."""
    return intrinsic(definition)


def entry_point(kernel: Any, *example: object) -> Callable[..., Any]:
    """The kernel's code for arguments like these, called without a look at their types."""
    compiled: Callable[..., Any] = kernel.compile(tuple(map(numba.typeof, example)))
    return compiled


class _CompileNotice(event.Listener):
    """Explains the wait, once. A kernel that is read from the cache raises no event."""

    given = False

    def on_start(self, _: event.Event) -> None:
        if not self.given:
            self.given = True
            logging.getLogger("wenliu").info("compiling for this machine; later starts are quick")

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
