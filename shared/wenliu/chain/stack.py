"""Short-lived arrays on the stack, where they cost no `malloc` and are already in the cache."""

from typing import Any

from numba import types
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

# A larger one goes on the heap.
MAX_BYTES = 1 << 15


def _scratch(_: Any, count: Any, dtype: Any) -> Any:
    """As `np.empty`, but it lasts only until its kernel returns, and is not freed before.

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


scratch: Any = intrinsic(_scratch)
