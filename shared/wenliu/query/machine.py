"""Things that the processor can do and Numba has no name for."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import _empty_nd_impl, populate_array

# No multiple of a page, so that the arrays do not all compete for the same sets of the cache.
STACK_BYTES = 8192 + 320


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
def reaching(_: Any, array: Any, first: Any, least: Any) -> Any:
    """A bit for each of 64 items from `first` on, set if it is `least` or more."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        kind = ir.VectorType(context.get_data_type(array.dtype), 64)
        address = builder.bitcast(builder.gep(data, arguments[1:2]), kind.as_pointer())
        bar = builder.insert_element(kind(None), arguments[2], ir.IntType(32)(0))
        bars = builder.shuffle_vector(bar, bar, ir.VectorType(ir.IntType(32), 64)(None))
        floats = isinstance(array.dtype, numba.types.Float)
        compare = builder.fcmp_ordered if floats else builder.icmp_unsigned
        return builder.bitcast(compare(">=", builder.load(address, align=1), bars), ir.IntType(64))

    return numba.uint64(array, numba.int64, array.dtype), generate


def _borrowed(context: Any, builder: Any, kind: Any, data: Any, size: Any) -> Any:
    array, item = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
    width = context.get_constant(numba.intp, context.get_abi_sizeof(item))
    populate_array(array, builder.bitcast(data, item.as_pointer()), [size], [width], width, None)
    return array._getvalue()


@_instruction
def array_at(_: Any, address: Any, size: Any, dtype: Any) -> Any:
    """An array over memory that it does not own."""
    kind = numba.types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        return _borrowed(context, builder, kind, data, arguments[1])

    return kind(numba.int64, numba.int64, dtype), generate


@_instruction
def scratch(_: Any, size: Any, dtype: Any) -> Any:
    """Like `np.empty`, but on the stack if it is small, where nothing is allocated or counted.

    So it must outlive neither the kernel that makes it, nor that turn of a loop.
    """
    kind = numba.types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            room = builder.alloca(ir.ArrayType(ir.IntType(8), STACK_BYTES))
            room.align = 16
        array = cgutils.alloca_once_value(
            builder, _borrowed(context, builder, kind, room, arguments[0])
        )
        most = STACK_BYTES // context.get_abi_sizeof(context.get_data_type(kind.dtype))
        with builder.if_then(builder.icmp_signed(">", arguments[0], cgutils.intp_t(most))):
            builder.store(_empty_nd_impl(context, builder, kind, arguments[:1])._getvalue(), array)
        return builder.load(array)

    return kind(numba.int64, dtype), generate


@_instruction
def from_bytes(_: Any, content: Any, dtype: Any) -> Any:
    """An array over a `bytes` argument, only to be read."""
    kind = numba.types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        given = context.make_helper(builder, content, arguments[0])
        size = builder.udiv(given.nitems, cgutils.intp_t(kind.dtype.bitwidth // 8))
        return _borrowed(context, builder, kind, given.data, size)

    return kind(content, dtype), generate


def _to_bytes(_: Any, array: Any) -> Any:
    """A copy of a flat array. It reaches Python in a fifth of the time that the array would."""
    kind = numba.typeof(b"")

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        given = context.make_array(array)(context, builder, arguments[0])
        copy = context.make_helper(builder, kind)
        copy.nitems = builder.mul(given.nitems, given.itemsize)
        copy.meminfo = context.nrt.meminfo_alloc(builder, copy.nitems)
        copy.data = context.nrt.meminfo_data(builder, copy.meminfo)
        cgutils.raw_memcpy(builder, copy.data, given.data, copy.nitems, 1)
        return copy._getvalue()

    return kind(array), generate


to_bytes: Callable[[Any], bytes] = _instruction(_to_bytes)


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


def entry_point(kernel: Any, *example: object) -> Callable[..., Any]:
    """The kernel's code for arguments like these, called without a look at their types."""
    compiled: Callable[..., Any] = kernel.compile(tuple(map(numba.typeof, example)))
    return compiled
