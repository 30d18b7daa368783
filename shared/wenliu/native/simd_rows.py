"""Rows of sixteen 16-bit weights, summed in registers. Numba does not vectorise loops so short."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from wenliu.native.memory import address_of

WIDTH = 16
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_WEIGHTS = ir.VectorType(ir.IntType(16), WIDTH)


class _SumsType(types.Type):
    pass


_sums = _SumsType("Sums")
register_model(_SumsType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _no_sums(_: Any) -> Any:
    return _sums(), lambda *_: ir.Constant(_FLOATS, None)


def _add_row(_: Any, sums: Any, rows: Any, at: Any, factor: Any) -> Any:
    """The sums, plus `factor` times the weights from this flat index on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = address_of(context, builder, rows, values[1], values[2], _WEIGHTS)
        row = builder.sitofp(builder.load(address, align=1, typ=_WEIGHTS), _FLOATS)
        first = builder.insert_element(ir.Constant(_FLOATS, None), values[3], ir.IntType(32)(0))
        lanes = ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None)
        factors = builder.shuffle_vector(first, first, lanes)
        return builder.fadd(values[0], builder.fmul(row, factors))

    return _sums(_sums, rows, types.intp, types.float32), emit


def _store_sums(_: Any, array: Any, at: Any, sums: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = address_of(context, builder, array, values[0], values[1], _FLOATS)
        builder.store(values[2], address, align=1)

    return types.void(array, types.intp, _sums), emit


no_sums: Any = intrinsic(_no_sums)
add_row: Any = intrinsic(_add_row)
store_sums: Any = intrinsic(_store_sums)
