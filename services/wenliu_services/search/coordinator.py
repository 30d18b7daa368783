"""Scatter-gather over all shards: sum the term statistics, rank by them, then fetch the hits."""

import numpy as np

from wenliu.engine.query.collector import CANDIDATE, merge_top
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.field_sorting import Sorted, merge_sorted
from wenliu.engine.query.rescore import rescore_window, window_suffices
from wenliu.native.deadlines import check_deadline
from wenliu.native.jit import Records
from wenliu.runtime.service import Context
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.expanding import expand
from wenliu_services.search.facets import Facets
from wenliu_services.search.field_names import check_names
from wenliu_services.search.histogram import add_histogram
from wenliu_services.search.meaning import understood
from wenliu_services.search.paging import MAX_DEPTH, count_shown, read_token, write_token
from wenliu_services.search.requests import query_of, rewriter_of, summed, unpacked, zone_of
from wenliu_services.search.routing import Route, Router
from wenliu_services.search.shard import Shard
from wenliu_services.search.shard_search import ShardSearch
from wenliu_services.search.tables import add_tables, wants_tables

DEFAULT_LIMIT = 10
# For a longer page, two-phase ranking saves little.
MAX_RESCORED_PAGE = 100


class Coordinator:
    def __init__(
        self,
        own: Shard,
        router: Router,
        route: Route,
        request: pb.SearchRequest,
        excluded: bytes,
        context: Context,
    ) -> None:
        self._router, self._route, self._request, self._context = router, route, request, context
        self._own = own
        # If this process holds every partition, its steps need no messages.
        self._local: ShardSearch | None = None
        self._limit = request.limit if request.HasField("limit") else DEFAULT_LIMIT
        # With `sort_by`, those of the candidates that `_rank` last returned.
        self._sort_keys: list[bytes] = []
        self._token = read_token(request)
        if excluded and not self._token.excluded:
            self._token.excluded = excluded

    def answer(self) -> bytes:
        """A serialized SearchResponse."""
        request, token = self._request, self._token
        if not request.page_token and (
            expansion := expand(request, self._context, self._router, self._route)
        ):
            token.expansion.CopyFrom(expansion)
        if partitions := self._router.only_local(self._route):
            self._local = self._own.search(partitions, request, token.expansion)
        query = query_of(
            request, self._context, rewriter_of(request, self._context, token.expansion)
        )
        if not token.statistics and len(self._route) > 1:
            call = shard.MeasureTermsRequest(query=self._shard_query())
            measured = self._router.ask(self._route, call, shard.MeasureTermsResponse)
            token.statistics = np.add.reduce([unpacked(m.statistics) for m in measured]).tobytes()

        ranked, page, more = self._choose_page(query)
        notices = check_names(request, query, ranked, self._context)
        facets = Facets(request, ranked, request.facet_limit or DEFAULT_LIMIT)
        hits, response = self._fetch(page, facets)
        response.total = sum(answer.total for answer in ranked)
        if notices:
            response.notices.extend(notices)
        if token.HasField("expansion"):
            response.corrections.extend(token.expansion.corrections)
        if more:
            response.next_page_token = write_token(request, token)
        if request.histogram:
            quarters = summed([answer.times for answer in ranked])
            add_histogram(response, quarters, request.histogram, zone_of(request, self._context))
        if request.explain and not request.like:
            response.understood = understood(request, token.expansion, query)
        if wants_tables(request):
            add_tables(self._router, self._route, self._shard_query(), facets, response)
        return hits + response.SerializeToString()

    def _choose_page(self, query: Query) -> tuple[list[shard.RankMatchesResponse], Records, bool]:
        """The shards' answers, the page, and whether more follows. It advances the token."""
        request, token, limit = self._request, self._token, self._limit
        by_score = request.sort <= pb.SORT_RELEVANCE and not request.sort_by and query.question
        if by_score and not request.page_token and 0 < limit <= MAX_RESCORED_PAGE:
            ranked, top = self._rank(rescore_window(limit), rescore=True)
            if window_suffices(top, limit):
                # Later pages score every match, so they hold whatever the first pass missed.
                page = merge_top(top, limit, True)
                token.excluded += page["group"].tobytes()
                return ranked, page, True

        depth = token.shown + limit + 1 if limit else 0
        while True:
            ranked, top = self._rank(depth, rescore=False)
            shown = count_shown(top, self._sort_keys, token)
            # New documents may have come in above the pages so far.
            if len(top) - shown > limit or len(top) < depth or not 0 < depth <= 2 * MAX_DEPTH:
                break
            depth *= 2
        page = top[shown : shown + limit]
        if len(page):
            token.value, token.identity = page["value"].item(-1), page["identity"].item(-1)
            token.shown = shown + len(page)
            token.sort_key = self._sort_keys[token.shown - 1] if self._sort_keys else b""
        return ranked, page, len(top) > shown + limit

    def _rank(self, depth: int, rescore: bool) -> tuple[list[shard.RankMatchesResponse], Records]:
        token = self._token
        if self._local:
            ranked = [self._local.rank(depth, rescore, token.statistics, token.excluded)]
            check_deadline()
        else:
            call = shard.RankMatchesRequest(
                query=self._shard_query(), depth=depth, shortlist=rescore
            )
            ranked = self._router.ask(self._route, call, shard.RankMatchesResponse)
        token.statistics = ranked[0].statistics
        candidates = unpacked(b"".join(answer.candidates for answer in ranked), CANDIDATE)
        self._sort_keys = [key for answer in ranked for key in answer.sort_keys]
        if len(ranked) == 1:
            return ranked, candidates
        if not self._sort_keys:
            return ranked, merge_top(candidates, depth, False)
        groups, rows = candidates["group"].tolist(), range(len(candidates))
        top = merge_sorted([sorted(map(Sorted, self._sort_keys, groups, rows))], depth)
        self._sort_keys = [candidate.key for candidate in top]
        return ranked, candidates[[candidate.row for candidate in top]]

    def _fetch(self, page: Records, facets: Facets) -> tuple[bytes, pb.SearchResponse]:
        """A serialized response with the page's hits, and one with the facets."""
        if not (len(page) or self._request.facets or self._request.breakdown):
            return b"", pb.SearchResponse()
        candidates, values = page.tobytes(), facets.keys()
        if self._local:
            described = [self._local.describe(candidates, values, self._token.statistics)]
        else:
            call = shard.DescribeHitsRequest(
                query=self._shard_query(), candidates=candidates, values=values
            )
            described = self._router.ask(self._route, call, shard.DescribeHitsResponse)
        whole = described[0] if len(described) == 1 else _merge_described(described)
        response, copies = pb.SearchResponse(), whole.copies[:]
        if max(copies, default=0) > 1:
            for at, place in enumerate(whole.places):
                if copies[place] > 1:
                    whole.page.hits[at] += pb.Hit(duplicates=copies[place] - 1).SerializeToString()
        facets.name(described, self._context.store)
        for name in dict.fromkeys(self._request.facets):
            add_value = response.facets.add(name=name).values.add
            for text, total, _ in facets.values[name]:
                add_value(value=text, count=total)
        return whole.page.SerializeToString(), response

    def _shard_query(self) -> shard.ShardQuery:
        token = self._token
        return shard.ShardQuery(
            request=self._request,
            statistics=token.statistics,
            excluded=token.excluded,
            expansion=token.expansion,
        )


def _merge_described(answers: list[shard.DescribeHitsResponse]) -> shard.DescribeHitsResponse:
    """A hit is missing only if it was deleted and merged away since it was ranked."""
    hits: dict[int, bytes] = {}
    for answer in answers:
        hits.update(zip(answer.places, answer.page.hits, strict=True))
    copies = map(sum, zip(*(answer.copies for answer in answers), strict=True))
    merged = shard.DescribeHitsResponse(places=sorted(hits), copies=copies)
    merged.page.hits.extend(hits[place] for place in merged.places)
    return merged
