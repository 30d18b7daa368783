"""The 64-bit hash that stands for a document id or a URL. It is part of the stored format."""

from collections.abc import Iterable

import numpy as np
import xxhash

from wenliu.native.jit import U64


def id_hashes(names: Iterable[str]) -> U64:
    return encoded_id_hashes(map(str.encode, names))


def encoded_id_hashes(names: Iterable[bytes]) -> U64:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, names), np.uint64)
