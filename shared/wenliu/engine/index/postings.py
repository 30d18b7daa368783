"""For each term, the documents that hold it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wenliu.engine.index.terms import KEY_BITS
from wenliu.native.jit import I64, U8, U16, U32, U64, Bools, as_int64, kernel, loop

# So that a document's number in its segment takes 16 bits.
MAX_DOCUMENTS = 65_535
_PART_BITS = 6
MAX_PARTS = 1 << _PART_BITS
_STRIDE = 4
# While it is sorted, an entry is the low bits of a key above a document and a payload.
_LOW_BITS, _POSTING_BITS = 40, 24
_BIN_BITS = 13


class Postings(NamedTuple):
    """Term `t` has the key `keys[t]`, and owns `starts[t]` to `starts[t + 1]` of the other two."""

    keys: I64  # ascending
    starts: U32
    documents: U16  # ascending within a term
    payloads: U8


def invert(keys: I64, payloads: U8, bounds: I64) -> Postings:
    """From each document's terms."""
    return Postings(*_invert(keys, payloads, bounds))


def merge_postings(parts: Sequence[Postings], keep: Sequence[Bools]) -> Postings:
    """The documents to keep are numbered afresh, in order."""
    parts = [_thinned(part, own) for part, own in zip(parts, keep, strict=True)]
    # For each part, where its terms and its postings begin when all lie end to end.
    firsts = np.zeros((len(parts) + 1, 2), np.int64)
    np.cumsum([(len(part.starts), len(part.documents)) for part in parts], axis=0, out=firsts[1:])
    _, starts, documents, payloads = zip(*parts, strict=True)
    order = np.concatenate([part.keys for part in parts])
    order <<= _PART_BITS
    for number, own in enumerate(np.split(order, np.cumsum([len(part.keys) for part in parts]))):
        own |= number
    order.sort()
    counts = np.array([np.count_nonzero(own) for own in keep])
    spare = np.zeros(_STRIDE, np.uint8)
    joined: tuple[Any, Any] = (
        np.concatenate([*documents, spare]),
        np.concatenate([*payloads, spare]),
    )
    return Postings(
        *_merge(order, np.concatenate(starts), *joined, firsts, counts.cumsum() - counts)
    )


def _thinned(part: Postings, keep: Bools) -> Postings:
    if keep.all():
        return part
    kept = keep[part.documents]
    before = np.zeros(len(kept) + 1, np.uint32)
    np.cumsum(kept, out=before[1:])
    starts, numbers = before[part.starts], (np.cumsum(keep) - 1).astype(np.uint16)
    used = starts[1:] > starts[:-1]
    starts = np.append(starts[:-1][used], starts[-1])
    return Postings(part.keys[used], starts, numbers[part.documents[kept]], part.payloads[kept])


@kernel
def _invert(keys: I64, payloads: U8, bounds: I64) -> tuple[I64, U32, U16, U8]:
    # First into buckets that fit the cache, by as many top bits as a posting needs the room of.
    firsts = np.zeros((1 << KEY_BITS - _LOW_BITS) + 1, np.int64)
    for key in keys:
        firsts[np.uint64((key >> _LOW_BITS) + 1)] += 1
    firsts = firsts.cumsum()
    entries, ends = np.empty(len(keys), np.uint64), firsts.copy()
    for document in range(len(bounds) - 1):
        for at in range(np.uint64(bounds[document]), np.uint64(bounds[document + 1])):
            top = np.uint64(keys[at] >> _LOW_BITS)
            entries[np.uint64(ends[top])] = keys[at] << _POSTING_BITS | document << 8 | payloads[at]
            ends[top] += 1

    terms, starts = np.empty(len(keys), np.int64), np.empty(len(keys) + 1, np.uint32)
    documents, sorted_payloads = np.empty(len(keys), np.uint16), np.empty(len(keys), np.uint8)
    ordered, places = np.empty(len(keys), np.uint64), np.empty((1 << _BIN_BITS) + 1, np.uint32)
    count, previous = 0, -1
    for bucket in range(len(firsts) - 1):
        first, size = firsts[bucket], firsts[bucket + 1] - firsts[bucket]
        _sort_bucket(entries[first : first + size], ordered, places)
        for done in range(size):
            entry, place = ordered[done], np.uint64(first + done)
            key = bucket << _LOW_BITS | as_int64(entry >> np.uint64(_POSTING_BITS))
            terms[np.uint64(count)], starts[np.uint64(count)] = key, place
            count += key != previous
            previous = key
            documents[place], sorted_payloads[place] = entry >> np.uint64(8), entry
    starts[count] = len(keys)
    # Copies, since a segment is kept and most of these arrays is unused.
    return terms[:count].copy(), starts[: count + 1].copy(), documents, sorted_payloads


@loop
def _sort_bucket(entries: U64, ordered: U64, places: U32) -> None:
    """A counting sort on the top bits leaves few out of order, and insertion settles those."""
    bits = 1
    while bits < _BIN_BITS and 1 << bits < 2 * len(entries):
        bits += 1
    shift, total = np.uint64(64 - bits), 0
    for at in range((1 << bits) + 1):
        places[at] = 0
    for entry in entries:
        places[(entry >> shift) + np.uint64(1)] += 1
    for at in range(1 << bits):
        places[at] = total = total + places[at]
    for entry in entries:
        ordered[places[entry >> shift]] = entry
        places[entry >> shift] += 1
    for end in range(1, len(entries)):
        entry, at = ordered[end], end
        while at and ordered[np.uint64(at - 1)] > entry:
            ordered[np.uint64(at)], at = ordered[np.uint64(at - 1)], at - 1
        ordered[np.uint64(at)] = entry


@kernel
def _merge(
    order: I64, starts: U32, documents: U16, payloads: U8, firsts: I64, shifts: I64
) -> tuple[I64, U32, U16, U8]:
    """`order` is all keys, each above its part's number, ascending. It becomes the new keys."""
    new_starts = np.empty(len(order) + 1, np.uint32)
    new_documents = np.empty(len(documents), np.uint16)
    new_payloads = np.empty(len(documents), np.uint8)
    terms = count = 0
    previous = -1
    for at in range(len(order)):
        key, part = order[at] >> _PART_BITS, np.uint64(order[at] & (MAX_PARTS - 1))
        order[np.uint64(terms)], new_starts[np.uint64(terms)] = key, count
        terms += key != previous
        previous = key
        term = np.uint64(firsts[part, 0])
        firsts[part, 0] += 1
        source, size = (
            firsts[part, 1] + starts[term],
            as_int64(starts[term + np.uint64(1)]) - starts[term],
        )
        # Whole strides, though most lists are shorter: the next list overwrites the excess.
        done, shift = 0, shifts[part]
        while done < size:
            for step in range(_STRIDE):
                old, new = np.uint64(source + done + step), np.uint64(count + done + step)
                new_documents[new], new_payloads[new] = documents[old] + shift, payloads[old]
            done += _STRIDE
        count += size
    new_starts[terms] = count
    return order[:terms], new_starts[: terms + 1], new_documents[:count], new_payloads[:count]
