"""What a briefing says, as blocks of plain text that each format escapes and lays out."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from wenliu.v1 import briefing_pb2 as pb
from wenliu.v1.search_pb2 import INTERVAL_DAY
from wenliu_services.insights.briefing.chart import Chart, chart_of
from wenliu_services.insights.briefing.wording import Wording, percent

SENTIMENTS = "Negative", "Neutral", "Positive"
MAX_SUBJECT = 120
# From fewer documents than this, a change or a share in percent would mislead.
MIN_BASE = 10


class Link(NamedTuple):
    title: str
    url: str
    details: str


class Item(NamedTuple):
    lead: Link
    sentence: str
    more: list[Link]


class Table(NamedTuple):
    """The first row is the head. Each row is a name and then figures."""

    rows: list[list[str]]


Block = Chart | Table | list[Item]


class Page(NamedTuple):
    language: str
    title: str
    period: str
    summary: str
    sections: dict[str, list[Block]]
    note: str


def page_of(briefing: pb.Briefing) -> Page:
    say, now, before = Wording(briefing.language), briefing.period, briefing.previous
    subject = " ".join(f"{briefing.query} {briefing.filter}".split()) or say("all documents")
    subject = subject if len(subject) <= MAX_SUBJECT else f"{subject[:MAX_SUBJECT]}…"
    return Page(
        language=briefing.language,
        title=say("Briefing: {subject}", subject=subject),
        period=say(
            "{period} ({zone}), against {previous}",
            period=say.period(now.after, now.before),
            zone=datetime.fromisoformat(now.after).tzname(),
            previous=say.period(before.after, before.before),
        ),
        summary=say.space.join(_summary(briefing, say)),
        sections={say(name): blocks for name, blocks in _sections(briefing, say)},
        note=say(
            "Counts include copies. A model judges the sentiment of each whole document. "
            "Titles and sentences are quoted from the documents."
        ),
    )


def _count(documents: int, say: Wording) -> str:
    return say("{n:,} document|{n:,} documents", n=documents)


def _is_judged(tally: pb.Tally) -> bool:
    return bool(tally.negative + tally.neutral + tally.positive)


def _summary(briefing: pb.Briefing, say: Wording) -> Iterator[str]:
    now, before = briefing.period.total, briefing.previous.total
    if not now.documents:
        yield say("No documents in this period.")
        if before.documents:
            yield say("The period before had {count}.", count=_count(before.documents, say))
        return
    yield _change(now.documents, before.documents, briefing.previous.partial, say)
    if briefing.previous.partial:
        yield say("The collection does not cover all of the period before.")
    share = percent(now.negative, now.documents)
    if _is_judged(now) and _is_judged(before) and before.documents >= MIN_BASE:
        earlier = percent(before.negative, before.documents)
        words = "Negative: {n:,} ({share}), against {before} before."
        yield say(words, n=now.negative, share=share, before=earlier)
    elif _is_judged(now):
        yield say("Negative: {n:,} ({share}).", n=now.negative, share=share)
    days = sorted((one.tally.documents, one.start[:10]) for one in briefing.period.timeline)
    if briefing.interval == INTERVAL_DAY and len(days) > 1 and days[-1][0] > days[-2][0]:
        yield say("The busiest day was {day}, with {n:,}.", day=days[-1][1], n=days[-1][0])


def _change(now: int, before: int, partial: bool, say: Wording) -> str:
    ratio = now / max(before, 1)
    if not before:
        words = "{count}, against none in the period before."
    elif now == before:
        words = "{count}, as many as in the period before."
    elif partial or before < MIN_BASE:
        words = "{count}, against {before:,} in the period before."
    elif ratio >= 2:
        words = "{count}, {times} times the {before:,} of the period before."
    elif now > before:
        words = "{count}, up {change} from {before:,}."
    else:
        words = "{count}, down {change} from {before:,}."
    change = percent(abs(now - before), before)
    return say(words, count=_count(now, say), before=before, times=f"{ratio:.1f}", change=change)


def _sections(briefing: pb.Briefing, say: Wording) -> Iterator[tuple[str, list[Block]]]:
    tallies = briefing.period.total, briefing.previous.total
    if not tallies[0].documents:
        return
    sides = [say("This period"), say("Period before")]
    rows = [["", *sides], [say("Documents"), *(f"{one.documents:,}" for one in tallies)]]
    for name in SENTIMENTS if _is_judged(tallies[0]) else ():
        counts = ((getattr(one, name.lower()), one.documents) for one in tallies)
        rows.append([say(name), *(_with_share(*count) for count in counts)])
    yield "Volume and sentiment", [chart_of(briefing, say), Table(rows)]
    if briefing.stories:
        yield "Top stories", [[_story(one, say) for one in briefing.stories]]
    if briefing.negative:
        yield "Most negative", [[Item(_link(one), one.sentence, []) for one in briefing.negative]]
    if briefing.sources:
        rows = [[say("Source"), *sides, say("Negative")]]
        for one in briefing.sources:
            negative = _with_share(one.tally.negative, one.tally.documents)
            figures = f"{one.tally.documents:,}", f"{one.previous_documents:,}", negative
            rows.append([" ".join(one.name.split()), *figures])
        yield "Leading sources", [Table(rows)]
    if briefing.terms:
        rows = [
            [one.term, f"{one.documents:,}", f"{one.other_documents:,}"] for one in briefing.terms
        ]
        yield "Rising terms", [Table([[say("Term"), *sides], *rows])]


def _with_share(part: int, whole: int) -> str:
    return f"{part:,} ({percent(part, whole)})" if part else "0"


def _link(quotation: pb.Quotation, *facts: str) -> Link:
    details = " · ".join(filter(None, (quotation.source, quotation.time[:10], *facts)))
    return Link(quotation.title or quotation.id, quotation.url, details)


def _story(told: pb.BriefingStory, say: Wording) -> Item:
    lead, *more = told.reports
    facts = [_count(told.tally.documents, say)] if told.tally.documents > 1 else []
    if told.story.sources > 1:
        facts.append(say("{n:,} source|{n:,} sources", n=told.story.sources))
    if told.tally.negative:
        facts.append(say("{n:,} negative" if facts else "negative", n=told.tally.negative))
    return Item(_link(lead, *facts), lead.sentence, [_link(one) for one in more])
