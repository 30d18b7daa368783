"""How a kernel learns that its query must stop. See `deadlines`."""

import ctypes
import time
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils

from wenliu.native.deadlines import CPU_TIME, LIMITS_KEY, STOPPED, WALL_TIME
from wenliu.native.jit import llvm_intrinsic, noalloc
from wenliu.native.memory import array_at

_WALL_CLOCK, _CPU_CLOCK = time.CLOCK_MONOTONIC, time.CLOCK_THREAD_CPUTIME_ID
_POINTER, _INT, _LONG = cgutils.voidptr_t, ir.IntType(32), ir.IntType(64)
# By name, since a cached kernel cannot hold an address.
_KEY_SYMBOL = "wenliu_limits_key"
binding.add_symbol(_KEY_SYMBOL, LIMITS_KEY)
for _name in "PyThread_tss_get", "clock_gettime":
    binding.add_symbol(_name, ctypes.cast(ctypes.pythonapi[_name], ctypes.c_void_p).value)


def _call(builder: Any, result: Any, name: str, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


@llvm_intrinsic
def _limits_address(_: Any) -> Any:
    """0 if this thread has none."""

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        module = builder.module
        key = module.globals.get(_KEY_SYMBOL) or ir.GlobalVariable(
            module, ir.IntType(8), _KEY_SYMBOL
        )
        return builder.ptrtoint(_call(builder, _POINTER, "PyThread_tss_get", key), _LONG)

    return numba.int64(), emit


@llvm_intrinsic
def _nanoseconds(_: Any, clock: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        now = cgutils.alloca_once(builder, ir.ArrayType(_LONG, 2))
        _call(builder, _INT, "clock_gettime", arguments[0], builder.bitcast(now, _POINTER))
        seconds, rest = cgutils.unpack_tuple(builder, builder.load(now), 2)
        return builder.add(builder.mul(seconds, _LONG(10**9)), rest)

    return numba.int64(numba.int32), emit


@noalloc
def is_overdue() -> bool:
    """It reads the clock, so ask once in a few microseconds at most. Once true, it stays so."""
    address = _limits_address()
    if not address:
        return False
    limits = array_at(address, 3, np.int64)
    is_late = not limits[STOPPED] and _nanoseconds(_WALL_CLOCK) >= limits[WALL_TIME]
    if is_late and _nanoseconds(_CPU_CLOCK) >= limits[CPU_TIME]:
        limits[STOPPED] = 1
    return bool(limits[STOPPED])
