"""What one search process answers about its own partitions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from wenliu.engine.expansion.candidates import propose
from wenliu.engine.expansion.rewriter import Choices
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.matching import list_matches
from wenliu.engine.query.snapshot import Snapshot
from wenliu.errors import InvalidInput
from wenliu.native.deadlines import TimeLimit
from wenliu.runtime.service import Context
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.checks import check_call
from wenliu_services.search.field_names import MAX_LISTED
from wenliu_services.search.meaning import measure_meaning, narrowed
from wenliu_services.search.requests import QueryRequest, query_of, rewriter_of
from wenliu_services.search.shard_search import ShardSearch
from wenliu_services.search.snapshots import Snapshots
from wenliu_services.search.tables import tabulate

EXPORT_PAGE_BYTES = 400_000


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
        query = call.query
        search = self.search(call.partitions, query.request, query.expansion)
        return search.rank(call.depth, call.shortlist, query.statistics, query.excluded)

    @_guarded
    def tabulate_matches(self, call: shard.TabulateMatchesRequest) -> shard.TabulateMatchesResponse:
        return tabulate(self._snapshot(call), call, self._context)

    def describe_fields(self, call: shard.DescribeFieldsRequest) -> pb.ListFieldsResponse:
        snapshot = self._held(call.partitions, call.request.collection)
        return snapshot.fields.listing(MAX_LISTED, call.request.names)

    @_guarded
    def describe_hits(self, call: shard.DescribeHitsRequest) -> shard.DescribeHitsResponse:
        search = self.search(call.partitions, call.query.request, call.query.expansion)
        return search.describe(call.candidates, call.values, call.query.statistics)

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
            stored = snapshot.readers[segment].core.sequential
            answer.page.documents.append(stored.document(number))
            answer.page.documents[-1].rank = page_rank
            size += sum(len(rows.row(number)) for rows in stored)
            if size >= EXPORT_PAGE_BYTES:
                yield answer
                answer, size = shard.ExportShardResponse(), 0
        if size:
            yield answer

    def search(
        self, partitions: Sequence[int], request: pb.SearchRequest, expansion: shard.Expansion
    ) -> ShardSearch:
        """No RPC: a coordinator in this process keeps it from one step to the next."""
        snapshot = narrowed(self._held(partitions, request.collection), request.query, expansion)
        query = self._query(request, expansion, snapshot)
        return ShardSearch(request, query, snapshot, self._snapshots.ranks, self._context)

    def _query(
        self, request: QueryRequest, expansion: shard.Expansion, snapshot: Snapshot | None = None
    ) -> Query:
        rewriter = rewriter_of(request, self._context, expansion, snapshot)
        return query_of(request, self._context, rewriter)

    def _snapshot(
        self,
        call: shard.ProposeWordingsRequest
        | shard.MeasureTermsRequest
        | shard.TabulateMatchesRequest,
    ) -> Snapshot:
        query = call.query
        snapshot = self._held(call.partitions, query.request.collection)
        return narrowed(snapshot, query.request.query, query.expansion)

    def _held(self, partitions: Sequence[int], collection: str) -> Snapshot:
        if len(numbers := partitions[:]) != len(set(numbers)):
            raise InvalidInput("the call names a partition twice")
        return self._snapshots.snapshot(numbers, collection)
