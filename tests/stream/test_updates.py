"""Two gateways update one document at once."""

import json
from types import SimpleNamespace

from tests.alerts.pipeline import Pipeline
from wenliu.engine.index.stored import read_stored
from wenliu.v1.ingest_pb2 import UpdateRequest
from wenliu_services.gateway.updates import Updater


def test_updates_of_one_version_both_hold_through_a_replay(context):
    pipeline, handled = Pipeline(context), []
    pipeline.ingest("a", "kettle")

    def update(fields, wait):
        receipts = SimpleNamespace(await_admitted=list, wait_for=wait, letters_of=lambda _: [])
        Updater(context, receipts).update(UpdateRequest(id="a", fields=json.dumps(fields)))

    def drain(_):
        handled.extend(pipeline.handle(*pipeline.waiting()))

    # The second reads the document while the first one's write is still in the log.
    update({"price": 9}, lambda _: update({"stock": 3}, drain))
    assert len(handled) == 3
    pipeline.handle(*handled, *reversed(handled))
    [write] = read_stored(context.store, context.partitions, ["a"])
    assert json.loads(write.document.metadata) == {"price": 9, "stock": 3}
