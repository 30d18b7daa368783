"""The checked mode, `WENLIU_CHECKED=1`: an access outside an array raises `IndexError`."""

import operator
import os
from typing import Any, get_args

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model

CHECKED = os.environ.get("WENLIU_CHECKED") == "1"


def check_range(context: Any, builder: Any, first: Any, count: int, size: Any) -> None:
    """Emit code that raises unless `count` items from `first` on are among `size` items."""
    for index in first, builder.add(first, first.type(count - 1)):
        cgutils.do_boundscheck(context, builder, index, size)


def data_address(array: Any, annotation: Any) -> int:
    """The address of an array that a kernel will read as `annotation`, such as `I64`."""
    if CHECKED:
        dtype = dtype_of(annotation)
        if array.dtype != dtype or not array.flags.c_contiguous:
            raise TypeError(
                f"expected contiguous {dtype}, not {array.dtype} with strides {array.strides}"
            )
    address: int = array.__array_interface__["data"][0]
    return address


def dtype_of(annotation: Any) -> np.dtype[Any]:
    """The item type of an array annotation, such as int64 for `I64`."""
    while arguments := get_args(annotation):
        annotation = arguments[-1]
    dtype: np.dtype[Any] = np.dtype(annotation)
    return dtype


class CheckedPointer(types.CPointer):
    """A pointer that knows how many items it points to. A negative index is out of bounds."""

    def __init__(self, dtype: Any) -> None:
        super().__init__(dtype)  # type: ignore[no-untyped-call]
        self.name = f"checked {self.name}"


register_model(CheckedPointer)(
    lambda manager, kind: models.StructModel(
        manager, kind, [("data", types.CPointer(kind.dtype)), ("size", types.intp)]
    )
)


def _item_pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pointer = context.make_helper(builder, signature.args[0], values[0])
    check_range(context, builder, values[1], 1, pointer.size)
    return builder.gep(pointer.data, [values[1]])


def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_item_pointer(context, builder, signature, values))


def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> None:
    builder.store(values[2], _item_pointer(context, builder, signature, values))


lower_builtin(operator.getitem, CheckedPointer, types.Integer)(_get_item)
lower_builtin(operator.setitem, CheckedPointer, types.Integer, types.Any)(_set_item)
