"""Ids as keys: qualified by their collection, and hashed. Both are part of the stored format."""

import hashlib
from collections.abc import Iterable

import numpy as np
import xxhash

from wenliu.native.jit import U64

# No id begins with it, and no collection's name holds it.
QUALIFIER = "\0"


def qualified_id(collection: str, name: str) -> str:
    """A name that is unique across collections. In the default one it is the name itself."""
    return f"{QUALIFIER}{collection}{QUALIFIER}{name}" if collection else name


def split_id(qualified: str) -> tuple[str, str]:
    """The collection and the name."""
    if not qualified.startswith(QUALIFIER):
        return "", qualified
    collection, _, name = qualified[1:].partition(QUALIFIER)
    return collection, name


def collection_salt(collection: str, size: int) -> bytes:
    """Bytes to XOR into features, so that those of two collections do not match."""
    return hashlib.shake_128(collection.encode()).digest(size) if collection else bytes(size)


def id_hashes(names: Iterable[str]) -> U64:
    return encoded_id_hashes(map(str.encode, names))


def encoded_id_hashes(names: Iterable[bytes]) -> U64:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, names), np.uint64)
