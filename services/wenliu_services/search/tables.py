"""Counts by two things at once, statistics, and named queries side by side.

The coordinator chooses the rows and columns. Each shard then fills a matrix for each table, whose
columns are the count, the breakdown's values, the named queries, and four for each statistic.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenliu.engine.index.field_values import from_majors
from wenliu.engine.query import field_counts as counts
from wenliu.engine.query.snapshot import Snapshot
from wenliu.errors import InvalidInput
from wenliu.native.deadlines import check_deadline
from wenliu.native.jit import F64, I64
from wenliu.runtime.service import Context
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.facets import Facets, Value
from wenliu_services.search.field_requests import field_named, named_requests
from wenliu_services.search.histogram import bucket_edges
from wenliu_services.search.requests import query_of, rewriter_of, unpacked
from wenliu_services.search.routing import Route, Router

MAX_CELLS = 100_000
# The columns of a statistic: how they combine, and where they start.
_STATISTICS = (np.add, 0.0), (np.add, 0.0), (np.minimum, np.inf), (np.maximum, -np.inf)


class _Axis(NamedTuple):
    """Match `matches[n]` is in the row or column `places[n]`, of `size` in all."""

    matches: I64  # ascending
    places: I64
    size: int


def wants_tables(request: pb.SearchRequest) -> bool:
    return bool(request.breakdown or request.stats or request.queries)


def add_tables(
    router: Router,
    route: Route,
    query: shard.ShardQuery,
    facets: Facets,
    response: pb.SearchResponse,
) -> None:
    request, names = query.request, [facet.name for facet in response.facets]
    columns = facets.values.get(request.breakdown, [])
    labels = [[""], *([value.text for value in facets.values[name]] for name in names)]
    labels.append([bucket.start for bucket in response.histogram])
    width = len(columns) + len(request.queries) + len(request.stats)
    if (cells := width * sum(map(len, labels))) > MAX_CELLS:
        raise InvalidInput(
            f"the tables would have {cells:,} cells, and the limit is {MAX_CELLS:,}; "
            "lower facet_limit or lengthen the histogram's interval"
        )
    call = shard.TabulateMatchesRequest(
        query=query,
        facets=[_packed(facets.values[name]) for name in names],
        breakdown=_packed(columns),
        buckets=bucket_edges(response.histogram).tobytes(),
    )
    answers = router.ask(route, call, shard.TabulateMatchesResponse)
    tables = []
    for at, own in enumerate(labels):
        parts = np.array([unpacked(answer.tables[at], np.float64) for answer in answers])
        matrix = _combined(parts.reshape(len(answers), len(own), -1), request) if own else []
        rows = zip(own, matrix, strict=True)
        tables.append([_row(label, numbers, request, columns) for label, numbers in rows])
    whole = tables[0][0]
    response.breakdown.extend(whole.breakdown)
    response.stats.extend(whole.stats)
    response.queries.extend(whole.queries)
    for name, table in zip(
        names + ["histogram"] * bool(request.histogram), tables[1:], strict=False
    ):
        response.tables.add(name=name, rows=table)


def tabulate(
    snapshot: Snapshot, call: shard.TabulateMatchesRequest, context: Context
) -> shard.TabulateMatchesResponse:
    table, request = snapshot.table, call.query.request
    rewriter = rewriter_of(request, context, call.query.expansion, snapshot)
    matches = counts.find_matches(table, query_of(request, context, rewriter).packed)
    everything = np.arange(len(matches[0]))

    def by_value(packed: bytes) -> _Axis:
        rows = unpacked(packed).reshape(-1, counts.COUNT + 1)
        own, found = counts.list_values(table, *matches, rows[:, : counts.COUNT].copy())
        return _Axis(own, rows[found, -1], int(rows[:, -1].max(initial=-1)) + 1)

    edges, timed = unpacked(call.buckets), everything if call.buckets else everything[:0]
    times = counts.match_times(table, *matches)[timed]
    by_time = _Axis(timed, edges[1:].searchsorted(times, "right"), len(edges))
    axes = [_Axis(everything, everything * 0, 1), *map(by_value, call.facets), by_time]

    breakdown, places = by_value(call.breakdown), _places(matches)
    named = (query_of(own, context, rewriter).packed for own in named_requests(request))
    flags = [np.isin(places, _places(counts.find_matches(table, own))) for own in named]
    numbers = [counts.list_numbers(table, *matches, field_named(name)) for name in request.stats]
    answer = shard.TabulateMatchesResponse()
    if breakdown.size * sum(axis.size for axis in axes) > MAX_CELLS:
        raise InvalidInput(f"the tables may have {MAX_CELLS:,} cells")
    for axis in axes:
        check_deadline()
        rows, pairs = _join(axis, breakdown.matches, len(everything))
        cells = np.bincount(
            rows * breakdown.size + breakdown.places[pairs], minlength=axis.size * breakdown.size
        )
        columns = [
            np.bincount(axis.places, minlength=axis.size),
            *cells.reshape(axis.size, breakdown.size).T,
        ]
        columns += [
            np.bincount(axis.places[own[axis.matches]], minlength=axis.size) for own in flags
        ]
        for owners, majors in numbers:
            check_deadline()
            rows, pairs = _join(axis, owners, len(everything))
            columns += _statistics(rows, from_majors(majors[pairs]), axis.size)
        answer.tables.append(np.column_stack(columns).astype(np.float64).tobytes())
    return answer


def _places(matches: counts.Matches) -> I64:
    """A number for each match that is the same for any query on this snapshot."""
    documents, bounds = matches
    places: I64 = np.arange(len(bounds) - 1).repeat(np.diff(bounds)) << 16 | documents
    return places


def _join(axis: _Axis, owners: I64, matches: int) -> tuple[I64, I64]:
    """Each pair of a row and an index into `owners`, which is ascending, that share a match."""
    sizes = np.bincount(owners, minlength=matches)
    ends, own = sizes.cumsum()[axis.matches], sizes[axis.matches]
    return axis.places.repeat(own), (ends - own.cumsum()).repeat(own) + np.arange(own.sum())


def _statistics(rows: I64, numbers: F64, size: int) -> list[F64]:
    columns, inputs = [], (np.ones(1), numbers, numbers, numbers)
    for (combine, start), values in zip(_STATISTICS, inputs, strict=True):
        columns.append(np.full(size, start))
        combine.at(columns[-1], rows, values)
    return columns


def _packed(values: Sequence[Value]) -> bytes:
    rows = [[*key, place] for place, value in enumerate(values) for key in value.keys]
    return np.array(rows, np.int64).tobytes()


def _combined(parts: F64, request: pb.SearchRequest) -> list[list[float]]:
    """One matrix from those of the shards."""
    first = parts.shape[2] - len(_STATISTICS) * len(request.stats)
    whole = parts.sum(axis=0)
    for at, (combine, _) in enumerate(_STATISTICS, first):
        whole[:, at :: len(_STATISTICS)] = combine.reduce(parts[:, :, at :: len(_STATISTICS)])
    matrix: list[list[float]] = whole.tolist()
    return matrix


def _row(
    label: str, numbers: list[float], request: pb.SearchRequest, columns: Sequence[Value]
) -> pb.TableRow:
    take = iter(numbers).__next__
    row = pb.TableRow(value=label, count=int(take()))
    for column in columns:
        row.breakdown.add(value=column.text, count=int(take()))
    for named in request.queries:
        row.queries.add(value=named.name or named.query, count=int(take()))
    for name in request.stats:
        count, total, least, most = take(), take(), take(), take()
        stats = row.stats.add(name=name, count=int(count), sum=total)
        if count:
            stats.min, stats.max, stats.mean = least, most, total / count
    return row
