"""Checks the own fields that a new alert names. Once saved, it never needs them to exist."""

from datetime import tzinfo

from wenliu.engine.index.field_values import field_of
from wenliu.engine.query.field_syntax import Reading
from wenliu.engine.query.syntax import own_fields_in
from wenliu.engine.query.unknown_fields import unknown_as_text, unknown_field
from wenliu.runtime.service import Context
from wenliu.v1.alerts_pb2 import Alert
from wenliu.v1.search_pb2 import MATCH_ALL, ListFieldsRequest, ListFieldsResponse


def check_field_names(context: Context, alert: Alert) -> None:
    """Only a time or an address becomes text by itself: nobody would see an alert's notice."""
    zone = context.settings.timezone
    alert.filter = _checked(context, alert.collection, alert.filter, zone)
    if alert.match <= MATCH_ALL:
        alert.query = _checked(context, alert.collection, alert.query, zone)


def _checked(context: Context, collection: str, query: str, zone: tzinfo) -> str:
    while names := own_fields_in(query, zone)[1]:
        request = ListFieldsRequest(collection=collection, names=names)
        known = [field.name for field in context.peers.call(request, ListFieldsResponse).fields]
        present = {*map(field_of, known)}
        if not (unknown := sorted(name for name in names if field_of(name) not in present)):
            break
        if query == (query := unknown_as_text(query, zone, unknown, known, Reading.NOTATION)):
            raise unknown_field(unknown[0], known)
    return query
