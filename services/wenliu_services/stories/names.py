"""Finds a document's names among its terms."""

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.entities import entities_of
from wenliu.core.text.folding import Folded
from wenliu.core.text.hashing import GOLDEN, extend_hash, span_hash
from wenliu.core.text.kinds import DIGIT, HAN
from wenliu.core.text.utf16 import Unfolded
from wenliu.native.jit import F32, I32, U32, noalloc
from wenliu_services.stories.entries import NAME, TERM

# Only a document's most mentioned names count.
NAMES = 8
# Of Chinese, any run of a name up to this long may be one of its words, and so may a prefix.
MAX_RUN = 4
# That of a rare word.
NAME_IDF = 10.0
# Of a table of the words of names, by their top 12 bits.
SLOTS = 1 << 12


def names_of(batch: Batch) -> tuple[Folded, I32]:
    """Each document's leading names, and their bounds by document."""
    (chars, lengths), _, bounds = entities_of(batch)
    counts = np.diff(bounds)
    leading = np.arange(len(lengths)) - bounds[:-1].repeat(counts) < NAMES
    kept_bounds = np.append(0, np.minimum(counts, NAMES)).cumsum(dtype=np.int32)
    return Unfolded(chars[leading.repeat(lengths)], lengths[leading]).fold(), kept_bounds


@noalloc
def join_short_names(
    names: Folded, first: int, end: int, terms: U32, tf: F32, weights: F32
) -> None:
    """A name of two common characters, such as 王星 or 大S, takes the place of the lighter one."""
    for name in range(first, end):
        start = names.bounds[name]
        if names.bounds[name + 1] != start + 2 or names.kinds[start] != HAN:
            continue
        one = _index_of(terms, np.uint32(span_hash(names.chars, start, start + 1)) & TERM)
        if one < len(terms):
            two = _index_of(terms, np.uint32(span_hash(names.chars, start + 1, start + 2)) & TERM)
            if two < len(terms):
                at = one if weights[one] < weights[two] else two
                terms[at] = np.uint32(span_hash(names.chars, start, start + 2)) & TERM
                weights[at] = min(tf[one], tf[two]) ** 2 * NAME_IDF


@noalloc
def _index_of(terms: U32, term: np.uint32) -> int:
    """`len(terms)` if it is absent. The search is branch-free, and so is vectorised."""
    found = absent = np.uint32(len(terms))
    for at in range(len(terms)):
        found = min(found, np.uint32(at) if terms[at] == term else absent)
    return int(found)


@noalloc
def mark_names(names: Folded, first: int, end: int, entries: U32, seen: U32, tag: int) -> None:
    """Set NAME in the entries that are words of these names.

    `seen` has SLOTS elements. It is never cleared, so `tag` must differ from call to call.
    """
    chars, kinds, own = names.chars, names.kinds, np.uint32(tag) & ~TERM
    for name in range(first, end):
        head, tail = names.bounds[name], names.bounds[name + 1]
        for start in range(head, tail):
            is_han, state = kinds[start] >= HAN, GOLDEN
            if not is_han and start > head and DIGIT <= kinds[start - 1] < HAN:
                continue
            for at in range(start, min(start + MAX_RUN, tail) if is_han and start > head else tail):
                state = extend_hash(state, chars[at])
                if at + 1 == tail or kinds[at] >= HAN or not DIGIT <= kinds[at + 1] < HAN:
                    seen[np.uint32(state) >> 20] = np.uint32(state) & TERM | own
    for at, entry in enumerate(entries):
        entries[at] |= NAME * ((entry > 0) & (seen[entry >> 20] == entry & TERM | own))
