"""Folds only those parts of texts where a query that has no words or numbers can match."""

import numpy as np

from wenliu.core.text.folding import CODE_BITS, COUNT_SHIFT, fold_all
from wenliu.core.text.kinds import HAN
from wenliu.engine.index.tokens import FORM_BITS
from wenliu.native.jit import I32, I64, U8, U32, as_int64, kernel, noalloc_inline

# Characters are told apart by these bits. A false match only makes one more excerpt.
_LOW_BITS = 0x1FFF


@kernel
def fold_excerpts(stored: U32, lengths: I32, table: U32, query: I64) -> tuple[U32, U8, I32, I32]:
    """As `fold_all`, of the text around the query's tokens, which must all be characters.

    An excerpt reaches to a Han character that the query lacks, on either side. No match spans one,
    and the tokens after it do not depend on what came before. Sources are those in the whole text.
    """
    wanted = np.zeros(_LOW_BITS + 1, np.uint8)
    for token in query:
        wanted[token >> FORM_BITS & _LOW_BITS] = 1
    kept, offsets = np.empty(len(stored), np.uint32), np.empty(len(stored), np.int32)
    kept_lengths = np.empty(len(lengths), np.int32)
    first = count = as_int64(0)
    for text in range(len(lengths)):
        own, before, end = stored[first : first + lengths[text]], count, as_int64(0)
        while True:
            start = last = _next_wanted(own, end, table, wanted)
            if start == len(own):
                break
            while start > end and not _separates(table[own[start]], wanted):
                start -= 1
            while last < len(own) - 1 and not _separates(table[own[last]], wanted):
                last += 1
            end = last + 1
            for at in range(start, end):
                kept[count], offsets[count], count = own[at], at, count + 1
        kept_lengths[text], first = count - before, first + len(own)
    chars, kinds, sources, bounds = fold_all(kept[:count], kept_lengths, table)
    first = as_int64(0)
    for text in range(len(lengths)):
        for at in range(bounds[text], bounds[text + 1]):
            sources[at] = offsets[first + sources[at]]
        first += kept_lengths[text]
    return chars, kinds, sources, bounds


@noalloc_inline
def _next_wanted(text: U32, start: int, table: U32, wanted: U8) -> int:
    """A ligature or a voicing mark counts too, since it may fold to anything."""
    for at in range(np.uint64(start), np.uint64(len(text))):
        entry = table[text[at]]
        if wanted[np.uint64(entry & _LOW_BITS)] or entry >> COUNT_SHIFT != 1:
            return as_int64(at)
    return len(text)


@noalloc_inline
def _separates(entry: int, wanted: U8) -> bool:
    is_han = entry >> CODE_BITS == 1 << COUNT_SHIFT - CODE_BITS | HAN
    return is_han and not wanted[entry & _LOW_BITS]
