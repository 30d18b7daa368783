"""The alerts service."""

from wenliu.core.batch import Batch
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.highlights import warm_highlights
from wenliu.runtime.service import Context, Service
from wenliu.v1.document_pb2 import Document
from wenliu_services.alerts.catalog import Catalog
from wenliu_services.alerts.courier import Courier
from wenliu_services.alerts.endpoints import EndpointSettings
from wenliu_services.alerts.hints import Hints
from wenliu_services.alerts.matches import Matches
from wenliu_services.alerts.outbox import Outbox
from wenliu_services.alerts.percolator import QuerySet
from wenliu_services.alerts.queries import StandingQueries
from wenliu_services.alerts.servicer import AlertsServicer
from wenliu_services.alerts.stage import AlertStage
from wenliu_services.alerts.watching import Watcher

TIDY_SECONDS = 5.0


def build(context: Context) -> Service:
    document = Document(text="one two three")
    query = Query(document.text)
    QuerySet([query]).match(Batch.of([document]))
    warm_highlights()

    store, hosts = context.store, EndpointSettings().webhook_hosts
    catalog, matches, hints = Catalog(store), Matches(store), Hints(store, context.stopping)
    queries = StandingQueries(store, catalog, context.settings.timezone)
    watcher = Watcher(context, catalog, queries, matches, hints)
    courier = Courier(context, catalog, Outbox(context, catalog, matches), hints, hosts)

    def tidy() -> None:
        # In a worker, so that many saved queries do not hold up the start.
        queries.current()
        while not context.stopping.wait(TIDY_SECONDS):
            catalog.expire()
            matches.sweep()

    return Service(
        AlertStage(store, queries, matches),
        {"Alerts": AlertsServicer(context, catalog, matches, hints, watcher, hosts)},
        [hints.run, courier.run, tidy],
    )
