"""Loads a backup. Each part is checked as if a user had just sent it, through its owner's RPCs."""

import time
from contextlib import suppress
from typing import Any

from wenliu.client.methods import all_methods, method_of
from wenliu.core.ids import qualified_id
from wenliu.errors import InvalidInput, NotFound
from wenliu.runtime import feedback
from wenliu.runtime.migration import upgrade_alert
from wenliu.runtime.service import Context
from wenliu.storage.collections import checked_name
from wenliu.storage.connection import FORMAT_VERSION
from wenliu.storage.reloadable import CHECK_SECONDS
from wenliu.v1 import alerts_pb2 as alerts
from wenliu.v1 import events_pb2 as events
from wenliu.v1.backup_pb2 import BackupPart, Lesson, RestoreRequest, RestoreResponse
from wenliu.v1.collections_pb2 import Collection
from wenliu.v1.segmenter_pb2 import AddWordsRequest, DismissWordsRequest
from wenliu.v1.synonyms_pb2 import AddSynonymsRequest
from wenliu_services.gateway.receipts import Receipts

# Each model that users can train, with the service that runs it and the RPC that publishes it.
MODELS = {
    "segmenter": ("segmenter", "publish_segmenter"),
    "tagger": ("tagger", "publish_tagger"),
    "spam": ("spam", "publish_spam_model"),
    "sentiment": ("classifier", "publish_sentiment_model"),
    "classifier": ("classifier", "publish_classifier"),
}


class Restorer:
    def __init__(self, context: Context, receipts: Receipts) -> None:
        self._context = context
        self._receipts = receipts
        # Monotonic time by which every stage will have reloaded the last restored reports.
        self._reloaded_at = 0.0

    def restore(self, request: RestoreRequest) -> RestoreResponse:
        part = request.part
        if part.format > FORMAT_VERSION:
            raise InvalidInput(f"the backup has format {part.format}, from a later Wenliu")
        collection = checked_name(request.into or part.collection)
        if part.HasField("settings"):
            self._restore_settings(part.settings, collection)
        if part.HasField("lesson"):
            self._restore_lesson(part.lesson, collection)
        if part.synonyms:
            self._call("search", AddSynonymsRequest(rules=part.synonyms, collection=collection))
        if part.documents:
            self._restore_documents(part, collection)
        if part.HasField("source"):
            part.source.collection = collection
            self._call("frontier", part.source)
        if part.HasField("alert"):
            if not part.format:
                upgrade_alert(part.alert)
            self._restore_alert(part.alert, collection)
        return RestoreResponse()

    def _call(self, service: str, request: Any) -> None:
        if service in self._context.settings.without:
            raise InvalidInput(f"the backup needs the {service} service, which is switched off")
        self._context.peers.call(request, method_of(request.DESCRIPTOR).response)

    def _restore_settings(self, settings: Collection, collection: str) -> None:
        collections = self._context.collections
        collections.create(collection)
        if settings != collections.get(collection):
            collections.change(collection, lambda stored: stored.CopyFrom(settings))

    def _restore_lesson(self, lesson: Lesson, collection: str) -> None:
        table, _, name = lesson.name.partition(":")
        if table == "models" and name in MODELS:
            service, rpc = MODELS[name]
            publish: Any = next(one.request for one in all_methods() if one.snake_name == rpc)
            self._call(service, publish(model=lesson.value))
        elif table == "words":
            request = AddWordsRequest()
            for entry in lesson.entries.values():
                tag, _, word = entry.decode(errors="replace").partition("\t")
                request.words.add(text=word, tag=tag)
            self._call("segmenter", request)
        elif table == "dismissed":
            self._call("segmenter", DismissWordsRequest(words=lesson.entries))
        elif table == "grammars":
            for grammar in map(events.EventGrammar.FromString, lesson.entries.values()):
                if not grammar.shipped:
                    put = events.PutGrammarRequest(name=grammar.name, rules=grammar.rules)
                    self._call("tagger", put)
                self._call("tagger", events.SwitchGrammarRequest(name=grammar.name, on=grammar.on))
        elif table == "reports" and name in feedback.KINDS and lesson.entries:
            records = {qualified_id(collection, id_): one for id_, one in lesson.entries.items()}
            feedback.restore_reports(self._context.store, name, records)
            self._reloaded_at = time.monotonic() + CHECK_SECONDS
        else:
            raise InvalidInput(f"a backup holds nothing called {lesson.name!r}")

    def _restore_documents(self, part: BackupPart, collection: str) -> None:
        time.sleep(max(self._reloaded_at - time.monotonic(), 0))
        answer = self._context.intake.admit(part.documents, collection=collection, restoring=True)
        failures = [one.reason for one in answer.rejected]
        failures += [one.reason for one in self._receipts.wait_for(answer.receipt)]
        if failures:
            raise InvalidInput(f"{len(failures)} documents did not go in: {failures[0]}")

    def _restore_alert(self, alert: alerts.Alert, collection: str) -> None:
        alert.collection = collection
        with suppress(NotFound):
            self._call("alerts", alerts.GetAlertRequest(alert=alert.name, collection=collection))
            return
        fields = alerts.AddAlertRequest.DESCRIPTOR.fields_by_name
        given = {field.name: value for field, value in alert.ListFields() if field.name in fields}
        self._call("alerts", alerts.AddAlertRequest(**given, allow_unknown_fields=True))
        if alert.paused:
            pause = alerts.UpdateAlertRequest(alert=alert.name, paused=True, collection=collection)
            self._call("alerts", pause)
