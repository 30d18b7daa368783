"""The Alerts RPCs."""

import asyncio
import secrets
import time
from collections.abc import Iterator, Sequence

from wenliu.core.times import now
from wenliu.errors import InvalidInput
from wenliu.runtime.service import Context
from wenliu.v1 import alerts_pb2 as pb
from wenliu.v1.search_pb2 import MATCH_ALL
from wenliu.web.client import GuardedClient
from wenliu_services.alerts.catalog import Catalog, sends_matches
from wenliu_services.alerts.editing import apply_update, complete_settings
from wenliu_services.alerts.endpoints import EndpointSettings, complete, redact, send
from wenliu_services.alerts.field_names import check_field_names
from wenliu_services.alerts.keys import CHANGED
from wenliu_services.alerts.mail import setup_fault
from wenliu_services.alerts.matches import Matches, time_of
from wenliu_services.alerts.messages import DeliveryError, Message
from wenliu_services.alerts.notifier import Notifier
from wenliu_services.alerts.queries import cursor_at, show_matches
from wenliu_services.alerts.watching import Watcher, read_cursor, starting_now

MAX_NAME_LENGTH = 200
MAX_PAGE = 1000


class AlertsServicer:
    def __init__(
        self,
        context: Context,
        catalog: Catalog,
        matches: Matches,
        notifier: Notifier,
        watcher: Watcher,
        settings: EndpointSettings,
    ) -> None:
        self._context = context
        self._catalog = catalog
        self._matches = matches
        self._notifier = notifier
        self._settings = settings
        self._watcher = watcher

    def add_alert(self, request: pb.AddAlertRequest) -> pb.AddAlertResponse:
        whole_query = f"{request.query} {request.filter}".strip()
        name = request.name.strip() or whole_query[:MAX_NAME_LENGTH] or "everything"
        if len(name) > MAX_NAME_LENGTH:
            raise InvalidInput(f"a name may have {MAX_NAME_LENGTH} characters, not {len(name):,}")
        alert = pb.Alert(
            name=name,
            query=request.query,
            match=request.match or MATCH_ALL,
            filter=request.filter,
            collection=request.collection,
            created=now(),
            digest_seconds=request.digest_seconds,
            time_zone=request.time_zone,
            **{
                name: getattr(request, name)
                for name in ("surge", "briefing", "last_surge")
                if request.HasField(name)
            },
        )
        if not request.allow_unknown_fields:
            check_field_names(self._context, alert)
        complete_settings(alert, self._context.settings.timezone)
        secret = ""
        if request.destination.ByteSize():
            secret = complete(request.destination)
            alert.destination.CopyFrom(request.destination)
        stored = starting_now(self._context, alert)
        self._catalog.add(stored)
        return pb.AddAlertResponse(alert=self._public_alerts([stored])[0], secret=secret)

    def update_alert(self, request: pb.UpdateAlertRequest) -> pb.UpdateAlertResponse:
        secret = ""

        def change(stored: pb.StoredAlert) -> float:
            nonlocal secret
            secret = apply_update(self._context, stored, request, self._matches.last_number())
            return time.time()

        stored = self._catalog.change(
            self._catalog.find(request.collection, request.alert).alert.id, change
        )
        self._notifier.announce(CHANGED)
        return pb.UpdateAlertResponse(alert=self._public_alerts([stored])[0], secret=secret)

    def remove_alert(self, request: pb.RemoveAlertRequest) -> pb.RemoveAlertResponse:
        self._catalog.remove(self._catalog.find(request.collection, request.alert))
        return pb.RemoveAlertResponse()

    def test_alert(self, request: pb.TestAlertRequest) -> pb.TestAlertResponse:
        alert = self._catalog.find(request.collection, request.alert).alert
        if not alert.destination.url:
            raise InvalidInput(f"the alert {alert.name!r} has no destination")

        async def attempt() -> str:
            async with GuardedClient() as client:
                message = Message(alert, f"msg_{secrets.token_hex(16)}")
                return await send(client, self._settings, message)

        try:
            warning = asyncio.run(attempt())
        except DeliveryError as failure:
            raise InvalidInput(f"the test message was not taken: {failure}") from None
        if warning:
            raise InvalidInput(f"the test message was not taken for {warning}")
        return pb.TestAlertResponse()

    def get_alert(self, request: pb.GetAlertRequest) -> pb.GetAlertResponse:
        return pb.GetAlertResponse(
            alert=self._public_alerts([self._catalog.find(request.collection, request.alert)])[0]
        )

    def list_alerts(self, request: pb.ListAlertsRequest) -> pb.ListAlertsResponse:
        ids, limit = (
            self._catalog.ids_by_name(request.collection),
            min(request.limit or 100, MAX_PAGE),
        )
        names = sorted(name for name in ids if name > request.page_token)
        return pb.ListAlertsResponse(
            alerts=self._public_alerts(self._catalog.read([ids[name] for name in names[:limit]])),
            total=len(ids),
            next_page_token=names[limit - 1] if len(names) > limit else "",
        )

    def list_alert_matches(
        self, request: pb.ListAlertMatchesRequest
    ) -> pb.ListAlertMatchesResponse:
        alert, limit = (
            self._catalog.find(request.collection, request.alert).alert,
            min(request.limit or 10, MAX_PAGE),
        )
        through = read_cursor(request.page_token)[1:] if request.page_token else ()
        found = self._matches.newest(alert.id, limit + 1, *through)
        return pb.ListAlertMatchesResponse(
            matches=show_matches(self._context, alert, found[:limit]).values(),
            next_page_token=cursor_at(alert.id, found[limit].number) if found[limit:] else "",
        )

    def watch(self, request: pb.WatchRequest) -> Iterator[pb.WatchResponse]:
        return self._watcher.follow(request)

    def _public_alerts(self, records: Sequence[pb.StoredAlert]) -> list[pb.Alert]:
        """Add counts and redact secrets. Every response gets its alerts from here."""
        sent_through = {stored.alert.id: _sent_through(stored) for stored in records}
        for stored, counts in zip(records, self._matches.count(sent_through), strict=True):
            alert = stored.alert
            alert.matches, alert.last_match_time = counts.matches, time_of(counts.last_number)
            returning = sum(message.was_refused for message in stored.outgoing)
            alert.health.refused = len(stored.refused) + returning
            if alert.destination.url:
                alert.waiting = counts.waiting if sends_matches(alert) else len(stored.outgoing)
                if alert.destination.format == pb.Destination.EMAIL:
                    alert.health.warning = setup_fault(self._settings) or alert.health.warning
                redact(alert.destination)
        return [stored.alert for stored in records]


def _sent_through(stored: pb.StoredAlert) -> int:
    unsent = (one.after for one in stored.outgoing if one.through and not one.was_refused)
    return next(unsent, stored.planned)
