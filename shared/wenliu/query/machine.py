"""Four things that the processor can do and Numba has no name for."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array


def _instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(definition)


@_instruction
def count_bits(_: Any, bits: Any) -> Any:
    return numba.int64(bits), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@_instruction
def lowest_bit(_: Any, bits: Any) -> Any:
    """Its place. Some bit is set."""
    never_zero = ir.IntType(1)(1)
    return numba.int64(bits), lambda _, builder, __, values: builder.cttz(values[0], never_zero)


@_instruction
def array_at(_: Any, address: Any, size: Any, dtype: Any) -> Any:
    """An array over memory that it does not own."""
    kind = numba.types.Array(dtype.instance_type, 1, "C")

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        array, item = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
        width = context.get_constant(numba.intp, context.get_abi_sizeof(item))
        data = builder.inttoptr(arguments[0], item.as_pointer())
        populate_array(array, data, [arguments[1]], [width], width, meminfo=None)
        return array._getvalue()

    return kind(address, size, dtype), generate


@_instruction
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring an item into the cache. Any index is harmless."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        item = builder.gep(
            context.make_array(array)(context, builder, arguments[0]).data, arguments[1:]
        )
        address = builder.bitcast(item, ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[ir.IntType(32)] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        # For reading, to be kept close, data rather than code.
        builder.call(function, [address, *map(ir.IntType(32), (0, 3, 1))])

    return numba.void(array, numba.int64), generate
