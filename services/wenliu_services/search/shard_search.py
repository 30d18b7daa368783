"""One search on this process's partitions: its ranking, and then its hits."""

from typing import NamedTuple

from wenliu.engine.expansion.tiers import rank_in_tiers
from wenliu.engine.query.collector import BY_SCORE, NEWEST, OLDEST
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.field_counts import COUNT, count_values, find_matches, match_times
from wenliu.engine.query.group_sizes import count_copies
from wenliu.engine.query.snapshot import Snapshot
from wenliu.runtime.service import Context
from wenliu.storage.ranks import Ranks
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.field_names import names_in
from wenliu_services.search.field_requests import counted_fields, ordering_of, time_order
from wenliu_services.search.hits import describe
from wenliu_services.search.requests import QUARTER_HOUR, counted, unpacked

_ORDERS = {pb.SORT_NEWEST: NEWEST, pb.SORT_OLDEST: OLDEST}


class ShardSearch(NamedTuple):
    """The arguments of its steps are the fields of RankMatchesRequest and DescribeHitsRequest."""

    request: pb.SearchRequest
    query: Query
    snapshot: Snapshot
    ranks: Ranks
    context: Context

    def rank(
        self, depth: int, shortlist: bool, statistics: bytes, excluded: bytes
    ) -> shard.RankMatchesResponse:
        request, query, snapshot, _, context = self
        answer, ordering = shard.RankMatchesResponse(), ordering_of(request)
        collapse = not request.unfold
        if names := names_in(request, query, context):
            answer.own_fields.extend(filter(snapshot.fields.has, names))
        if ordering:
            answer.statistics = snapshot.term_statistics(query)
        else:
            answer.candidates, answer.total, answer.statistics = rank_in_tiers(
                snapshot,
                query,
                depth=depth,
                order=_ORDERS.get(time_order(request), BY_SCORE),
                collapse=collapse,
                cosine=request.scoring == pb.SCORING_TFIDF,
                rescore=shortlist,
                total=not request.skip_total,
                statistics=statistics,
                excluded=excluded,
            )
        fields = counted_fields(request)
        if not (ordering or fields or request.histogram):
            return answer
        table = snapshot.table
        matches = find_matches(table, query.packed)
        if ordering:
            top, keys = snapshot.fields.top(matches, ordering, depth, collapse, excluded)
            answer.candidates, answer.total = top.tobytes(), len(matches[0])
            answer.sort_keys.extend(keys)
        answer.counts.extend(count_values(table, *matches, field).tobytes() for field in fields)
        if request.histogram:
            answer.times = counted(match_times(table, *matches) // QUARTER_HOUR).tobytes()
        return answer

    def describe(
        self, candidates: bytes, values: bytes, statistics: bytes
    ) -> shard.DescribeHitsResponse:
        request, query, snapshot, ranks, _ = self
        answer = describe(snapshot, query, request, candidates, statistics, ranks)
        if candidates and not request.unfold:
            copies = count_copies(snapshot.table, snapshot.group_table, query.packed, candidates)
            answer.copies.extend(copies.tolist())
        if values:
            answer.values.extend(snapshot.fields.texts(unpacked(values).reshape(-1, COUNT)))
        return answer
