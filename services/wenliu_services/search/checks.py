"""What a search or a shard's call must satisfy before any of it reaches a kernel."""

from typing import Any

import numpy as np

from wenliu.engine.query.collector import CANDIDATE
from wenliu.engine.query.field_counts import COUNT
from wenliu.engine.query.passages import check_passages
from wenliu.errors import InvalidInput
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.facets import MAX_STORIES
from wenliu_services.search.field_requests import MAX_NAMES, check_field_options
from wenliu_services.search.histogram import MAX_BUCKETS
from wenliu_services.search.meaning import check_meaning_options
from wenliu_services.search.paging import MAX_DEPTH

MAX_LIMIT = 1000
_MAX_VALUES = max(MAX_LIMIT, MAX_STORIES)
_KEY_BYTES = 8 * COUNT


def check_request(request: pb.SearchRequest) -> None:
    if request.limit > MAX_LIMIT or request.facet_limit > MAX_LIMIT:
        raise InvalidInput(f"a limit may be at most {MAX_LIMIT:,}; export gives all matches")
    if not 0 <= request.histogram <= pb.INTERVAL_DECADE:
        raise InvalidInput(f"{request.histogram} is not an interval")
    if request.facets or request.stats or request.queries or request.sort_by:
        check_field_options(request)
    check_meaning_options(request)
    check_passages(request.passages, request.passage_length)


def check_call(call: Any) -> None:
    """Of a call with a `ShardQuery`. Its statistics are checked against the compiled query."""
    query = call.query
    check_request(query.request)
    _check_rows("excluded", query.excluded, 8, MAX_DEPTH + MAX_LIMIT)
    if isinstance(call, shard.RankMatchesRequest):
        _require("depth", call.depth <= 4 * MAX_DEPTH)
    elif isinstance(call, shard.DescribeHitsRequest):
        _check_rows("candidates", call.candidates, CANDIDATE.itemsize, MAX_LIMIT)
        _check_rows("values", call.values, _KEY_BYTES, (MAX_NAMES + 1) * _MAX_VALUES)
    elif isinstance(call, shard.TabulateMatchesRequest):
        _check_rows("buckets", call.buckets, 8, 2 * MAX_BUCKETS)
        _require("facets", len(call.facets) <= MAX_NAMES)
        for packed in *call.facets, call.breakdown:
            _check_rows("facets", packed, _KEY_BYTES + 8, _MAX_VALUES)
            places = np.frombuffer(packed, np.uint64)[COUNT :: COUNT + 1]
            _require("facets", bool(np.all(places < len(places))))


def _check_rows(name: str, packed: bytes, size: int, most: int) -> None:
    if len(packed) % size or len(packed) > size * most:
        _require(name, False)


def _require(name: str, is_valid: bool) -> None:
    if not is_valid:
        raise InvalidInput(f"the call's `{name}` is malformed or too large")
