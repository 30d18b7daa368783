"""What writes say about the graph, packed as an entry of the links' journal."""

import struct
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, Self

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

_TYPES = (NAME, np.dtype(np.uint8), WRITE, np.dtype("<i4"))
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
        numbers: dict[str, int] = {}
        # Only a link shows a URL, and nothing shows a deleted id.
        shown: set[str] = set()
        canonicals: dict[int, int] = {}
        rows = []
        links: list[int] = []

        def number(name: str) -> int:
            return numbers.setdefault(name, len(numbers))

        for write in writes:
            document = write.document
            name = document.id
            if write.delete:
                rows.append((write.version, number(name), NONE, NONE))
                continue
            shown.add(name)
            url = canonical_url(document.url or name)
            before = len(links)
            if document.links:
                for link in filter(None, document.links[:]):
                    links.append(number(link))
                    shown.add(link)
                    if ":" in link and (canonical := _canonical_link(link) or link) != link:
                        canonicals[links[-1]] = number(canonical)
                        shown.add(canonical)
            alias = number(url) if url and url != name else NONE
            rows.append((write.version, number(name), alias, len(links) - before))

        spellings = [name.encode() if name in shown else b"" for name in numbers]
        names = np.empty(len(numbers), NAME)
        names["key"] = rank_keys(numbers)
        names["size"] = list(map(len, spellings))
        names["canonical"] = NONE
        names["canonical"][list(canonicals)] = list(canonicals.values())
        spelled = np.frombuffer(bytearray().join(spellings), np.uint8)
        return cls(names, spelled, np.array(rows, WRITE), np.array(links, np.int32))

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
