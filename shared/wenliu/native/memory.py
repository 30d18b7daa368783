"""Raw pointers, and arrays that need no `malloc` and no reference counting."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import _empty_nd_impl, populate_array

from wenliu.native.checks import CHECKED, CheckedPointer, check_range
from wenliu.native.jit import llvm_intrinsic

# Larger arrays go on the heap.
SCRATCH_BYTES = 32 << 10
# Small, as each call probes every page of its stack frame. It is no multiple of the page size, so
# that the arrays do not all map to the same cache sets.
REUSED_BYTES = (8 << 10) + 320
# The checked mode fills scratch arrays with this byte, so that reading an unset item shows.
_POISON = 0xA5


def item_pointer(context: Any, builder: Any, kind: Any, array: Any, at: Any, target: Any) -> Any:
    """Emit a pointer to flat item `at`, cast to point to `target`. It is never checked."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), target.as_pointer())


def vector_pointer(context: Any, builder: Any, kind: Any, array: Any, at: Any, vector: Any) -> Any:
    """Emit a pointer to the vector that starts at flat item `at`. All its lanes must be items."""
    if CHECKED:
        if kind.layout != "C":
            raise TypeError(f"a vector needs a contiguous array, not {kind}")
        size = context.make_array(kind)(context, builder, array).nitems
        check_range(context, builder, at, vector.count, size)
    return item_pointer(context, builder, kind, array, at, vector)


@llvm_intrinsic
def unchecked(_: Any, array: Any, dtype: Any = None) -> Any:
    """A pointer to a contiguous array's items, or to its bytes as `dtype`.

    Indexing it skips Numba's test for a negative index. It holds no reference, and Numba frees an
    array after its last use. So the array must be an argument of the kernel, or be used again
    later. An argument of an `inline` function may be neither.
    """
    pointer = (CheckedPointer if CHECKED else types.CPointer)(getattr(dtype, "dtype", array.dtype))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        item = context.get_data_type(pointer.dtype)
        data = item_pointer(context, builder, array, values[0], cgutils.intp_t(0), item)
        if not CHECKED:
            return data
        given = context.make_array(array)(context, builder, values[0])
        width = cgutils.intp_t(context.get_abi_sizeof(item))
        size = builder.udiv(builder.mul(given.nitems, given.itemsize), width)
        return cgutils.make_anonymous_struct(builder, [data, size])

    return (pointer(array, dtype or types.none), emit) if array.layout == "C" else None


@llvm_intrinsic
def borrowed(_: Any, arrays: Any) -> Any:
    """The same arrays, alone or in nested tuples, without reference counting.

    They must be arguments of the kernel, which may not return them.
    """

    def disown(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, value)
            array.meminfo = array.meminfo.type(None)
            return array._getvalue()
        for at, member in enumerate(getattr(kind, "types", ())):
            disowned = disown(context, builder, member, builder.extract_value(value, at))
            value = builder.insert_value(value, disowned, at)
        return value

    return arrays(arrays), lambda context, builder, _, got: disown(context, builder, arrays, got[0])


def _array_over(context: Any, builder: Any, kind: Any, data: Any, size: Any) -> Any:
    array, item = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
    width = context.get_constant(numba.intp, context.get_abi_sizeof(item))
    populate_array(array, builder.bitcast(data, item.as_pointer()), [size], [width], width, None)
    return array._getvalue()


@llvm_intrinsic
def array_at(_: Any, address: Any, size: Any, dtype: Any) -> Any:
    """An array over memory that the caller keeps alive. See `checks.data_address`."""
    kind = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        return _array_over(context, builder, kind, data, arguments[1])

    return kind(numba.int64, numba.int64, dtype), emit


def _allocate(context: Any, builder: Any, kind: Any, size: Any, reused: bool) -> Any:
    if CHECKED:
        exact = _empty_nd_impl(context, builder, kind, [size])
        cgutils.memset(builder, exact.data, builder.mul(exact.nitems, exact.itemsize), _POISON)
        return exact._getvalue()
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


@llvm_intrinsic
def scratch(_: Any, size: Any, dtype: Any) -> Any:
    """As `np.empty`, but on the stack if it is small, until its kernel returns.

    No kernel may return it, or allocate it in a loop.
    """
    kind = types.Array(dtype.dtype, 1, "C")
    return kind(numba.int64, dtype), lambda c, b, _, got: _allocate(c, b, kind, got[0], False)


@llvm_intrinsic
def reused_scratch(_: Any, size: Any, dtype: Any) -> Any:
    """A `scratch` that may be allocated in a loop, and lasts for that iteration."""
    kind = types.Array(dtype.dtype, 1, "C")
    return kind(numba.int64, dtype), lambda c, b, _, got: _allocate(c, b, kind, got[0], True)


@llvm_intrinsic
def from_bytes(_: Any, content: Any, dtype: Any) -> Any:
    """An array over a `bytes` argument, which must not be written to."""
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


to_bytes: Callable[[Any], bytes] = llvm_intrinsic(_to_bytes)
