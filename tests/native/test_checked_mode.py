"""The checked mode catches each kind of overrun, and accepts the last access that is in bounds."""

import numpy as np
import pytest

from wenliu.native import simd
from wenliu.native.checks import CHECKED, data_address
from wenliu.native.intrinsics import mask_at_least
from wenliu.native.jit import I64, entry_point, inline, kernel, noalloc, noalloc_inline
from wenliu.native.memory import array_at, reused_scratch, scratch, unchecked

pytestmark = pytest.mark.skipif(not CHECKED, reason="needs WENLIU_CHECKED=1")
SIZE = 100


@kernel
def array(values, at):
    return values[at]


@noalloc_inline
def _accessor(values, at):
    values[np.uint64(at)] = 1


@noalloc
def nested_without_refcounts(values, at):
    _accessor(values, at)


@inline
def _inlined(values, at):
    return values[at]


@kernel
def inlined(values, at):
    return _inlined(values, at)


@noalloc
def pointer_read(values, at):
    return unchecked(values)[at]


@noalloc
def pointer_write(values, at):
    unchecked(values, np.int32)[at] = 1


@noalloc
def vector_load(values, at):
    return simd.reduce_max(simd.load(values, at, 8, np.int32))


@noalloc
def vector_store(values, at):
    simd.store(values, at, simd.zeros(8, np.int16))


@noalloc
def vector_comparison(values, at):
    return mask_at_least(values, at, 1)


@noalloc
def vector_lane(values, at):
    return simd.lane(simd.load(values, 0, 8, np.int16), at)


@kernel
def scratch_array(values, at):
    return scratch(len(values), np.int16)[at]


@kernel
def reused_scratch_array(values, at):
    simd.store(reused_scratch(len(values), np.int16), at, simd.zeros(8, np.int16))


@kernel
def by_address(values, at):
    return array_at(np.int64(values.ctypes.data), len(values), np.int16)[at]


@pytest.mark.parametrize(
    ("access", "first", "last"),
    [
        (array, -SIZE, SIZE - 1),
        (nested_without_refcounts, 0, SIZE - 1),
        (inlined, -SIZE, SIZE - 1),
        (pointer_read, 0, SIZE - 1),
        (pointer_write, 0, SIZE // 2 - 1),
        (vector_load, 0, SIZE - 8),
        (vector_store, 0, SIZE - 8),
        (vector_comparison, 0, SIZE - 64),
        (vector_lane, 0, 7),
        (scratch_array, -SIZE, SIZE - 1),
        (reused_scratch_array, 0, SIZE - 8),
        (by_address, -SIZE, SIZE - 1),
    ],
)
def test_an_overrun_by_one_raises(access, first, last):
    values = np.zeros(SIZE, np.int16)
    for inside, outside in (first, first - 1), (last, last + 1):
        access(values, inside)
        with pytest.raises(IndexError):
            access(values, outside)


def test_an_unset_scratch_item_is_not_zero():
    assert scratch_array(np.zeros(SIZE, np.int16), 0) != 0


@pytest.mark.parametrize("wrong", [np.zeros(4), np.zeros(4, np.int32), np.arange(8)[::2]])
def test_an_array_passed_by_address_needs_its_dtype_and_layout(wrong):
    right = np.arange(4)
    read = entry_point(array, right, 0)
    assert read(right, 3) == 3 and data_address(right, I64) == right.ctypes.data
    with pytest.raises(TypeError, match="expected"):
        read(wrong, 3)
    with pytest.raises(TypeError, match="expected"):
        data_address(wrong, I64)
