"""For each term, the documents that hold it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenliu.index.terms import KEY_BITS
from wenliu.kernels import I32, I64, U8, U16, U32, kernel

# So that a document's number in its segment takes 16 bits.
MAX_DOCUMENTS = 65_535
_PAST_ALL_KEYS = 1 << KEY_BITS


class Postings(NamedTuple):
    """Term `t` has the key `keys[t]`, and owns `starts[t]` to `starts[t + 1]` of the other two."""

    keys: I64  # ascending
    starts: U32
    documents: U16  # ascending within a term
    payloads: U8


def invert(keys: I64, payloads: U8, bounds: I64) -> Postings:
    """From each document's terms."""
    return Postings(*_invert(keys, payloads, bounds))


def merge_postings(parts: Sequence[Postings], numbers: Sequence[I32]) -> Postings:
    """`numbers[p]` has the new number of each document of part `p`, or -1 to leave it out."""
    # End to end, each part's keys closed by one that is past them all, to match its `starts`.
    keys = np.concatenate([keys for part in parts for keys in (part.keys, [_PAST_ALL_KEYS])])
    # For each part, where its terms, its postings and its documents begin.
    firsts = np.zeros((len(parts) + 1, 3), np.int64)
    sizes = [(len(p.starts), len(p.documents), len(n)) for p, n in zip(parts, numbers, strict=True)]
    np.cumsum(sizes, axis=0, out=firsts[1:])
    _, *columns = zip(*parts, strict=True)
    starts, documents, payloads = map(np.concatenate, columns)
    return Postings(*_merge(keys, starts, documents, payloads, np.concatenate(numbers), firsts))


@kernel
def _invert(keys: I64, payloads: U8, bounds: I64) -> tuple[I64, U32, U16, U8]:
    # A counting sort on the top bits leaves few keys out of order, and insertion settles those.
    bits = 1
    while 1 << bits < len(keys):
        bits += 1
    shift = KEY_BITS - bits
    places = np.zeros((1 << bits) + 1, np.uint32)
    for key in keys:
        places[(key >> shift) + 1] += 1
    for bucket in range(1 << bits):
        places[bucket + 1] += places[bucket]
    ordered = np.empty(len(keys), np.int64)
    postings = np.empty(len(keys), np.uint32)
    for document in range(len(bounds) - 1):
        for entry in range(bounds[document], bounds[document + 1]):
            bucket = keys[entry] >> shift
            ordered[places[bucket]] = keys[entry]
            postings[places[bucket]] = document << 8 | payloads[entry]
            places[bucket] += 1
    for entry in range(1, len(keys)):
        key, posting, place = ordered[entry], postings[entry], entry
        while place and ordered[place - 1] > key:
            ordered[place], postings[place] = ordered[place - 1], postings[place - 1]
            place -= 1
        ordered[place], postings[place] = key, posting

    starts = np.empty(len(keys) + 1, np.uint32)
    documents = np.empty(len(keys), np.uint16)
    sorted_payloads = np.empty(len(keys), np.uint8)
    terms, previous = 0, -1
    for entry in range(len(keys)):
        key = ordered[entry]
        ordered[terms], starts[terms] = key, entry
        terms += key != previous
        previous = key
        documents[entry], sorted_payloads[entry] = postings[entry] >> 8, postings[entry] & 0xFF
    starts[terms] = len(keys)
    return ordered[:terms], starts[: terms + 1], documents, sorted_payloads


@kernel
def _merge(
    keys: I64, starts: U32, documents: U16, payloads: U8, numbers: I32, firsts: I64
) -> tuple[I64, U32, U16, U8]:
    new_keys = np.empty(len(keys), np.int64)
    new_starts = np.zeros(len(keys) + 1, np.uint32)
    new_documents = np.empty(len(documents) + 1, np.uint16)
    new_payloads = np.empty(len(documents) + 1, np.uint8)
    parts = len(firsts) - 1
    cursors = np.empty(parts, np.int64)
    # Each part's next key above its number, so that the least says which part is next.
    heads = np.empty(parts, np.int64)
    for part in range(parts):
        cursors[part] = firsts[part, 0]
        heads[part] = keys[cursors[part]] << 8 | part
    terms = count = 0
    previous = -1
    for _ in range(len(keys) - parts):
        least = heads[0]
        for part in range(parts):
            least = min(least, heads[part])
        key, part = least >> 8, least & 0xFF
        term = cursors[part]
        cursors[part], heads[part] = term + 1, keys[term + 1] << 8 | part
        terms += (key != previous) & (count > new_starts[terms])
        new_keys[terms], previous = key, key
        first_posting, first_number = firsts[part, 1], firsts[part, 2]
        for posting in range(first_posting + starts[term], first_posting + starts[term + 1]):
            number = numbers[first_number + documents[posting]]
            new_documents[count], new_payloads[count] = number, payloads[posting]
            count += number >= 0
        new_starts[terms + 1] = count
    terms += count > new_starts[terms]
    return new_keys[:terms], new_starts[: terms + 1], new_documents[:count], new_payloads[:count]
