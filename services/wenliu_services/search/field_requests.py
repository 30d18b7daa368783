"""The fields that a request counts and sorts by, as the coordinator and the shards read them."""

from functools import lru_cache

from wenliu.engine.index.field_values import field_of, label_field
from wenliu.engine.index.labels import FACETS, SHORT_PLACES
from wenliu.engine.query.field_clauses import label_kind
from wenliu.engine.query.field_sorting import Ordering
from wenliu.engine.query.field_syntax import own_name
from wenliu.errors import InvalidInput
from wenliu.v1 import search_pb2 as pb

# Of facets, of fields with statistics, and of named queries.
MAX_NAMES = 50
PLACES, PLACES_WITHOUT_SUFFIX = label_field(FACETS["place"]), label_field(SHORT_PLACES)
_TIME_ORDERS = {"published": pb.SORT_OLDEST, "-published": pb.SORT_NEWEST}


def check_field_options(request: pb.SearchRequest) -> None:
    if max(len(request.facets), len(request.stats), len(request.queries)) > MAX_NAMES:
        raise InvalidInput(f"a search may have {MAX_NAMES} each of facets, stats and queries")
    if request.sort_by and request.sort > pb.SORT_RELEVANCE:
        raise InvalidInput("give either sort or sort_by")
    if not all([*request.facets, *request.stats]) or request.sort_by == "-":
        raise InvalidInput("a field's name is empty")
    for name in filter(label_kind, request.stats):
        raise InvalidInput(f"{name} holds no numbers; for your own field, write metadata.{name}")


@lru_cache(4096)
def field_named(written: str) -> int:
    kind = label_kind(written)
    return label_field(kind) if kind else field_of(own_name(written))


def counted_names(request: pb.SearchRequest) -> list[str]:
    return [*dict.fromkeys(filter(None, [*request.facets, request.breakdown]))]


def counted_fields(request: pb.SearchRequest) -> list[int]:
    fields = [*map(field_named, counted_names(request))]
    return fields + [PLACES_WITHOUT_SUFFIX] * (PLACES in fields)


def sort_name(request: pb.SearchRequest) -> str:
    """Empty unless a field orders the hits."""
    return "" if request.sort_by in _TIME_ORDERS else request.sort_by.removeprefix("-")


def ordering_of(request: pb.SearchRequest) -> Ordering | None:
    name = sort_name(request)
    return Ordering(field_named(name), request.sort_by[0] == "-") if name else None


def time_order(request: pb.SearchRequest) -> pb.Sort:
    return _TIME_ORDERS.get(request.sort_by, request.sort)


def named_requests(request: pb.SearchRequest) -> list[pb.SearchRequest]:
    """Each named query as a request of its own, with this one's collection and time zone."""
    requests = []
    for named in request.queries:
        requests.append(own := pb.SearchRequest())
        own.CopyFrom(request)
        own.query, own.match, own.filter = "", pb.MATCH_ALL, named.query
        del own.queries[:]
    return requests
