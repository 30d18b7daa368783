"""What writes say about the graph, packed as an entry of the links' journal."""

import struct
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np
import zstandard

from wenliu.kernels import I32, U8, Records
from wenliu.ranks import rank_keys
from wenliu.urls import canonical_url
from wenliu.v1.batch_pb2 import Write

NONE = -1

# An id, a URL or a link. `canonical` is the name that a link stands for if it is no document's id.
NAME = np.dtype([("key", "<u8"), ("size", "<i4"), ("canonical", "<i4")])
# `id` and `url` number names. `links` counts them, and is NONE for a delete.
WRITE = np.dtype([("version", "<u8"), ("id", "<i4"), ("url", "<i4"), ("links", "<i4")])

_TYPES: tuple[np.dtype[Any], ...] = (NAME, np.dtype(np.uint8), WRITE, np.dtype("<i4"))
_LENGTHS = struct.Struct("<4Q")

# The pages of a site repeat the same links.
_canonical_link = lru_cache(1 << 14)(canonical_url)


class Changes(NamedTuple):
    names: Records
    # The names' UTF-8, end to end. A name that is never shown is left empty.
    spellings: U8
    writes: Records
    # Numbers of names, write after write.
    links: I32

    @classmethod
    def of(cls, writes: Iterable[Write]) -> Self:
        # A name gets the next number when it is first looked up.
        numbers: dict[str, int] = defaultdict(count().__next__)
        rows = []
        links: list[str] = []
        # Only a link shows a URL, and nothing shows a deleted id.
        shown: set[str] = set()
        for write in writes:
            document = write.document
            name = document.id
            if write.delete:
                rows.append((write.version, numbers[name], NONE, NONE))
                continue
            shown.add(name)
            url = canonical_url(document.url or name)
            before = len(links)
            if document.links:
                links += filter(None, document.links[:])
            alias = numbers[url] if url and url != name else NONE
            rows.append((write.version, numbers[name], alias, len(links) - before))

        linked = np.fromiter(map(numbers.__getitem__, links), np.int32)
        shown.update(links)
        canonicals = {}
        for link in dict.fromkeys(links):
            if ":" in link and (canonical := _canonical_link(link) or link) != link:
                canonicals[numbers[link]] = numbers[canonical]
                shown.add(canonical)

        spellings = [name.encode() if name in shown else b"" for name in numbers]
        names = np.empty(len(numbers), NAME)
        names["key"] = rank_keys(numbers)
        names["size"] = list(map(len, spellings))
        names["canonical"] = NONE
        names["canonical"][list(canonicals)] = list(canonicals.values())
        spelled = np.frombuffer(bytearray().join(spellings), np.uint8)
        return cls(names, spelled, np.array(rows, WRITE), linked)

    def encode(self) -> bytes:
        content = b"".join([_LENGTHS.pack(*map(len, self)), *(part.tobytes() for part in self)])
        return zstandard.compress(content, 1)

    @classmethod
    def decode(cls, entry: bytes) -> Self:
        content = zstandard.decompress(entry)
        parts, offset = [], _LENGTHS.size
        for dtype, length in zip(_TYPES, _LENGTHS.unpack_from(content), strict=True):
            parts.append(np.frombuffer(content, dtype, length, offset).copy())
            offset += parts[-1].nbytes
        return cls(*parts)
