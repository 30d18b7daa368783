"""Arrays that cost no `malloc` and no counting of references, for kernels with many small steps."""

from typing import Any

from numba import types
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

# A larger scratch array goes on the heap.
MAX_BYTES = 1 << 15


def _scratch(_: Any, count: Any, dtype: Any) -> Any:
    """As `np.empty`, but on the stack: it lasts until its kernel returns, and is not freed before.

    So no kernel may return it, or make it in a loop.
    """
    kind = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        length, item = values[0], context.get_data_type(kind.dtype)
        item_size = length.type(context.get_abi_sizeof(item))
        size = builder.mul(length, item_size)
        large = builder.icmp_unsigned(">", size, size.type(MAX_BYTES))
        array = context.make_array(kind)(context, builder)
        array.data = data = builder.alloca(item, builder.select(large, size.type(0), length))
        data.align = 32
        array.meminfo = array.meminfo.type(None)
        with builder.if_then(large, likely=False):
            array.meminfo = context.nrt.meminfo_alloc(builder, size)
            array.data = builder.bitcast(
                context.nrt.meminfo_data(builder, array.meminfo), data.type
            )
        populate_array(array, array.data, [length], [item_size], item_size, array.meminfo)
        return array._getvalue()

    return kind(types.intp, dtype), emit


def _borrowed(_: Any, arrays: Any) -> Any:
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


scratch: Any = intrinsic(_scratch)
borrowed: Any = intrinsic(_borrowed)
