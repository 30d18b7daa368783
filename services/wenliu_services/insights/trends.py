"""Trends and comparisons. A sample chooses the terms, and search counts them."""

from collections.abc import Sequence

from wenliu.errors import InvalidInput
from wenliu.v1 import insights_pb2 as pb
from wenliu.v1.search_pb2 import INTERVAL_AUTO
from wenliu_services.insights.archive import Archive
from wenliu_services.insights.divergence import Terms, distinctive_terms, rising_terms
from wenliu_services.insights.periods import latest_days, past_of, without_strays
from wenliu_services.insights.scope import Scope, quoted

# How much is read, in characters.
SIDE_CHARACTERS = 3_000_000
# By default a window is the latest days that have so many documents, or a tenth of all.
WINDOW_DOCUMENTS = 50
PAST_DOCUMENTS, PAST_DAYS = 500, 14
# So many more terms are counted than are wanted, since some then turn out not to differ.
SPARE_TERMS = 20
# A term is a fragment of a longer one that is in this share of its documents.
FRAGMENT_SHARE = 0.8


def find_trends(archive: Archive, scope: Scope, limit: int) -> pb.ListTrendsResponse:
    charted = without_strays(archive, scope, thin_days=True)
    window = scope if scope.after else _latest_window(archive, charted)
    past = latest_days(archive, past_of(window), PAST_DOCUMENTS, PAST_DAYS)
    response = risen_terms(archive, window, past, limit)
    charted = charted._replace(after=past.after or window.after)
    queries = [quoted(term.term) for term in response.terms]
    timelines: list[Sequence[int]] = []
    for page in archive.named_counts(charted, queries, histogram=INTERVAL_AUTO):
        response.ClearField("timeline")
        response.MergeFrom(pb.ListTrendsResponse(timeline=page.histogram, interval=page.interval))
        rows = [row.queries for table in page.tables for row in table.rows]
        timelines += ([row[at].count for row in rows] for at in range(len(page.queries)))
    for term, counts in zip(response.terms, timelines, strict=True):
        term.timeline[:] = counts
    return response


def risen_terms(archive: Archive, window: Scope, past: Scope, limit: int) -> pb.ListTrendsResponse:
    risen = rising_terms(_terms(archive, window), _terms(archive, past), limit + SPARE_TERMS)
    return pb.ListTrendsResponse(
        terms=_counted(archive, risen.first_terms, window, past)[:limit],
        divergence=risen.divergence,
        after=window.after,
        before=window.before,
        past_after=past.after,
        documents=archive.total(window),
        past_documents=archive.total(past),
    )


def compare(archive: Archive, first: Scope, second: Scope, limit: int) -> pb.CompareQueriesResponse:
    sides = []
    for scope in (first, second):
        sides.append(_terms(archive, scope))
        if not len(sides[-1].hashes):
            raise InvalidInput(f"{scope.query[:200]!r} finds no words to compare")
    difference = distinctive_terms(sides[0], sides[1], limit + SPARE_TERMS)
    return pb.CompareQueriesResponse(
        divergence=difference.divergence,
        first_terms=_counted(archive, difference.first_terms, first, second)[:limit],
        second_terms=_counted(archive, difference.second_terms, second, first)[:limit],
        first_documents=archive.total(first),
        second_documents=archive.total(second),
    )


def _terms(archive: Archive, scope: Scope) -> Terms:
    return Terms(archive.read(scope, SIDE_CHARACTERS))


def _latest_window(archive: Archive, scope: Scope) -> Scope:
    total = archive.total(scope)
    window = latest_days(archive, scope, min(WINDOW_DOCUMENTS, total // 10))
    if total < WINDOW_DOCUMENTS or archive.total(past_of(window)):
        return window
    # All documents are from one day, so the newest quarter is compared with the rest.
    times = archive.times(scope, total // 4)
    return scope._replace(after=times[-1].isoformat()) if times else window


def _counted(
    archive: Archive, terms: list[pb.WeighedTerm], own: Scope, other: Scope
) -> list[pb.WeighedTerm]:
    """With exact counts. Leaves out fragments, and terms that prove to be no commoner."""
    queries = [quoted(term.term) for term in terms]
    counts = zip(archive.counts(own, queries), archive.counts(other, queries), strict=True)
    for term, query, both in zip(terms, queries, counts, strict=True):
        term.documents, term.other_documents = both
        term.query, term.other_query = own.as_query(query), other.as_query(query)
    size, other_size = archive.total(own), max(archive.total(other), 1)
    kept = [one for one in terms if one.documents * other_size > one.other_documents * size]
    folded = [(one, one.term.lower()) for one in kept]
    return [
        term
        for term, part in folded
        if not any(
            _is_part(part, whole) and longer.documents >= FRAGMENT_SHARE * term.documents
            for longer, whole in folded
        )
    ]


def _is_part(part: str, whole: str) -> bool:
    return part != whole and (f" {part} " in f" {whole} " if part.isascii() else part in whole)
