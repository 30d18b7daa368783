"""Many integers at once.

Numba does not vectorise loops as short as a row of labels. LLVM lowers these to whatever the
processor has. A number of lanes is a constant. Arrays are taken as flat.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from wenliu.native.memory import address_of

Lanes = Any


class _Lanes(types.Type):
    def __init__(self, item: Any, count: int) -> None:
        super().__init__(f"{count} lanes of {item}")
        self.item, self.count = item, count


def _vector(item: Any, count: int) -> Any:
    return ir.VectorType(ir.IntType(item.bitwidth), count)


register_model(_Lanes)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _vector(kind.item, kind.count))
)


def _load(_: Any, array: Any, at: Any, count: Any, dtype: Any) -> Any:
    """`count` signed items from `at` on, widened to `dtype`."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    stored = _vector(array.dtype, count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = address_of(context, builder, array, values[0], values[1], stored)
        loaded = builder.load(address, align=1, typ=stored)
        return builder.sext(loaded, _vector(dtype.dtype, stored.count))

    return _Lanes(dtype.dtype, stored.count)(array, types.intp, count, dtype), emit


def _store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """Lanes that are wider than the array's items lose their high bits."""
    stored = _vector(array.dtype, lanes.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = address_of(context, builder, array, values[0], values[1], stored)
        builder.store(builder.trunc(values[2], stored), address, align=1)

    return types.void(array, types.intp, lanes), emit


def _part(_: Any, lanes: Any, first: Any, count: Any, dtype: Any) -> Any:
    """`count` lanes from `first` on, with zeros past the last, widened to `dtype`."""
    if not isinstance(first, types.IntegerLiteral) or not isinstance(count, types.IntegerLiteral):
        return None
    taken = [first.literal_value + lane for lane in range(count.literal_value)]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        order = _vector(types.int32, len(taken))(taken)
        part = builder.shuffle_vector(values[0], values[0].type(None), order)
        return builder.sext(part, _vector(dtype.dtype, len(taken)))

    return _Lanes(dtype.dtype, len(taken))(lanes, first, count, dtype), emit


def _lane(_: Any, lanes: Any, index: Any) -> Any:
    signature = lanes.item(lanes, types.intp)
    return signature, lambda _, builder, __, pair: builder.extract_element(*pair)


def _pairwise(operation: Callable[[Any, Any, Any], Any]) -> Any:
    """The right side may be one number, which then stands in every lane."""

    def typed(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            lanes, other = values
            if right != left:
                first = builder.insert_element(lanes.type(None), other, ir.IntType(32)(0))
                other = builder.shuffle_vector(first, first, _vector(types.int32, left.count)(None))
            return operation(builder, lanes, other)

        return left(left, left if isinstance(right, _Lanes) else left.item), emit

    return intrinsic(typed)


def _largest(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(values[0].type.element, [values[0].type])
        name = f"llvm.vector.reduce.smax.v{lanes.count}i{lanes.item.bitwidth}"
        return builder.call(builder.module.declare_intrinsic(name, fnty=kind), values)

    return lanes.item(lanes), emit


load: Any = intrinsic(prefer_literal=True)(_load)
store: Any = intrinsic(_store)
part: Any = intrinsic(prefer_literal=True)(_part)
lane: Any = intrinsic(_lane)
largest: Any = intrinsic(_largest)
add = _pairwise(ir.IRBuilder.add)
mask = _pairwise(ir.IRBuilder.and_)
shift_left = _pairwise(ir.IRBuilder.shl)
maximum = _pairwise(lambda builder, a, b: builder.select(builder.icmp_signed(">", a, b), a, b))
