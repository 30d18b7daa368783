"""Texts in UTF-16, as they travel and are stored, read with no Python string for each."""

from codecs import utf_16_le_decode, utf_16_le_encode
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from wenliu.core.text.folding import Folded, code_points, fold_all, fold_table
from wenliu.native.jit import I32, U16, U32, kernel, noalloc

_HIGH, _LOW, _HALF_BITS = 0xD800, 0xDC00, 10


class Unfolded(NamedTuple):
    """Concatenated texts in code points, before folding."""

    chars: U32
    lengths: I32

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        lengths = np.fromiter(map(len, texts), np.int32, len(texts))
        # A copy, or kernels would be compiled again for a read-only array.
        return cls(code_points("".join(texts)).copy(), lengths)

    def split(self, count: int) -> tuple[Self, Self]:
        """The first `count` texts, and the others."""
        size = self.lengths[:count].sum()
        first = type(self)(self.chars[:size], self.lengths[:count])
        return first, type(self)(self.chars[size:], self.lengths[count:])

    def fold(self) -> Folded:
        return Folded(*fold_all(self.chars, self.lengths, fold_table()), self.lengths)


def to_utf16(text: str) -> bytes:
    return utf_16_le_encode(text)[0]


def from_utf16(utf16: bytes | memoryview) -> str:
    return utf_16_le_decode(utf16, "replace", True)[0]


def read_utf16(texts: Sequence[bytes | memoryview]) -> Unfolded:
    lengths = np.fromiter(map(len, texts), np.int32, len(texts)) // 2
    units = np.frombuffer(b"".join(texts), np.uint16, int(lengths.sum()))
    return Unfolded(_decode_surrogates(units, lengths), lengths)


@kernel
def _decode_surrogates(units: U16, lengths: I32) -> U32:
    """Decode concatenated UTF-16 texts to code points. A lone surrogate is kept as it is.

    `lengths` has each text's code units, and must sum to `len(units)`. It is overwritten with each
    text's code points.
    """
    chars = np.empty(len(units), np.uint32)
    first = count = 0
    for text in range(len(lengths)):
        source = units[first : first + lengths[text]]
        lengths[text] = decode_utf16(source, chars[count:])
        first, count = first + len(source), count + lengths[text]
    return chars[:count]


@noalloc
def decode_utf16(units: U16, chars: U32) -> int:
    """Returns how many code points it wrote. Only a text with a low surrogate is read twice."""
    paired = False
    for at in range(len(units)):
        chars[at] = units[at]
        paired |= units[at] >> _HALF_BITS == _LOW >> _HALF_BITS
    if not paired:
        return len(units)
    size = 0
    for unit in units:
        high, low = chars[size - 1] - _HIGH, unit - _LOW
        if size and 0 <= high < 1 << _HALF_BITS and 0 <= low < 1 << _HALF_BITS:
            chars[size - 1] = 0x10000 + (high << _HALF_BITS | low)
        else:
            chars[size], size = unit, size + 1
    return size
