"""Checks and changes which own fields a collection searches as text."""

from wenliu.engine.index.field_values import field_of
from wenliu.engine.index.searched import MAX_SEARCHED_FIELDS, MAX_WEIGHT
from wenliu.engine.query.field_syntax import is_long_form, own_name
from wenliu.engine.query.unknown_fields import unknown_field
from wenliu.errors import InvalidInput
from wenliu.runtime.rpc.peers import Peers
from wenliu.v1.collections_pb2 import Collection, ConfigureCollectionRequest
from wenliu.v1.search_pb2 import ListFieldsRequest, ListFieldsResponse


def check_searched(peers: Peers, request: ConfigureCollectionRequest) -> None:
    """Any name will do while the collection has no fields, so that it can be set up first."""
    if max(request.searched.values(), default=0) > MAX_WEIGHT:
        raise InvalidInput(f"a weight is from 1 to {MAX_WEIGHT}, or 0 to stop searching a field")
    if not (added := [name for name, weight in request.searched.items() if weight]):
        return
    listing = ListFieldsRequest(collection=request.collection, names=map(own_name, added))
    fields = {field_of(one.name): one for one in peers.call(listing, ListFieldsResponse).fields}
    for name in added:
        field = fields.get(field_of(own_name(name)))
        if not name or (fields and not field and not is_long_form(name)):
            raise unknown_field(name, [one.name for one in fields.values()])
        if field and [*field.types] == ["object"]:
            raise InvalidInput(f"{name} holds other fields; name those, as in {name}.name")


def change_searched(settings: Collection, request: ConfigureCollectionRequest) -> None:
    weights = {field_of(name): (name, weight) for name, weight in settings.searched.items()}
    for written, weight in request.searched.items():
        weights[field_of(own_name(written))] = own_name(written), weight
    settings.searched.clear()
    settings.searched.update({name: weight for name, weight in weights.values() if weight})
    if len(settings.searched) > MAX_SEARCHED_FIELDS:
        raise InvalidInput(f"a collection may search {MAX_SEARCHED_FIELDS} fields as text")
