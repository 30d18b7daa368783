"""Gathers a briefing's counts and quotations from the index."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from math import ceil

from wenliu.core.intervals import bucket_starts
from wenliu.errors import InvalidInput
from wenliu.v1 import briefing_pb2 as pb
from wenliu.v1 import search_pb2 as search
from wenliu.v1.insights_pb2 import WeighedTerm
from wenliu_services.insights.archive import MAX_HITS, Archive
from wenliu_services.insights.briefing.quotations import quotation_of, repeats, telling_sentence
from wenliu_services.insights.periods import DAY, earlier, midnight, moment_of, without_strays
from wenliu_services.insights.scope import Scope, quoted, time_of
from wenliu_services.insights.stories import describe, title_of
from wenliu_services.insights.story_ranking import Reports, top_stories
from wenliu_services.insights.trends import risen_terms

WEEK = 7 * DAY
STORIES, REPORTS, NEGATIVE_ITEMS, SOURCES, TERMS = 5, 3, 5, 6, 10
# A rising term has at least so many more documents than before, and this many times as many.
MIN_TERM_GAIN, MIN_TERM_RATIO = 4, 2
# A document is about the query if that is in its title or in so many characters of its opening.
OPENING = 200
# The chart's interval, by the longest period that has it.
_INTERVALS = {
    2 * DAY: search.INTERVAL_HOUR,
    45 * DAY: search.INTERVAL_DAY,
    300 * DAY: search.INTERVAL_WEEK,
    1500 * DAY: search.INTERVAL_MONTH,
    20_000 * DAY: search.INTERVAL_YEAR,
    timedelta.max: search.INTERVAL_DECADE,
}
_HAN = re.compile("[\u3400-\u9fff]")


def research(archive: Archive, asked: Scope, language: str) -> pb.Briefing:
    start, end = _period(archive, asked)
    # Whole days, so that a part of a day is compared with the same hours.
    shift = ceil((end - start) / DAY) * DAY
    scope = _between(asked, start, end)
    previous = _between(asked, earlier(start, shift), earlier(end, shift))
    interval = next(one for longest, one in _INTERVALS.items() if end - start <= longest)
    stories = [_story(archive, one) for one in _chosen_stories(archive, scope)]
    return pb.Briefing(
        query=asked.query,
        filter=asked.filter,
        language=language or _language(archive, scope),
        period=_coverage(archive, scope, interval),
        previous=_coverage(archive, previous, interval),
        interval=interval,
        stories=stories,
        negative=_most_negative(archive, scope, stories),
        sources=_sources(archive, scope, previous),
        terms=_terms(archive, scope, previous),
    )


def _period(archive: Archive, asked: Scope) -> tuple[datetime, datetime]:
    zone = archive.zone(asked)
    start, end = (moment_of(one, zone) if one else None for one in (asked.after, asked.before))
    if not end:
        end = moment_of("now", zone) + timedelta(seconds=1)
        # A period such as the last 24h ends now, though nothing may have come lately.
        if not start or start == midnight(start):
            end = min(end, _end_of_documents(archive, asked, start) or end)
    start = start or midnight(earlier(end - timedelta(milliseconds=1), WEEK - DAY))
    if start >= end:
        raise InvalidInput(f"the period ends at {end:%Y-%m-%d %H:%M}, which is not after its start")
    return start, end


def _end_of_documents(archive: Archive, asked: Scope, start: datetime | None) -> datetime | None:
    """The end of the collection's latest day, or of the latest match's if that week has none."""
    regular = without_strays(archive, Scope(before="now", time_zone=asked.time_zone))
    ends = [midnight(time) + DAY for time in archive.times(regular, 1)]
    if ends and not archive.total(_between(asked, start or earlier(ends[0], WEEK), ends[0])):
        ends[:0] = (midnight(time) + DAY for time in archive.times(asked._replace(before="now"), 1))
    return next((end for end in ends if not start or end > start), None)


def _between(scope: Scope, start: datetime, end: datetime) -> Scope:
    return scope._replace(after=start.isoformat(), before=end.isoformat())


def _language(archive: Archive, scope: Scope) -> str:
    if _HAN.search(scope.query):
        return "zh"
    chinese, english = archive.counts(scope, ["lang:zh", "lang:en"])
    return "zh" if chinese > english else "en"


def _tally(documents: int, sentiments: Iterable[search.FacetValue]) -> pb.Tally:
    return pb.Tally(documents=documents, **{one.value: one.count for one in sentiments})


def _coverage(archive: Archive, scope: Scope, interval: search.Interval) -> pb.Coverage:
    found = archive.search(scope, limit=0, breakdown="sentiment", histogram=interval)
    tallies = {r.value: _tally(r.count, r.breakdown) for table in found.tables for r in table.rows}
    start, end = (moment_of(one, archive.zone(scope)) for one in (scope.after, scope.before))
    last = max(start, end - timedelta(milliseconds=1))
    starts = map(datetime.isoformat, bucket_starts(start.replace(microsecond=0), last, interval))
    return pb.Coverage(
        after=scope.after,
        before=scope.before,
        query=scope.as_query(),
        total=_tally(found.total, found.breakdown),
        timeline=(pb.TallyBucket(start=one, tally=tallies.get(one, pb.Tally())) for one in starts),
        partial=not archive.total(Scope(before=(start + DAY).isoformat())),
    )


def _chosen_stories(archive: Archive, scope: Scope) -> list[Reports]:
    """Lone reports come last, and one that mentions the query in passing only if nothing else."""
    stories = [one for one in top_stories(archive, scope, 3 * STORIES) if one.reach]
    several = [one for one in stories if one.found.total > 1]
    lone = [one for one in stories if one.found.total == 1 and _is_about(one.hits[0])]
    return (several + lone or stories)[:STORIES]


def _is_about(hit: search.Hit) -> bool:
    starts = (0 if mark.field == "title" else mark.start for mark in hit.highlights)
    return min(starts, default=0) < OPENING


def _story(archive: Archive, reports: Reports) -> pb.BriefingStory:
    scope, zone = reports.scope, archive.zone(reports.scope)
    lead, *others = [hit for hit in reports.typical if not hit.document.spam]
    # One report from each source comes before a second from any.
    firsts = {hit.document.source: hit for hit in reversed([lead, *others])}
    others.sort(key=lambda hit: firsts[hit.document.source] is not hit)
    # A typical report may be out of date, so the latest is among them.
    found = archive.search(scope, limit=1, sort=search.SORT_NEWEST, breakdown="sentiment")
    for hit in found.hits:
        if not hit.document.spam:
            others.insert(min(len(firsts) - 1, REPORTS - 2), hit)
    distinct = {hit.title or hit.snippet: hit for hit in reversed([lead, *others])}
    chosen = [hit for hit in (lead, *others) if distinct[hit.title or hit.snippet] is hit]
    further = sorted(chosen[1:REPORTS], key=lambda hit: time_of(hit.document, zone))
    quotations = [quotation_of(hit, zone) for hit in (lead, *further)]
    quotations[0].sentence = telling_sentence(lead, archive.text_of(lead.id), reports.keywords)
    return pb.BriefingStory(
        story=describe(archive, reports),
        tally=_tally(found.total, found.breakdown),
        reports=quotations,
    )


def _most_negative(
    archive: Archive, scope: Scope, told: list[pb.BriefingStory]
) -> list[pb.Quotation]:
    """Of the most relevant negative matches, as search does not sort by the score."""
    hits = archive.search(scope.narrowed("sentiment:negative -is:spam"), limit=MAX_HITS).hits
    shown = {one.id: one.title for story in told for one in story.reports}
    chosen: dict[str, search.Hit] = {}
    for hit in sorted(hits, key=lambda hit: hit.document.sentiment_score):
        story, title = hit.document.story or hit.id, title_of(hit)
        if len(chosen) == NEGATIVE_ITEMS or story in chosen or hit.id in shown:
            continue
        if not any(repeats(title, other) for other in shown.values()):
            chosen[story], shown[hit.id] = hit, title
    quotations = []
    for hit in chosen.values():
        quotations.append(quotation := quotation_of(hit, archive.zone(scope)))
        keywords = {word.lower(): 1 for word in hit.document.keywords}
        quotation.sentence = telling_sentence(hit, archive.text_of(hit.id), keywords)
    return quotations


def _terms(archive: Archive, scope: Scope, previous: Scope) -> list[WeighedTerm]:
    risen = risen_terms(archive, scope, previous, 4 * TERMS)
    terms = [
        term
        for term in (risen.terms if risen.past_documents else ())
        if term.documents >= term.other_documents + MIN_TERM_GAIN
        and term.documents >= term.other_documents * MIN_TERM_RATIO
    ][:TERMS]
    return sorted(terms, key=lambda term: term.other_documents - term.documents)


def _sources(archive: Archive, scope: Scope, previous: Scope) -> list[pb.BriefingSource]:
    found = archive.search(
        scope, limit=0, facets=["source"], facet_limit=SOURCES, breakdown="sentiment"
    )
    rows = [row for table in found.tables for row in table.rows]
    counts = archive.counts(previous, [f"source:{quoted(row.value)}" for row in rows])
    return [
        pb.BriefingSource(
            name=row.value, tally=_tally(row.count, row.breakdown), previous_documents=count
        )
        for row, count in zip(rows, counts, strict=True)
    ]
