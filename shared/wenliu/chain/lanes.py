"""Instructions that Numba has no words for: many integers at once, prefetches, selects, pointers.

Numba does not vectorise loops as short as a row of labels. LLVM lowers these to whatever the
processor has. A number of lanes is a constant. Arrays are taken as flat, and no bound is checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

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


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any, target: Any) -> Any:
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(array, [at]), target.as_pointer())


def _unchecked(_: Any, array: Any, dtype: Any = None) -> Any:
    """The array's items, or its bytes as another type, with no test for a negative index.

    It holds no reference, and Numba frees an array after its last use. So the array must be an
    argument of the kernel, or be used again later. An inlined step's argument may be neither.
    """
    pointer = types.CPointer(getattr(dtype, "dtype", array.dtype))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        item = context.get_data_type(pointer.dtype)
        return _address(context, builder, array, values[0], ir.IntType(64)(0), item)

    return (pointer(array, dtype or types.none), emit) if array.layout == "C" else None


def _load(_: Any, array: Any, at: Any, count: Any, dtype: Any) -> Any:
    """`count` signed items from `at` on, widened to `dtype`."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    stored = _vector(array.dtype, count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], stored)
        loaded = builder.load(address, align=1, typ=stored)
        return builder.sext(loaded, _vector(dtype.dtype, stored.count))

    return _Lanes(dtype.dtype, stored.count)(array, types.intp, count, dtype), emit


def _store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """Lanes that are wider than the array's items lose their high bits."""
    stored = _vector(array.dtype, lanes.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], stored)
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


def _prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to load the cache line of this item, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], ir.IntType(8))
        # For reading, into every level of the cache, as data.
        arguments = [address, *map(ir.IntType(32), (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), arguments)

    return types.void(array, types.intp), emit


def _choose(_: Any, condition: Any, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise`, which LLVM is told not to turn into a branch."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = builder.select(*values)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return then(types.boolean, then, then), emit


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


unchecked: Any = intrinsic(_unchecked)
load: Any = intrinsic(prefer_literal=True)(_load)
store: Any = intrinsic(_store)
part: Any = intrinsic(prefer_literal=True)(_part)
lane: Any = intrinsic(_lane)
largest: Any = intrinsic(_largest)
prefetch: Any = intrinsic(_prefetch)
choose: Any = intrinsic(_choose)
add = _pairwise(ir.IRBuilder.add)
mask = _pairwise(ir.IRBuilder.and_)
shift_left = _pairwise(ir.IRBuilder.shl)
maximum = _pairwise(lambda builder, a, b: builder.select(builder.icmp_signed(">", a, b), a, b))
