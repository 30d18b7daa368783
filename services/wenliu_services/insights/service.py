"""The insights service. It has no stage and no worker, so it costs nothing until it is asked."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from wenliu.runtime.service import Context, Service
from wenliu_services.insights.analyses import Analyses
from wenliu_services.insights.archive import Archive, Models
from wenliu_services.insights.briefing.servicer import Briefings
from wenliu_services.insights.stories import Stories
from wenliu_services.insights.suggestions import Suggestions

# Each keeps its corpus models and recent answers.
COLLECTIONS_CACHED = 16


class Insights(Analyses, Suggestions):
    def __init__(self, archive: Archive) -> None:
        Analyses.__init__(self, archive)
        Suggestions.__init__(self, archive)


class _PerCollection:
    """Passes each call to the servicer of its collection."""

    def __init__(self, make: Callable[[str], object]) -> None:
        self._servicer = lru_cache(COLLECTIONS_CACHED)(make)

    def __getattr__(self, method: str) -> Callable[[Any], Any]:
        return lambda request: getattr(self._servicer(request.collection), method)(request)


def build(context: Context) -> Service:
    archive = partial(Archive, context, models=Models(context.store))
    return Service(
        servicers={
            "Insights": _PerCollection(lambda name: Insights(archive(name))),
            "Stories": _PerCollection(lambda name: Stories(archive(name), context.store)),
            "Briefings": _PerCollection(lambda name: Briefings(archive(name))),
        }
    )
