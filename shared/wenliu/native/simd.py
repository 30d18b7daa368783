"""SIMD vectors, for loops over a row of labels or weights, which Numba does not vectorise.

LLVM lowers them to the instructions that the processor has. A number of lanes must be a constant.
Arrays must be contiguous, and are indexed as if flat. Integers are signed unless it says otherwise.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from wenliu.native.checks import CHECKED, check_range
from wenliu.native.memory import vector_pointer

Lanes = Any


class _Lanes(types.Type):
    def __init__(self, item: Any, count: int) -> None:
        super().__init__(f"{count} lanes of {item}")
        self.item, self.count = item, count


def vector_type(item: Any, count: int) -> Any:
    """LLVM's type for `count` integers or 32-bit floats."""
    element = ir.FloatType() if item == types.float32 else ir.IntType(item.bitwidth)
    return ir.VectorType(element, count)


register_model(_Lanes)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, vector_type(kind.item, kind.count))
)


def broadcast(builder: Any, value: Any, count: int) -> Any:
    """Emit a vector with `value` in every lane."""
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, vector_type(types.int32, count)(None))


def _widen(builder: Any, vector: Any, item: Any) -> Any:
    convert = builder.sitofp if item == types.float32 else builder.sext
    target = vector_type(item, vector.type.count)
    return vector if vector.type == target else convert(vector, target)


def _zeros(_: Any, count: Any, dtype: Any) -> Any:
    if not isinstance(count, types.IntegerLiteral):
        return None
    lanes = _Lanes(dtype.dtype, count.literal_value)
    return lanes(count, dtype), lambda *_: vector_type(lanes.item, lanes.count)(None)


def _load(_: Any, array: Any, at: Any, count: Any, dtype: Any) -> Any:
    """`count` items from `at` on, widened to `dtype`."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    stored = vector_type(array.dtype, count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = vector_pointer(context, builder, array, values[0], values[1], stored)
        return _widen(builder, builder.load(address, align=1, typ=stored), dtype.dtype)

    return _Lanes(dtype.dtype, stored.count)(array, types.intp, count, dtype), emit


def _store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """Integers that are wider than the array's items are truncated."""
    stored = vector_type(array.dtype, lanes.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = vector_pointer(context, builder, array, values[0], values[1], stored)
        builder.store(builder.trunc(values[2], stored), address, align=1)

    return types.void(array, types.intp, lanes), emit


def _slice(_: Any, lanes: Any, first: Any, count: Any, dtype: Any) -> Any:
    """`count` lanes from `first` on, with zeros past the last, widened to `dtype`."""
    if not isinstance(first, types.IntegerLiteral) or not isinstance(count, types.IntegerLiteral):
        return None
    taken = [first.literal_value + lane for lane in range(count.literal_value)]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        order = vector_type(types.int32, len(taken))(taken)
        shuffled = builder.shuffle_vector(values[0], values[0].type(None), order)
        return _widen(builder, shuffled, dtype.dtype)

    return _Lanes(dtype.dtype, len(taken))(lanes, first, count, dtype), emit


def _lane(_: Any, lanes: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if CHECKED:
            check_range(context, builder, values[1], 1, values[1].type(lanes.count))
        return builder.extract_element(*values)

    return lanes.item(lanes, types.intp), emit


def _elementwise(on_integers: Callable[..., Any], on_floats: Any = None) -> Any:
    """A binary operation. A scalar on the right is broadcast."""

    def typed(_: Any, left: Any, right: Any) -> Any:
        operation = on_floats if left.item == types.float32 else on_integers

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            other = values[1] if right == left else broadcast(builder, values[1], left.count)
            return operation(builder, values[0], other)

        return operation and (left(left, left if isinstance(right, _Lanes) else left.item), emit)

    return intrinsic(typed)


def _reduce_max(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(values[0].type.element, [values[0].type])
        name = f"llvm.vector.reduce.smax.v{lanes.count}i{lanes.item.bitwidth}"
        return builder.call(builder.module.declare_intrinsic(name, fnty=kind), values)

    return lanes.item(lanes), emit


zeros: Any = intrinsic(prefer_literal=True)(_zeros)
load: Any = intrinsic(prefer_literal=True)(_load)
store: Any = intrinsic(_store)
slice_lanes: Any = intrinsic(prefer_literal=True)(_slice)
lane: Any = intrinsic(_lane)
reduce_max: Any = intrinsic(_reduce_max)
add = _elementwise(ir.IRBuilder.add, ir.IRBuilder.fadd)
multiply = _elementwise(ir.IRBuilder.mul, ir.IRBuilder.fmul)
mask = _elementwise(ir.IRBuilder.and_)
shift_left = _elementwise(ir.IRBuilder.shl)
maximum = _elementwise(lambda builder, a, b: builder.select(builder.icmp_signed(">", a, b), a, b))
