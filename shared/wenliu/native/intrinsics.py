"""Processor instructions that Numba does not offer."""

from typing import Any

import numba
from llvmlite import ir

from wenliu.native.jit import llvm_intrinsic
from wenliu.native.memory import item_pointer, vector_pointer
from wenliu.native.simd import broadcast, vector_type


@llvm_intrinsic
def popcount(_: Any, bits: Any) -> Any:
    return numba.int64(bits), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@llvm_intrinsic
def trailing_zeros(_: Any, bits: Any) -> Any:
    """Count trailing zeros. The input must not be 0."""
    never_zero = ir.IntType(1)(1)
    return numba.int64(bits), lambda _, builder, __, values: builder.cttz(values[0], never_zero)


@llvm_intrinsic
def mask_at_least(_: Any, array: Any, first: Any, least: Any) -> Any:
    """A vector comparison: bit `i` of 64 is `array[first + i] >= least`. Integers are unsigned."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        kind = vector_type(array.dtype, 64)
        address = vector_pointer(context, builder, array, arguments[0], arguments[1], kind)
        items, limits = builder.load(address, align=1), broadcast(builder, arguments[2], 64)
        floats = isinstance(array.dtype, numba.types.Float)
        compare = builder.fcmp_ordered if floats else builder.icmp_unsigned
        return builder.bitcast(compare(">=", items, limits), ir.IntType(64))

    return numba.uint64(array, numba.int64, array.dtype), emit


@llvm_intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to load the cache line of this item, without waiting for it. Any index is harmless."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = item_pointer(context, builder, array, values[0], values[1], ir.IntType(8))
        # For reading, into every level of the cache, as data.
        arguments = [address, *map(ir.IntType(32), (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), arguments)

    return numba.void(array, numba.intp), emit


@llvm_intrinsic
def select(_: Any, condition: Any, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise`, which LLVM is told not to turn into a branch."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = builder.select(*values)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return then(numba.boolean, then, then), emit
