"""Checks an alert's settings, and applies changes to them."""

import re
import time
from datetime import datetime, tzinfo

from wenliu.core.times import format_time
from wenliu.engine.query.relative_times import parse_zone
from wenliu.errors import InvalidInput
from wenliu.runtime.service import Context
from wenliu.v1 import alerts_pb2 as pb
from wenliu.v1.search_pb2 import MATCH_ANY
from wenliu_services.alerts.catalog import sends_matches
from wenliu_services.alerts.endpoints import complete, revised
from wenliu_services.alerts.field_names import check_field_names
from wenliu_services.alerts.queries import query_of
from wenliu_services.alerts.scheduler import next_briefing

MAX_DIGEST_SECONDS = 31 * 86400
DEFAULT_RATIO, DEFAULT_MIN_DOCUMENTS = 3, 5


def complete_settings(alert: pb.Alert, default_zone: tzinfo) -> None:
    """Refuses what is wrong, and fills in the defaults."""
    zone = parse_zone(alert.time_zone, default_zone)
    query_of(alert, default_zone)
    if not 0 <= alert.digest_seconds <= MAX_DIGEST_SECONDS:
        raise InvalidInput("a digest may gather for at most 31 days")
    if alert.HasField("surge"):
        alert.surge.ratio = alert.surge.ratio or DEFAULT_RATIO
        alert.surge.min_documents = alert.surge.min_documents or DEFAULT_MIN_DOCUMENTS
        if not 1 < alert.surge.ratio <= 1000:
            raise InvalidInput("a surge's ratio must be over 1, and at most 1,000")
    try:
        datetime.fromisoformat(alert.last_surge.last_seen_time or "2000-01-01").timestamp()
    except ValueError:
        raise InvalidInput("the last surge's time must be in RFC 3339") from None
    if alert.HasField("briefing"):
        _complete_briefing(alert, zone)


def _complete_briefing(alert: pb.Alert, zone: tzinfo) -> None:
    briefing = alert.briefing
    if not (clock := re.fullmatch(r"([01]?[0-9]|2[0-3])(?:[:：]([0-5][0-9]))?", briefing.time)):
        raise InvalidInput(f"a briefing's time is written as 08:30, not {briefing.time[:60]!r}")
    briefing.time = f"{clock[1]:0>2}:{clock[2] or '00'}"
    if briefing.language not in ("", "zh", "en"):
        raise InvalidInput("a briefing's language is zh or en")
    if alert.match == MATCH_ANY:
        raise InvalidInput("a briefing takes no question: join the words with OR")
    if not alert.next_briefing_time:
        alert.next_briefing_time = format_time(next_briefing(briefing.time, zone, time.time()))


def apply_update(
    context: Context, stored: pb.StoredAlert, request: pb.UpdateAlertRequest, last_match: int
) -> str:
    """Returns the webhook's secret, if one was made."""
    alert, was_sending = stored.alert, sends_matches(stored.alert)
    if request.skip or not alert.destination.url:
        del stored.outgoing[:], stored.refused[:]
        _forget_failures(alert)
    # Matches from when it sent none are not sent later.
    if request.skip or not was_sending:
        stored.planned = last_match
    _edit_query(context, stored, request)
    _edit_reports(alert, request)
    secret = _edit_destination(alert, request)
    if request.HasField("digest_seconds"):
        alert.digest_seconds = request.digest_seconds
    if request.HasField("paused"):
        alert.paused = request.paused
    if request.retry:
        for message in stored.refused:
            message.returns = 0
        stored.outgoing.extend(stored.refused)
        del stored.refused[:]
    # It stays failing until a message has gone.
    if alert.health.failures:
        alert.health.next_attempt_time = format_time(time.time())
    complete_settings(alert, context.settings.timezone)
    return secret


def _edit_query(context: Context, stored: pb.StoredAlert, request: pb.UpdateAlertRequest) -> None:
    alert = stored.alert
    before = alert.query, alert.filter, alert.match
    alert.query = request.query if request.HasField("query") else alert.query
    alert.filter = request.filter if request.HasField("filter") else alert.filter
    alert.match = request.match or alert.match
    if before != (alert.query, alert.filter, alert.match):
        check_field_names(context, alert)
        stored.edits += 1
        alert.ClearField("last_surge")
    if request.HasField("time_zone") and request.time_zone != alert.time_zone:
        stored.edits += 1
        alert.time_zone, alert.next_briefing_time = request.time_zone, ""


def _edit_reports(alert: pb.Alert, request: pb.UpdateAlertRequest) -> None:
    if request.remove_surge:
        alert.ClearField("surge")
    elif request.HasField("surge"):
        alert.surge.SetInParent()
        alert.surge.MergeFrom(request.surge)
    if request.remove_briefing:
        alert.ClearField("briefing")
        alert.next_briefing_time = ""
    elif request.HasField("briefing"):
        if request.briefing.time not in ("", alert.briefing.time):
            alert.next_briefing_time = ""
        alert.briefing.SetInParent()
        alert.briefing.MergeFrom(request.briefing)


def _edit_destination(alert: pb.Alert, request: pb.UpdateAlertRequest) -> str:
    if not request.HasField("destination"):
        return ""
    if not request.destination.ByteSize():
        alert.ClearField("destination")
        _forget_failures(alert)
        return ""
    destination = revised(alert.destination, request.destination)
    secret = complete(destination)
    if destination != alert.destination:
        alert.destination.CopyFrom(destination)
        _forget_failures(alert)
    return secret


def _forget_failures(alert: pb.Alert) -> None:
    alert.health.failures, alert.health.next_attempt_time, alert.health.warning = 0, "", ""
