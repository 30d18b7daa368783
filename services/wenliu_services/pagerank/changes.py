"""A batch's changes to the link graph, packed as an entry of the links' journal."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np
import zstandard

from wenliu.core.ids import encoded_id_hashes, qualified_id
from wenliu.core.urls import canonical_url
from wenliu.native.jit import I32, U8, Records
from wenliu.storage.journal import pack_arrays, unpack_arrays
from wenliu.v1.batch_pb2 import Write

NONE = -1

# An id, a URL or a link. `canonical` is the name that a link stands for if it is no document's id.
NAME = np.dtype([("key", "<u8"), ("size", "<i4"), ("canonical", "<i4")])
# `id` and `url` are indexes into the names. `links` is their count, or NONE for a delete.
WRITE = np.dtype([("version", "<u8"), ("id", "<i4"), ("url", "<i4"), ("links", "<i4")])

_TYPES: tuple[np.dtype[Any], ...] = (NAME, np.dtype(np.uint8), WRITE, np.dtype("<i4"))

# The pages of a site repeat the same links.
_canonical_link = lru_cache(1 << 14)(canonical_url)


class Changes(NamedTuple):
    names: Records
    # The names' UTF-8, concatenated. A name that no answer can contain is left empty.
    spellings: U8
    writes: Records
    # Each write's links in turn, as indexes into `names`.
    links: I32

    @classmethod
    def of(cls, writes: Sequence[Write]) -> Self:
        """The first names are the writes' ids. URLs and links follow. All are qualified."""
        documents = [write.document for write in writes]
        ids, deletes = [document.id for document in documents], [write.delete for write in writes]
        rows = np.empty(len(ids), WRITE)
        rows["version"], rows["id"] = [write.version for write in writes], np.arange(len(ids))
        urls, counts = [NONE] * len(ids), [NONE if delete else 0 for delete in deletes]
        # Another name gets the next number when it is first looked up.
        numbers: dict[str, int] = defaultdict(count(len(ids)).__next__)
        links: list[str] = []
        for place, document in enumerate(documents):
            name = ids[place]
            if not (":" in name or document.url or document.links) or deletes[place]:
                continue
            if (url := canonical_url(document.url or name)) and url != name:
                urls[place] = numbers[url]
            before = len(links)
            links += filter(None, document.links[:])
            counts[place] = len(links) - before
        rows["url"], rows["links"] = urls, counts

        linked = np.fromiter(map(numbers.__getitem__, links), np.int32)
        # A URL's text is kept only if it is linked to, and a deleted id's text is not kept.
        shown, canonicals = dict.fromkeys(links), {}
        for link in list(shown):
            if ":" in link and (canonical := _canonical_link(link) or link) != link:
                canonicals[numbers[link]], shown[canonical] = numbers[canonical], None
        prefix = qualified_id(documents[0].collection if documents else "", "")
        encoded = [(prefix + name).encode() for name in [*ids, *numbers]]
        hidden = [*deletes, *(name not in shown for name in numbers)]
        spellings = [b"" if hide else name for name, hide in zip(encoded, hidden, strict=True)]
        names = np.empty(len(encoded), NAME)
        names["key"], names["size"] = encoded_id_hashes(encoded), list(map(len, spellings))
        names["canonical"] = NONE
        if canonicals:
            names["canonical"][list(canonicals)] = list(canonicals.values())
        return cls(names, np.frombuffer(bytearray().join(spellings), np.uint8), rows, linked)

    def encode(self) -> bytes:
        return zstandard.compress(pack_arrays(*self), 1)

    @classmethod
    def decode(cls, entry: bytes) -> Self:
        return cls(*unpack_arrays(_TYPES, zstandard.decompress(entry)))
