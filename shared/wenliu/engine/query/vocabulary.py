"""The words and numbers of a segment as they are spelled, since its terms are only hashes.

Like the forward index, it is derived from the stored text as a segment is loaded. It may hold words
of deleted documents, so whatever is shown to a user is first looked up in the live ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenliu.core.text.folding import Folded, as_text
from wenliu.engine.index.terms import run_key
from wenliu.engine.index.tokens import FORM_BITS, WORD, Tokens
from wenliu.native.hash_table import find_or_add, slot_count
from wenliu.native.intrinsics import popcount
from wenliu.native.jit import I32, I64, U32, U64, Bools, as_int64, kernel, noalloc_inline
from wenliu.nlp.spelling.edits import edit_distance, new_table

_LETTER_BITS = np.uint64(32)
_LETTERS = np.uint64(0xFFFFFFFF)


class Vocabulary(NamedTuple):
    """Distinct folded words, the commonest first. Word `w` is `bounds[w]` to `bounds[w + 1]`."""

    letters: U32
    bounds: I32
    ids: I64  # as tokens
    keys: I64  # of their stems' terms
    counts: I64
    # The first letter, above a Bloom filter of all the letters. It rules out most words of a scan.
    signatures: U64

    def word(self, number: int) -> str:
        return as_text(self.letters[self.bounds[number] : self.bounds[number + 1]])


NO_WORDS = Vocabulary(*map(np.zeros, (0, 1, 0, 0, 0, 0), ("u4", "i4", "i8", "i8", "i8", "u8")))


def vocabulary_of(folded: Folded, tokens: Tokens) -> Vocabulary:
    firsts, counts = _distinct(tokens.ids, tokens.ids[:0])
    return _take(folded.chars, tokens.starts, tokens.ends, tokens.ids, firsts, counts)


def merge_vocabularies(parts: Sequence[Vocabulary], term_keys: I64) -> Vocabulary:
    """Their union, less the words that are no term of the merged segment any more."""
    if len(parts) < 2:
        return parts[0] if parts else NO_WORDS
    letters, _, ids, keys, weights, _ = map(np.concatenate, zip(*parts, strict=True))
    sizes = np.concatenate([np.diff(part.bounds) for part in parts])
    ends = np.cumsum(sizes, dtype=np.int32)
    firsts, counts = _distinct(ids, weights)
    kept: Bools = term_keys.take(term_keys.searchsorted(keys[firsts]), mode="clip") == keys[firsts]
    return _take(letters, ends - sizes, ends, ids, firsts[kept], counts[kept])


def _take(chars: U32, starts: I32, ends: I32, ids: I64, chosen: I64, counts: I64) -> Vocabulary:
    order = np.argsort(-counts, kind="stable")
    chosen = chosen[order]
    letters, bounds, keys, signatures = _copy_words(chars, starts, ends, ids, chosen)
    return Vocabulary(letters, bounds, ids[chosen], keys, counts[order], signatures)


@kernel
def _distinct(ids: I64, weights: I64) -> tuple[I64, I64]:
    """Where each word among the tokens first occurs, and its count, or its sum of any `weights`."""
    most = 1
    for token in ids:
        most += token >= WORD
    slots, seen = np.zeros(slot_count(most), np.uint32), np.empty(most, np.int64)
    firsts, counts = np.empty(most, np.int64), np.zeros(most, np.int64)
    count = as_int64(0)
    for at in range(len(ids) if most > 1 else 0):
        if ids[at] >= WORD:
            word = as_int64(
                find_or_add(
                    slots, seen, as_int64(0), count, ids[at], ids[at] ^ ids[at] >> FORM_BITS
                )
            )
            firsts[count] = at
            counts[word] += weights[at] if len(weights) else 1
            count += word == count
    return firsts[:count], counts[:count]


@kernel
def _copy_words(
    chars: U32, starts: I32, ends: I32, ids: I64, chosen: I64
) -> tuple[U32, I32, I64, U64]:
    bounds = np.zeros(len(chosen) + 1, np.int32)
    for word, at in enumerate(chosen):
        bounds[word + 1] = bounds[word] + ends[at] - starts[at]
    letters = np.empty(bounds[-1], np.uint32)
    keys, signatures = np.empty(len(chosen), np.int64), np.empty(len(chosen), np.uint64)
    for word, at in enumerate(chosen):
        for letter in range(ends[at] - starts[at]):
            letters[bounds[word] + letter] = chars[starts[at] + letter]
        keys[word] = run_key(ids, at, as_int64(1))
        signatures[word] = _signature(chars, starts[at], ends[at])
    return letters, bounds, keys, signatures


@noalloc_inline
def _signature(chars: U32, start: int, end: int) -> np.uint64:
    bits = np.uint64(chars[start]) << _LETTER_BITS
    for at in range(start, end):
        bits |= np.uint64(1) << np.uint64(chars[at] & 31)
    return bits


@kernel
def with_prefix(vocabulary: Vocabulary, prefix: U32, limit: int) -> I64:
    """The commonest `limit` words that begin with `prefix`, which must not be empty."""
    letters, bounds, _, _, _, signatures = vocabulary
    wanted = _signature(prefix, as_int64(0), len(prefix))
    mask = wanted | ~_LETTERS
    found, count = np.empty(min(limit, len(signatures)), np.int64), 0
    for word in range(len(signatures)):
        if signatures[word] & mask == wanted and bounds[word + 1] - bounds[word] >= len(prefix):
            same = True
            for at in range(1, len(prefix)):
                same &= letters[bounds[word] + at] == prefix[at]
            found[count] = word
            count += same
            if count == len(found):
                break
    return found[:count]


@kernel
def within_edits(
    vocabulary: Vocabulary, typed: U32, max_edits: int, unfinished: bool, limit: int
) -> I64:
    """The commonest `limit` words near `typed`: rows of the word, its edits, and if it is longer.

    A word with another first letter may have only that one edit. If `unfinished`, a word with the
    same first letter counts too when it begins with something one edit away.
    """
    letters, bounds, _, _, _, signatures = vocabulary
    own, table = _signature(typed, as_int64(0), len(typed)), new_table(typed, max_edits)
    rows, count = np.empty((limit, 3), np.int64), 0
    for word in range(len(signatures)):
        signature = signatures[word]
        if popcount(own & ~signature & _LETTERS) > max_edits:
            continue
        same_first = (signature ^ own) <= _LETTERS
        most, size = max_edits if same_first else 1, bounds[word + 1] - bounds[word]
        may_go_on = unfinished and same_first and size > len(typed)
        too_far = abs(size - len(typed)) > most or popcount(signature & ~own & _LETTERS) > most
        if too_far and not may_go_on:
            continue
        edits, to_prefix = edit_distance(
            typed, letters[bounds[word] : bounds[word + 1]], most, table
        )
        longer = may_go_on and to_prefix == 1 and edits > 1
        if longer or 0 < edits <= most:
            rows[count, 0], rows[count, 1], rows[count, 2] = word, 1 if longer else edits, longer
            count += 1
            if count == limit:
                break
    return rows[:count]
