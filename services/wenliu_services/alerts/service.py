"""The alerts service."""

from wenliu.core.batch import Batch
from wenliu.engine.expansion.lexicon import Lexicon
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.highlights import warm_highlights
from wenliu.runtime.service import Context, Service
from wenliu.v1.document_pb2 import Document
from wenliu_services.alerts.catalog import Catalog
from wenliu_services.alerts.dispatcher import Dispatcher
from wenliu_services.alerts.endpoints import EndpointSettings
from wenliu_services.alerts.matches import Matches
from wenliu_services.alerts.notifier import Notifier
from wenliu_services.alerts.outbox import Outbox
from wenliu_services.alerts.percolator import Percolator
from wenliu_services.alerts.queries import SavedQueries
from wenliu_services.alerts.scheduler import Scheduler
from wenliu_services.alerts.servicer import AlertsServicer
from wenliu_services.alerts.stage import AlertStage
from wenliu_services.alerts.watching import Watcher

CLEANUP_SECONDS = 5.0


def build(context: Context) -> Service:
    document = Document(text="one two three")
    query = Query(document.text)
    Percolator([query]).match(batch := Batch.of([document]))
    Lexicon.of_texts(batch.folded).completions("o", True)
    warm_highlights()

    store, settings = context.store, EndpointSettings()
    catalog, matches, notifier = Catalog(store), Matches(store), Notifier(store, context.stopping)
    queries = SavedQueries(store, catalog, context.settings.timezone)
    watcher = Watcher(context, catalog, queries, matches, notifier)
    outbox = Outbox(context, catalog, matches)
    dispatcher = Dispatcher(context, catalog, outbox, notifier, settings)
    scheduler = Scheduler(context, catalog, matches, outbox)

    def clean_up() -> None:
        # In a worker, so that many saved queries do not hold up the start.
        queries.current()
        while not context.stopping.wait(CLEANUP_SECONDS):
            catalog.expire()
            matches.sweep()

    return Service(
        AlertStage(context, queries, matches),
        {"Alerts": AlertsServicer(context, catalog, matches, notifier, watcher, settings)},
        [notifier.run, dispatcher.run, scheduler.run, clean_up],
    )
