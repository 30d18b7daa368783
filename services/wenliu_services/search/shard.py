"""What one search process answers about its own partitions."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from wenliu.engine.expansion.candidates import propose
from wenliu.engine.expansion.rewriter import Choices
from wenliu.engine.expansion.tiers import rank_in_tiers
from wenliu.engine.query.collector import BY_SCORE, NEWEST, OLDEST
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.field_counts import COUNT, count_values, find_matches, match_times
from wenliu.engine.query.group_sizes import count_copies
from wenliu.engine.query.matching import list_matches
from wenliu.engine.query.snapshot import Snapshot
from wenliu.errors import InvalidInput
from wenliu.native.deadlines import TimeLimit
from wenliu.runtime.service import Context
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.checks import check_call
from wenliu_services.search.field_names import MAX_LISTED, names_in
from wenliu_services.search.field_requests import counted_fields, ordering_of, time_order
from wenliu_services.search.hits import describe
from wenliu_services.search.meaning import measure_meaning, narrowed
from wenliu_services.search.requests import (
    QUARTER_HOUR,
    QueryRequest,
    counted,
    query_of,
    rewriter_of,
    unpacked,
)
from wenliu_services.search.snapshots import Snapshots
from wenliu_services.search.tables import tabulate

EXPORT_PAGE_BYTES = 400_000
_ORDERS = {pb.SORT_NEWEST: NEWEST, pb.SORT_OLDEST: OLDEST}


Step = TypeVar("Step", bound=Callable[..., Any])


def _guarded(step: Step) -> Step:
    """Check the call, and stop it at the deadline."""

    @wraps(step)
    def guarded(self: "Shard", call: Any) -> Any:
        check_call(call)
        with TimeLimit(self._context.settings.query_timeout):
            return step(self, call)

    return cast(Step, guarded)


class Shard:
    def __init__(self, snapshots: Snapshots, context: Context) -> None:
        self._snapshots = snapshots
        self._context = context

    def describe_shard(self, call: shard.DescribeShardRequest) -> shard.DescribeShardResponse:
        origins = self._snapshots.await_origins(call.origins)
        answer = shard.DescribeShardResponse(documents=self._snapshots.counts(), origins=origins)
        if call.by_collection:
            for partition in origins:
                counts = self._snapshots.collection_counts(partition)
                answer.collections[partition].documents.update(counts)
        return answer

    @_guarded
    def propose_wordings(self, call: shard.ProposeWordingsRequest) -> shard.ProposeWordingsResponse:
        request, snapshot = call.query.request, self._snapshot(call)
        rewriter = rewriter_of(request, self._context, call.query.expansion, snapshot)

        def compiled(corrections: Choices) -> Query:
            own = rewriter and replace(rewriter, corrections=corrections)
            return query_of(request, self._context, own)

        return propose(snapshot, compiled)

    @_guarded
    def measure_terms(self, call: shard.MeasureTermsRequest) -> shard.MeasureTermsResponse:
        query = self._query(call.query.request, call.query.expansion)
        statistics = self._snapshot(call).term_statistics(query)
        return shard.MeasureTermsResponse(statistics=statistics)

    @_guarded
    def measure_meaning(self, call: shard.MeasureMeaningRequest) -> shard.MeasureMeaningResponse:
        snapshot = self._held(call.partitions, call.query.request.collection)
        return measure_meaning(snapshot, call.query)

    @_guarded
    def rank_matches(self, call: shard.RankMatchesRequest) -> shard.RankMatchesResponse:
        request, snapshot = call.query.request, self._snapshot(call)
        table, query = snapshot.table, self._query(request, call.query.expansion, snapshot)
        answer, ordering = shard.RankMatchesResponse(), ordering_of(request)
        if names := names_in(request, query, self._context):
            answer.own_fields.extend(filter(snapshot.fields.has, names))
        if ordering:
            answer.statistics = snapshot.term_statistics(query)
        else:
            answer.candidates, answer.total, answer.statistics = rank_in_tiers(
                snapshot,
                query,
                depth=call.depth,
                order=_ORDERS.get(time_order(request), BY_SCORE),
                collapse=not request.unfold,
                cosine=request.scoring == pb.SCORING_TFIDF,
                rescore=call.shortlist,
                total=not request.skip_total,
                statistics=call.query.statistics,
                excluded=call.query.excluded,
            )
        fields = counted_fields(request)
        if not (ordering or fields or request.histogram):
            return answer
        matches = find_matches(table, query.packed)
        if ordering:
            collapse, excluded = not request.unfold, call.query.excluded
            top, keys = snapshot.fields.top(matches, ordering, call.depth, collapse, excluded)
            answer.candidates, answer.total = top.tobytes(), len(matches[0])
            answer.sort_keys.extend(keys)
        answer.counts.extend(count_values(table, *matches, field).tobytes() for field in fields)
        if request.histogram:
            answer.times = counted(match_times(table, *matches) // QUARTER_HOUR).tobytes()
        return answer

    @_guarded
    def tabulate_matches(self, call: shard.TabulateMatchesRequest) -> shard.TabulateMatchesResponse:
        return tabulate(self._snapshot(call), call, self._context)

    def describe_fields(self, call: shard.DescribeFieldsRequest) -> pb.ListFieldsResponse:
        snapshot = self._held(call.partitions, call.request.collection)
        return snapshot.fields.listing(MAX_LISTED, call.request.names)

    @_guarded
    def describe_hits(self, call: shard.DescribeHitsRequest) -> shard.DescribeHitsResponse:
        request, snapshot = call.query.request, self._snapshot(call)
        query = self._query(request, call.query.expansion, snapshot)
        answer = describe(snapshot, query, call, self._snapshots.ranks)
        if call.candidates and not request.unfold:
            copies = count_copies(
                snapshot.table, snapshot.group_table, query.packed, call.candidates
            )
            answer.copies.extend(copies.tolist())
        if call.values:
            answer.values.extend(snapshot.fields.texts(unpacked(call.values).reshape(-1, COUNT)))
        return answer

    def export_shard(self, call: shard.ExportShardRequest) -> Iterator[shard.ExportShardResponse]:
        snapshot = self._held(call.partitions, call.request.collection)
        with TimeLimit(self._context.settings.query_timeout):
            snapshot = narrowed(snapshot, call.request.query, call.expansion)
            query = self._query(call.request, call.expansion, snapshot)
            matches = list_matches(snapshot.table, query.program)
        if call.request.fold:
            matches = matches[np.unique(matches["group"], return_index=True)[1]]
        if call.request.sample:
            matches = matches[np.argsort(matches["identity"])[: call.request.sample]]
        matches = matches[np.argsort(matches["time"], kind="stable")]
        ranks = self._snapshots.ranks.ranks(matches["identity"].astype(np.uint64)).tolist()
        answer, size = shard.ExportShardResponse(), 0
        places = zip(matches["segment"].tolist(), matches["document"].tolist(), ranks, strict=True)
        for segment, number, page_rank in places:
            core = snapshot.readers[segment].core
            answer.page.documents.append(core.stored.document(number))
            answer.page.documents[-1].rank = page_rank
            size += sum(len(rows.row(number)) for rows in core.stored)
            if size >= EXPORT_PAGE_BYTES:
                yield answer
                answer, size = shard.ExportShardResponse(), 0
        if size:
            yield answer

    def _query(
        self, request: QueryRequest, expansion: shard.Expansion, snapshot: Snapshot | None = None
    ) -> Query:
        rewriter = rewriter_of(request, self._context, expansion, snapshot)
        return query_of(request, self._context, rewriter)

    def _snapshot(
        self,
        call: shard.ProposeWordingsRequest
        | shard.MeasureTermsRequest
        | shard.RankMatchesRequest
        | shard.TabulateMatchesRequest
        | shard.DescribeHitsRequest,
    ) -> Snapshot:
        query = call.query
        snapshot = self._held(call.partitions, query.request.collection)
        return narrowed(snapshot, query.request.query, query.expansion)

    def _held(self, partitions: Any, collection: str) -> Snapshot:
        if len(numbers := partitions[:]) != len(set(numbers)):
            raise InvalidInput("the call names a partition twice")
        return self._snapshots.snapshot(numbers, collection)
