"""Writes surges and briefings from the index, when they are sent."""

import re
from datetime import datetime, timedelta, tzinfo
from typing import Any

from wenliu.client.json_format import to_json
from wenliu.engine.query.relative_times import parse_zone
from wenliu.runtime.service import Context
from wenliu.v1.alerts_pb2 import Alert, Destination, PlannedMessage, Surge
from wenliu.v1.briefing_pb2 import GetBriefingRequest, GetBriefingResponse
from wenliu.v1.search_pb2 import Hit, SearchRequest, SearchResponse
from wenliu_services.alerts.messages import Report, one_line, web_address

LEADING_STORIES = 3

# The title, the counts, and a story's count.
_ENGLISH = (
    "Surge: {name}",
    "{count:,} documents from {after} to {before}, where {usual} is usual.",
    "{title} ({count:,})",
)
_CHINESE = (
    "声量激增：{name}",
    "{after} 至 {before} 共 {count:,} 篇，平时同一时段约 {usual} 篇。",
    "{title}（{count:,} 篇）",
)


def zone_of(context: Context, alert: Alert) -> tzinfo:
    return parse_zone(alert.time_zone, context.settings.timezone)


def search(context: Context, alert: Alert, narrowed: str, **fields: Any) -> SearchResponse:
    request = SearchRequest(
        query=alert.query,
        match=alert.match,
        filter=_both(alert.filter, narrowed),
        time_zone=alert.time_zone,
        collection=alert.collection,
        **fields,
    )
    return context.peers.call(request, SearchResponse)


def write_report(context: Context, alert: Alert, planned: PlannedMessage) -> Report:
    if planned.HasField("surge"):
        return _surge(context, alert, planned.surge)
    return _briefing(context, alert, planned.briefing_time)


def _surge(context: Context, alert: Alert, surge: Surge) -> Report:
    is_chinese = re.search("[一-鿿]", alert.name + alert.query)
    title, counts, headline = _CHINESE if is_chinese else _ENGLISH
    after, before = (
        datetime.fromisoformat(time).astimezone(zone_of(context, alert))
        for time in (surge.after, surge.before)
    )
    paragraphs = [
        counts.format(
            count=surge.documents,
            after=f"{after:%Y-%m-%d %H:%M}",
            before=f"{before:%m-%d %H:%M %Z}",
            usual=f"{surge.usual:,.{int(surge.usual < 10)}f}",
        )
    ]
    stories = _leading_stories(context, alert, f"after:{surge.after} before:{surge.before}")
    for count, hit in stories:
        words = headline.format(title=one_line((hit.title or hit.snippet)[:100]), count=count)
        paragraphs.append(f"{words}\n{web_address(hit.document.url)}".strip())
    listed = [{"documents": count, "hit": to_json(hit)} for count, hit in stories]
    details: dict[str, object] = {"surge": to_json(surge), "stories": listed}
    return Report("surge", title.format(name=alert.name), "\n\n".join(paragraphs), details)


def _leading_stories(context: Context, alert: Alert, period: str) -> list[tuple[int, Hit]]:
    """The largest, each with its count and its best hit."""
    found = search(context, alert, period, facets=["story"], facet_limit=2 * LEADING_STORIES)
    # By the hit's story, since some of the facet's may have merged.
    stories = {}
    for value in (value for facet in found.facets for value in facet.values):
        story = search(context, alert, f"{period} story:{value.value}", limit=1)
        stories.update({hit.document.story: (story.total, hit) for hit in story.hits})
    # Where stories are switched off, a text and its copies stand for one.
    leading = stories.values() or [(hit.duplicates + 1, hit) for hit in found.hits]
    return sorted(leading, key=lambda story: -story[0])[:LEADING_STORIES]


def _briefing(context: Context, alert: Alert, time: str) -> Report:
    before = datetime.fromisoformat(time).astimezone(zone_of(context, alert))
    period = {"after": (before - timedelta(days=1)).isoformat(), "before": before.isoformat()}

    def written(format: GetBriefingRequest.Format) -> GetBriefingResponse:
        request = GetBriefingRequest(
            query=_both(alert.query, alert.filter),
            after=period["after"],
            before=period["before"],
            language=alert.briefing.language,
            format=format,
            timezone=alert.time_zone,
            collection=alert.collection,
        )
        return context.peers.call(request, GetBriefingResponse)

    text = written(GetBriefingRequest.TEXT)
    takes_html = alert.destination.format in (Destination.EMAIL, Destination.WEBHOOK)
    html = written(GetBriefingRequest.HTML).content if takes_html else ""
    content = text.content.removeprefix(text.title).strip()
    return Report("briefing", text.title, content, {**period, "html": html}, html)


def _both(query: str, other: str) -> str:
    return f"({query}) ({other})" if query.strip() and other.strip() else query.strip() or other
