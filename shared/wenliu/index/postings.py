"""For each term, the documents that hold it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wenliu.index.loops import wide
from wenliu.index.terms import KEY_BITS
from wenliu.kernels import I64, U8, U16, U32, Bools, kernel

# So that a document's number in its segment takes 16 bits.
MAX_DOCUMENTS = 65_535
_PART_BITS = 6
MAX_PARTS = 1 << _PART_BITS
_STRIDE = 4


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
    order = np.concatenate([part.keys << _PART_BITS | number for number, part in enumerate(parts)])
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
    # A counting sort on the top bits leaves few keys out of order, and insertion settles those.
    bits = 1
    while 1 << bits < len(keys):
        bits += 1
    shift = KEY_BITS - bits
    places = np.zeros((1 << bits) + 1, np.uint32)
    for key in keys:
        places[np.uint64((key >> shift) + 1)] += 1
    for bucket in range(1 << bits):
        places[bucket + 1] += places[bucket]
    ordered = np.empty(len(keys), np.int64)
    postings = np.empty(len(keys), np.uint32)
    for document in range(len(bounds) - 1):
        for entry in range(np.uint64(bounds[document]), np.uint64(bounds[document + 1])):
            slot = np.uint64(keys[entry] >> shift)
            place = places[slot]
            ordered[place], postings[place] = keys[entry], document << 8 | payloads[entry]
            places[slot] = place + 1
    for entry in range(1, len(keys)):
        if ordered[entry - 1] > ordered[entry]:
            key, posting, at = ordered[entry], postings[entry], entry
            while at and ordered[at - 1] > key:
                ordered[at], postings[at] = ordered[at - 1], postings[at - 1]
                at -= 1
            ordered[at], postings[at] = key, posting

    starts = np.empty(len(keys) + 1, np.uint32)
    documents = np.empty(len(keys), np.uint16)
    sorted_payloads = np.empty(len(keys), np.uint8)
    terms, previous = 0, -1
    for entry in range(len(keys)):
        key = ordered[entry]
        ordered[np.uint64(terms)], starts[np.uint64(terms)] = key, entry
        terms += key != previous
        previous = key
        documents[entry], sorted_payloads[entry] = postings[entry] >> 8, postings[entry] & 0xFF
    starts[terms] = len(keys)
    # Copies, since a segment is kept and most of these arrays is unused.
    return ordered[:terms].copy(), starts[: terms + 1].copy(), documents, sorted_payloads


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
            wide(starts[term + np.uint64(1)]) - starts[term],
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
