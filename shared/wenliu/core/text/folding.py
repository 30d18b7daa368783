"""Folding of width, case, accents, Traditional script and invisible characters.

It is part of the stored format. Folded text is for matching only: show users the stored text.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from wenliu.core.models.files import load_shipped
from wenliu.native.jit import I32, U8, U32, inline, kernel

# A table entry holds the folded code point in its low 21 bits, its kind in the next 4, and on top
# the number of characters that it folds to: 0 (invisible), 1, or 2 to 3 (a ligature). A ligature's
# letters are ASCII, and share the code point's bits at 7 each.
CODE_BITS = 21
CODE_MASK = (1 << CODE_BITS) - 1
COUNT_SHIFT = 25
LETTER_BITS = 7

# A voicing mark folds to no character, and changes the kana before it: ｶﾞ is ガ. Its table entry is
# its row here, which holds what each kana becomes.
_KANA_START, _KANA_END = 0x3040, 0x3100
VOICED = np.array(
    [
        [ord(unicodedata.normalize("NFC", chr(c) + mark)[0]) for c in range(_KANA_START, _KANA_END)]
        for mark in ("", "\u3099", "\u309a")
    ],
    np.uint32,
)


class Folded(NamedTuple):
    """Concatenated texts. Text `t` is `bounds[t]` to `bounds[t + 1]` of the first three arrays."""

    chars: U32
    kinds: U8
    sources: I32  # each character's offset in its stored text, in code points
    bounds: I32
    lengths: I32  # of each stored text


@cache
def fold_table() -> U32:
    # Stored as its difference from the identity, which compresses to a few kilobytes.
    changes = load_shipped("folding")["changes"]
    table: U32 = changes ^ np.arange(len(changes), dtype=np.uint32)
    return table


def code_points(text: str) -> U32:
    """A read-only view of the text in UTF-32."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def as_text(chars: U32) -> str:
    return chars.tobytes().decode("utf-32-le", "surrogatepass")


def fold(texts: Sequence[str]) -> Folded:
    lengths = np.fromiter(map(len, texts), np.int32, len(texts))
    return Folded(*fold_all(code_points("".join(texts)), lengths, fold_table()), lengths)


def fold_text(text: str) -> str:
    return as_text(fold([text]).chars)


@kernel
def fold_all(stored: U32, lengths: I32, table: U32) -> tuple[U32, U8, I32, I32]:
    """Fold by table lookup, and return the first four fields of `Folded`.

    `stored` is the code points of concatenated texts, and `lengths` must sum to its length. A first
    pass sizes the output. Each text tries the one-to-one path, then the general one.
    """
    size = 0
    for code in stored:
        size += table[code] >> COUNT_SHIFT
    chars = np.empty(size, np.uint32)
    kinds = np.empty(size, np.uint8)
    sources = np.empty(size, np.int32)
    bounds = np.zeros(len(lengths) + 1, np.int32)
    first = at = 0
    for text in range(len(lengths)):
        original = stored[first : first + lengths[text]]
        if at + len(original) <= size and _fold_one_to_one(
            original, table, chars[at:], kinds[at:], sources[at:]
        ):
            at += len(original)
        else:
            for source in range(len(original)):
                entry = table[original[source]]
                count = entry >> COUNT_SHIFT
                if not count and at > bounds[text] and _KANA_START <= chars[at - 1] < _KANA_END:
                    chars[at - 1] = VOICED[entry, chars[at - 1] - _KANA_START]
                for letter in range(count):
                    chars[at] = entry >> LETTER_BITS * letter & (CODE_MASK if count == 1 else 127)
                    kinds[at], sources[at] = entry >> CODE_BITS & 15, source
                    at += 1
        first += lengths[text]
        bounds[text + 1] = at
    return chars, kinds, sources, bounds


@inline
def _fold_one_to_one(stored: U32, table: U32, chars: U32, kinds: U8, sources: I32) -> bool:
    """The vectorized path. Its output is valid only if it returns True: all fold one to one."""
    for at in range(len(stored)):
        chars[at] = table[stored[at]]
    irregular = np.uint32(0)
    for at in range(len(stored)):
        entry = chars[at]
        irregular = np.uint32(irregular | (entry >> COUNT_SHIFT ^ 1))
        chars[at], kinds[at], sources[at] = entry & CODE_MASK, entry >> CODE_BITS & 15, at
    return not irregular


@inline
def stored_span(sources: I32, length: int, start: int, end: int) -> tuple[int, int]:
    """The stored offsets of a non-empty folded span, with any trailing accents and joiners."""
    following = sources[end] if end < len(sources) else length
    return sources[start], max(following, sources[end - 1] + 1)
