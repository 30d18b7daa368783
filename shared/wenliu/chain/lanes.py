"""Instructions that Numba has no words for: eight integers at once, prefetches, and selects.

Numba does not vectorise loops as short as a row of labels. LLVM lowers these to whatever the
processor has. `load` and `store` take flat arrays, and check no bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 8
_VECTOR = ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, at: Any) -> tuple[Any, Any]:
    data = context.make_array(array_type)(context, builder, array).data
    stored = ir.VectorType(ir.IntType(array_type.dtype.bitwidth), LANES)
    return builder.bitcast(builder.gep(data, [at]), stored.as_pointer()), stored


def _load(_: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, stored = _pointer(context, builder, array, *values)
        return builder.sext(builder.load(pointer, align=1, typ=stored), _VECTOR)

    return _lanes(array, types.intp), emit


def _store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, array, *values[:2])[0], align=1)

    return types.void(array, types.intp, _lanes), emit


def _splat(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zeros = ir.Constant(_VECTOR, None)
        first = builder.insert_element(zeros, values[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, zeros, zeros)

    return _lanes(types.int32), emit


def _prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to load the cache line of this item, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, values[1:]), ir.IntType(8).as_pointer())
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
    def typed(_: Any, left: Any, right: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _, builder, __, pair: operation(builder, *pair)

    return intrinsic(typed)


load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
splat: Any = intrinsic(_splat)
prefetch: Any = intrinsic(_prefetch)
choose: Any = intrinsic(_choose)
add = _pairwise(ir.IRBuilder.add)
subtract = _pairwise(ir.IRBuilder.sub)
mask = _pairwise(ir.IRBuilder.and_)
shift_left = _pairwise(ir.IRBuilder.shl)
maximum = _pairwise(lambda builder, a, b: builder.select(builder.icmp_signed(">", a, b), a, b))
