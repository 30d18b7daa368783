"""Arrays that cost no `malloc` and no counting of references, for kernels with many small steps."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import _empty_nd_impl, populate_array

from wenliu.native.jit import instruction

# Larger arrays go on the heap.
SCRATCH_BYTES = 32 << 10
# Each call pays for every page of this. It is no multiple of one, so that the arrays do not all
# compete for the same sets of the cache.
REUSED_BYTES = (8 << 10) + 320


def address_of(context: Any, builder: Any, kind: Any, array: Any, at: Any, target: Any) -> Any:
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(array, [at]), target.as_pointer())


@instruction
def unchecked(_: Any, array: Any, dtype: Any = None) -> Any:
    """The array's items, or its bytes as another type, with no test for a negative index.

    It holds no reference, and Numba frees an array after its last use. So the array must be an
    argument of the kernel, or be used again later. An inlined step's argument may be neither.
    """
    pointer = types.CPointer(getattr(dtype, "dtype", array.dtype))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        item = context.get_data_type(pointer.dtype)
        return address_of(context, builder, array, values[0], ir.IntType(64)(0), item)

    return (pointer(array, dtype or types.none), emit) if array.layout == "C" else None


@instruction
def borrowed(_: Any, arrays: Any) -> Any:
    """The same arrays, in any nest of tuples, holding no references.

    So they must be arguments of the kernel, which may not return them.
    """

    def disown(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, value)
            array.meminfo = array.meminfo.type(None)
            return array._getvalue()
        for at, part in enumerate(getattr(kind, "types", ())):
            disowned = disown(context, builder, part, builder.extract_value(value, at))
            value = builder.insert_value(value, disowned, at)
        return value

    return arrays(arrays), lambda context, builder, _, got: disown(context, builder, arrays, got[0])


def _array_over(context: Any, builder: Any, kind: Any, data: Any, size: Any) -> Any:
    array, item = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
    width = context.get_constant(numba.intp, context.get_abi_sizeof(item))
    populate_array(array, builder.bitcast(data, item.as_pointer()), [size], [width], width, None)
    return array._getvalue()


@instruction
def array_at(_: Any, address: Any, size: Any, dtype: Any) -> Any:
    """An array over memory that it does not own."""
    kind = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        return _array_over(context, builder, kind, data, arguments[1])

    return kind(numba.int64, numba.int64, dtype), emit


def _on_stack(context: Any, builder: Any, kind: Any, size: Any, reused: bool) -> Any:
    item = context.get_data_type(kind.dtype)
    most = (REUSED_BYTES if reused else SCRATCH_BYTES) // context.get_abi_sizeof(item)
    large = builder.icmp_unsigned(">", size, size.type(most))
    if reused:
        with builder.goto_entry_block():
            room = builder.alloca(ir.ArrayType(item, most))
    else:
        room = builder.alloca(item, builder.select(large, size.type(0), size))
    room.align = 32
    array = cgutils.alloca_once_value(builder, _array_over(context, builder, kind, room, size))
    with builder.if_then(large, likely=False):
        builder.store(_empty_nd_impl(context, builder, kind, [size])._getvalue(), array)
    return builder.load(array)


@instruction
def scratch(_: Any, size: Any, dtype: Any) -> Any:
    """As `np.empty`, but on the stack if it is small, until its kernel returns.

    So no kernel may return it, or make it in a loop.
    """
    kind = types.Array(dtype.dtype, 1, "C")
    return kind(numba.int64, dtype), lambda c, b, _, got: _on_stack(c, b, kind, got[0], False)


@instruction
def reused_scratch(_: Any, size: Any, dtype: Any) -> Any:
    """A `scratch` that may be made in a loop, and lasts for that turn of it."""
    kind = types.Array(dtype.dtype, 1, "C")
    return kind(numba.int64, dtype), lambda c, b, _, got: _on_stack(c, b, kind, got[0], True)


@instruction
def from_bytes(_: Any, content: Any, dtype: Any) -> Any:
    """An array over a `bytes` argument, only to be read."""
    kind = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        given = context.make_helper(builder, content, arguments[0])
        size = builder.udiv(given.nitems, cgutils.intp_t(kind.dtype.bitwidth // 8))
        return _array_over(context, builder, kind, given.data, size)

    return kind(content, dtype), emit


def _to_bytes(_: Any, array: Any) -> Any:
    """A copy of a flat array. It reaches Python in a fifth of the time that the array would."""
    kind = numba.typeof(b"")

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        given = context.make_array(array)(context, builder, arguments[0])
        copy = context.make_helper(builder, kind)
        copy.nitems = builder.mul(given.nitems, given.itemsize)
        copy.meminfo = context.nrt.meminfo_alloc(builder, copy.nitems)
        copy.data = context.nrt.meminfo_data(builder, copy.meminfo)
        cgutils.raw_memcpy(builder, copy.data, given.data, copy.nitems, 1)
        return copy._getvalue()

    return kind(array), emit


to_bytes: Callable[[Any], bytes] = instruction(_to_bytes)
