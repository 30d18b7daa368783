"""What the coordinator and the shards both read from a request."""

import weakref
from dataclasses import replace
from datetime import tzinfo
from functools import lru_cache, partial
from typing import Any

import numpy as np

from wenliu.engine.expansion.lexicon import lexicon_of
from wenliu.engine.expansion.rewriter import Rewriter
from wenliu.engine.expansion.synonyms import Synonyms
from wenliu.engine.query.compiler import Query, compile_query
from wenliu.engine.query.postfix import Rewrite
from wenliu.engine.query.relative_times import parse_zone
from wenliu.engine.query.snapshot import Snapshot
from wenliu.errors import InvalidInput
from wenliu.native.deadlines import needs_thread
from wenliu.native.jit import I64, Records
from wenliu.runtime.service import Context
from wenliu.storage.story_aliases import story_ids
from wenliu.v1 import search_pb2 as pb
from wenliu.v1.shard_pb2 import Expansion

COUNTED = np.dtype([("value", "i8"), ("count", "i8")])
# Every time zone is a whole number of these from UTC.
QUARTER_HOUR = 900_000


QueryRequest = pb.SearchRequest | pb.ExportRequest


def zone_of(request: QueryRequest, context: Context) -> tzinfo:
    return parse_zone(request.time_zone, context.settings.timezone)


def rewriter_of(
    request: QueryRequest, context: Context, expansion: Expansion, snapshot: Snapshot | None = None
) -> Rewriter | None:
    """Without a `snapshot`, a prefix matches only the words that score."""
    if not (packed := expansion.SerializeToString()):
        return None
    if not 0 <= expansion.now < 1 << 46:
        raise InvalidInput("the page token is not from this search")
    rewriter = _rewriter(packed, zone_of(request, context))
    if snapshot and expansion.completions:
        needs_thread()
        return replace(rewriter, lexicon=weakref.ref(lexicon_of(snapshot)))
    return rewriter


@lru_cache(256)
def _rewriter(packed: bytes, zone: tzinfo) -> Rewriter:
    own = Expansion.FromString(packed)
    completions, corrections = (
        tuple((one.typed, tuple(one.words)) for one in choices)
        for choices in (own.completions, own.corrections)
    )
    synonyms = Synonyms(own.synonyms)
    return Rewriter(zone, synonyms, own.now, own.prefix, own.fuzzy, completions, corrections)


def query_of(request: QueryRequest, context: Context, rewriter: Rewrite | None = None) -> Query:
    zone, match_any = zone_of(request, context), request.match == pb.MATCH_ANY
    stories = partial(story_ids, context.store)
    # A question by meaning narrows the snapshot, and leaves only its filter to the query.
    text = "" if request.match == pb.MATCH_MEANING else request.query
    return compile_query(text, zone, match_any, request.filter, stories, rewriter)


def unpacked(content: bytes, dtype: Any = np.int64) -> Records:
    return np.frombuffer(bytearray(content), dtype)


def counted(values: I64) -> Records:
    """Each distinct value with its count, ascending."""
    if len(values) and (low := values.min()) + 8 * len(values) + 10_000 > values.max():
        tally = np.bincount(values - low)
        (places,) = (tally > 0).nonzero()
        distinct, counts = places + low, tally[places]
    else:
        distinct, counts = np.unique(values, return_counts=True)
    rows = np.empty(len(distinct), COUNTED)
    rows["value"], rows["count"] = distinct, counts
    return rows


def summed(parts: list[bytes]) -> Records:
    """Merge several shards' `counted` rows."""
    rows = unpacked(b"".join(parts), COUNTED)
    if len(parts) == 1:
        return rows
    distinct, places = np.unique(rows["value"], return_inverse=True)
    counts = np.bincount(places, rows["count"], len(distinct)).astype(np.int64)
    return np.column_stack([distinct, counts]).view(COUNTED).reshape(-1)
