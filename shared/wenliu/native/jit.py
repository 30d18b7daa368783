"""The decorators that compile hot code with Numba, and the array types that it takes."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import intrinsic
from numpy.typing import NDArray

from wenliu.native.cache import KernelCache
from wenliu.native.checks import CHECKED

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

_COMMON: dict[str, Any] = {"error_model": "numpy", "boundscheck": CHECKED}

# Numba compiles a kernel anew for each constant or narrow integer that it is called with, unless
# the argument goes through one of these.
as_int64 = cast(Callable[[Any], int], np.int64)
as_bool = cast(Callable[[Any], bool], np.bool_)


def kernel(function: Function) -> Function:
    """Compile on first call, keep the result on disk, and run without the GIL."""
    return _cached(function, nogil=True)


def noalloc(function: Function) -> Function:
    """A `kernel` without reference counting, which costs an atomic operation for each slice.

    It can neither allocate an array nor return one.
    """
    return _cached(function, nogil=True, _nrt=False)


def noalloc_inline(function: Function) -> Function:
    """Without reference counting, and always inlined by LLVM, which drops its unused results."""
    return _cached(function, _nrt=False, forceinline=True)


def _cached(function: Function, **options: bool) -> Function:
    compiled: Any = numba.njit(**_COMMON, **options)(function)  # type: ignore[call-overload]
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Inlined by Numba before typing, so constant arguments stay constants and no call is made."""
    return cast(Function, numba.njit(inline="always", **_COMMON)(function))


def llvm_intrinsic(definition: Callable[..., Any]) -> Any:
    """Numba's `intrinsic`: `definition` returns a signature and a function that emits LLVM IR."""
    return intrinsic(definition)


def entry_point(kernel: Any, *example: object) -> Callable[..., Any]:
    """The kernel compiled for the example's types, to be called without Numba's dispatch.

    Only the checked mode notices an array of another dtype or layout.
    """
    expected = tuple(map(numba.typeof, example))
    compiled: Callable[..., Any] = kernel.compile(expected)

    def checked(*arguments: object) -> Any:
        for kind, given in zip(expected, map(numba.typeof, arguments), strict=True):
            # Scalars are converted by value.
            if given != kind and not isinstance(kind, numba.types.Number | numba.types.Boolean):
                raise TypeError(f"{kernel.__name__} expected {kind}, not {given}")
        return compiled(*arguments)

    return checked if CHECKED else compiled


class _CompileNotice(event.Listener):
    """Logs once that kernels are being compiled. Loading one from the cache raises no event."""

    given = False

    def on_start(self, _: event.Event) -> None:
        if not self.given:
            self.given = True
            logging.getLogger("wenliu").info("compiling for this machine; later starts are quick")

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
