"""The Collections RPCs."""

from wenliu.errors import InvalidInput
from wenliu.runtime.feedback import drop_reports
from wenliu.runtime.service import Context
from wenliu.storage.collections import DEFAULT
from wenliu.v1 import alerts_pb2 as alerts
from wenliu.v1 import collections_pb2 as pb
from wenliu.v1 import frontier_pb2 as frontier
from wenliu.v1.ingest_pb2 import ReprocessRequest, ReprocessResponse
from wenliu.v1.search_pb2 import CountDocumentsRequest, CountDocumentsResponse, ExportRequest
from wenliu.v1.synonyms_pb2 import RemoveSynonymsRequest, RemoveSynonymsResponse
from wenliu_services.gateway.deletion import delete_matches
from wenliu_services.gateway.receipts import Receipts
from wenliu_services.gateway.searched_fields import change_searched, check_searched

SWITCHABLE = ("tagger", "dedup", "spam", "classifier", "stories", "pagerank")


class CollectionsServicer:
    def __init__(self, context: Context, receipts: Receipts) -> None:
        self._context = context
        self._collections = context.collections
        self._peers = context.peers
        self._receipts = receipts

    def list_collections(self, _: pb.ListCollectionsRequest) -> pb.ListCollectionsResponse:
        counting = CountDocumentsRequest(by_collection=True)
        counts = self._peers.call(counting, CountDocumentsResponse).collections
        response = pb.ListCollectionsResponse()
        for name in self._collections.names():
            listed = response.collections.add(name=name or DEFAULT, documents=counts[name])
            listed.MergeFrom(self._collections.get(name))
        return response

    def configure_collection(
        self, request: pb.ConfigureCollectionRequest
    ) -> pb.ConfigureCollectionResponse:
        for stage in (*request.without, *request.enable):
            if stage not in SWITCHABLE:
                raise InvalidInput(f"{stage[:40]!r} is not one of {', '.join(SWITCHABLE)}")
        check_searched(self._peers, request)

        def change(settings: pb.Collection) -> None:
            change_searched(settings, request)
            off = {*settings.without, *request.without}.difference(request.enable)
            settings.without[:] = [stage for stage in SWITCHABLE if stage in off]

        settings = self._collections.change(request.collection, change)
        # Also when nothing changed: this may be the retry of a call that failed halfway.
        self._receipts.await_admitted()
        relabel = ReprocessRequest(all=True, collection=request.collection)
        settings.documents = self._peers.call(relabel, ReprocessResponse).documents
        settings.name = request.collection or DEFAULT
        return pb.ConfigureCollectionResponse(settings=settings)

    def drop_collection(self, request: pb.DropCollectionRequest) -> pb.DropCollectionResponse:
        """Its name goes last, so that a call that fails halfway can be repeated."""
        if not (name := request.collection):
            raise InvalidInput("the default collection stays; `delete --query '' --all` empties it")
        if "frontier" not in self._context.settings.without:
            self._remove_sources(name)
        if "alerts" not in self._context.settings.without:
            self._remove_alerts(name)
        self._receipts.await_admitted()
        count = delete_matches(self._context, self._receipts, ExportRequest(collection=name))
        for partition, letter in self._receipts.dead:
            if letter.write.document.collection == name:
                self._receipts.dead.remove(partition, letter)
        drop_reports(self._context.store, name)
        self._peers.call(RemoveSynonymsRequest(all=True, collection=name), RemoveSynonymsResponse)
        self._collections.remove(name)
        return pb.DropCollectionResponse(documents=count)

    def _remove_sources(self, name: str) -> None:
        listing = frontier.ListSourcesRequest(collection=name)
        for source in self._peers.call(listing, frontier.ListSourcesResponse).sources:
            removal = frontier.RemoveSourceRequest(id=source.id, collection=name)
            self._peers.call(removal, frontier.RemoveSourceResponse)

    def _remove_alerts(self, name: str) -> None:
        listing = alerts.ListAlertsRequest(collection=name)
        while page := self._peers.call(listing, alerts.ListAlertsResponse).alerts:
            for alert in page:
                removal = alerts.RemoveAlertRequest(alert=alert.id, collection=name)
                self._peers.call(removal, alerts.RemoveAlertResponse)
