"""The insights service. It has no stage and no worker, so it costs nothing until it is asked."""

from wenliu.runtime.service import Context, Service
from wenliu_services.insights.analyses import Analyses
from wenliu_services.insights.archive import Archive
from wenliu_services.insights.stories import Stories
from wenliu_services.insights.suggestions import Suggestions


class Insights(Analyses, Suggestions):
    def __init__(self, archive: Archive) -> None:
        Analyses.__init__(self, archive)
        Suggestions.__init__(self, archive)


def build(context: Context) -> Service:
    archive = Archive(context)
    return Service(
        servicers={"Insights": Insights(archive), "Stories": Stories(archive, context.store)}
    )
