"""What the coordinator and the shards both read from a request."""

from functools import partial
from typing import Any

import numpy as np

from wenliu.engine.query.compiler import Query, compile_query
from wenliu.native.jit import I64, Records
from wenliu.runtime.service import Context
from wenliu.storage.story_aliases import story_ids
from wenliu.v1 import search_pb2 as pb

COUNTED = np.dtype([("value", "i8"), ("count", "i8")])
# Every time zone is a whole number of these from UTC.
QUARTER_HOUR = 900_000


def query_of(request: pb.SearchRequest | pb.ExportRequest, context: Context) -> Query:
    zone, match_any = context.settings.timezone, request.match == pb.MATCH_ANY
    stories = partial(story_ids, context.store)
    return compile_query(request.query, zone, match_any, request.filter, stories)


def unpacked(content: bytes, dtype: Any = np.int64) -> Records:
    return np.frombuffer(bytearray(content), dtype)


def counted(values: I64) -> Records:
    """Each distinct value with its count, ascending."""
    distinct, counts = np.unique(values, return_counts=True)
    return np.column_stack([distinct, counts]).view(COUNTED).reshape(-1)


def summed(parts: list[bytes]) -> Records:
    """Merge several shards' `counted` rows."""
    rows = unpacked(b"".join(parts), COUNTED)
    if len(parts) == 1:
        return rows
    distinct, places = np.unique(rows["value"], return_inverse=True)
    counts = np.bincount(places, rows["count"], len(distinct)).astype(np.int64)
    return np.column_stack([distinct, counts]).view(COUNTED).reshape(-1)
