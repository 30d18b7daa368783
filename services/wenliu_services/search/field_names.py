"""Checks the names in a request against the own fields that the shards hold."""

from collections.abc import Callable, Sequence
from itertools import count

from wenliu.engine.index.field_values import field_of
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.field_clauses import label_kind
from wenliu.engine.query.field_syntax import Reading, is_long_form, own_name, query_name
from wenliu.engine.query.syntax import own_fields_in
from wenliu.engine.query.unknown_fields import unknown_as_text, unknown_field
from wenliu.runtime.service import Context
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.field_requests import counted_names, named_requests, sort_name
from wenliu_services.search.requests import query_of
from wenliu_services.search.routing import Route, Router
from wenliu_services.search.tables import wants_tables

MAX_LISTED = 1000
# A colon that becomes text can bring the next one to light.
_REWRITES = 4

# It returns a serialized SearchResponse.
_Answer = Callable[[pb.SearchRequest], bytes]


class _UnknownNames(Exception):
    def __init__(self, names: list[str]) -> None:
        self.names = names


def names_in(request: pb.SearchRequest, query: Query, context: Context) -> set[str]:
    """Those that `check_names` asks about."""
    required, labels = _names(request, query, context)
    return required | labels


def check_names(
    request: pb.SearchRequest,
    query: Query,
    ranked: Sequence[shard.RankMatchesResponse],
    context: Context,
) -> list[str]:
    """Returns notices of what may not do what was meant. Call it inside `FieldNames.resolved`."""
    required, labels = _names(request, query, context)
    if not (required or labels or query.postfix):
        return []
    present = {name for answer in ranked for name in answer.own_fields}
    if unknown := required - present:
        raise _UnknownNames(sorted(unknown))
    notices = [
        f"{name} is Wenliu's label; for your own field, write {query_name(name)}"
        for name in sorted(labels & present)
    ]
    if query.postfix and query.postfix.field_clauses and not any(one.total for one in ranked):
        searched = {*map(field_of, context.collections.get(request.collection).searched)}
        notices += [
            f"{clause.written} needs the whole value; to find words in it, write them alone"
            for clause in query.postfix.field_clauses
            if clause.text_field in searched
        ]
    return notices


def _names(request: pb.SearchRequest, query: Query, context: Context) -> tuple[set[str], set[str]]:
    """The own fields that must exist, and the labels that are used."""
    required: set[str] = set()
    labels: set[str] = set()
    if not (query.postfix or request.facets or request.sort_by or wants_tables(request)):
        return required, labels
    for name in filter(None, [*counted_names(request), *request.stats, sort_name(request)]):
        if label_kind(name):
            labels.add(name.lower())
        elif not is_long_form(name):
            required.add(own_name(name))
    for own in [
        query,
        *(query_of(named, context, query.rewrite) for named in named_requests(request)),
    ]:
        if own.postfix:
            required |= {clause.required for clause in own.postfix.field_clauses} - {""}
            labels |= own.postfix.labels
    return required, labels | ({"language"} if "lang" in labels else set())


class FieldNames:
    def __init__(self, router: Router, route: Route, context: Context) -> None:
        self._router, self._route, self._zone = router, route, context.settings.timezone

    def resolved(self, request: pb.SearchRequest, answer: _Answer) -> bytes:
        """The answer, after any name that is no field and may be text has been made text."""
        as_text: list[str] = []
        if request.page_token and self._may_be_rewritten(request):
            # The token is of the request as it was rewritten for the first page.
            probe = pb.SearchRequest()
            probe.CopyFrom(request)
            probe.page_token = ""
            probe, _ = self._attempt(probe, answer, as_text)
            probe.page_token = request.page_token
            request = probe
        _, response = self._attempt(request, answer, as_text)
        for name in as_text:
            notice = f"{name} is no field, so it was searched as text"
            response += pb.SearchResponse(notices=[notice]).SerializeToString()
        return response

    def _may_be_rewritten(self, request: pb.SearchRequest) -> bool:
        texts = [request.filter, request.query * (request.match <= pb.MATCH_ALL)]
        return any(one.reading for text in texts for one in own_fields_in(text, self._zone)[0])

    def _attempt(
        self, request: pb.SearchRequest, answer: _Answer, as_text: list[str]
    ) -> tuple[pb.SearchRequest, bytes]:
        attempts = count()
        while True:
            try:
                return request, answer(request)
            except _UnknownNames as unknown:
                request = self._rewritten(
                    request, unknown.names, give_up=next(attempts) == _REWRITES
                )
                as_text += unknown.names

    def _rewritten(
        self, request: pb.SearchRequest, unknown: list[str], give_up: bool
    ) -> pb.SearchRequest:
        listing = pb.ListFieldsRequest(collection=request.collection)
        known = [field.name for field in list_fields(self._router, self._route, listing).fields]

        def rewrite(query: str) -> str:
            return unknown_as_text(query, self._zone, unknown, known, Reading.PROSE)

        own = pb.SearchRequest()
        own.CopyFrom(request)
        own.filter = rewrite(own.filter)
        if own.match <= pb.MATCH_ALL:
            own.query = rewrite(own.query)
        for named in own.queries:
            named.name, named.query = named.name or named.query, rewrite(named.query)
        if give_up or own == request:
            raise unknown_field(unknown[0], known)
        return own


def list_fields(
    router: Router, route: Route, request: pb.ListFieldsRequest
) -> pb.ListFieldsResponse:
    answers = router.ask(route, shard.DescribeFieldsRequest(request=request), pb.ListFieldsResponse)
    merged: dict[int, pb.FieldSummary] = {}
    for part in (field for answer in answers for field in answer.fields):
        field = merged.setdefault(field_of(part.name), pb.FieldSummary(name=part.name))
        field.count += part.count
        for kind, documents in part.types.items():
            field.types[kind] += documents
    named = {*map(field_of, request.names)}
    ordered = sorted(merged.items(), key=lambda pair: (-pair[1].count, pair[1].name))
    fields = [f for at, (key, f) in enumerate(ordered) if at < MAX_LISTED or key in named]
    for field in fields:
        field.query_name = query_name(field.name)
        field.type = max(sorted(field.types), key=field.types.__getitem__)
    more = len(fields) < len(ordered) or any(answer.more for answer in answers)
    return pb.ListFieldsResponse(fields=fields, more=more)
