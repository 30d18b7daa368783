"""The bars of a briefing's chart: the period before and this one, with no interval left out."""

from typing import NamedTuple

from wenliu.v1 import briefing_pb2 as pb
from wenliu.v1 import search_pb2 as search
from wenliu_services.insights.briefing.wording import Wording

# The part of a start, in RFC 3339, that names a bar.
_LABELS = {
    search.INTERVAL_HOUR: slice(11, 16),
    search.INTERVAL_DAY: slice(5, 10),
    search.INTERVAL_WEEK: slice(5, 10),
    search.INTERVAL_MONTH: slice(7),
}


class Bar(NamedTuple):
    label: str
    tally: pb.Tally


class Chart(NamedTuple):
    periods: dict[str, list[Bar]]  # by name, the earlier first
    legend: dict[str, str]  # by sentiment


def chart_of(briefing: pb.Briefing, say: Wording) -> Chart:
    label = _LABELS.get(briefing.interval, slice(4))
    periods = {"Period before": briefing.previous, "This period": briefing.period}
    return Chart(
        {
            say(name): [Bar(one.start[label], one.tally) for one in coverage.timeline]
            for name, coverage in periods.items()
        },
        {name.lower(): say(name) for name in ("Negative", "Neutral", "Positive")},
    )
