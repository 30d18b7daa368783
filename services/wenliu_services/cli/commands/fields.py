"""`wenliu fields`: what documents hold beside the known fields."""

from wenliu.client.client import Client
from wenliu.v1 import search_pb2 as pb
from wenliu_services.cli.app import Address, AsJson, app, show


@app.command()
def fields(as_json: AsJson = False, address: Address = None) -> None:
    """List your own fields, each with its type and the documents that have it."""
    listed = Client(address).call(pb.ListFieldsRequest(), pb.ListFieldsResponse)
    lines = [*map(_line, listed.fields), *["There are more, rarer ones."] * listed.more]
    show(listed, as_json, lines, nothing="No document has a field of its own.")


def _line(field: pb.FieldSummary) -> str:
    notes = [f"{n:,} {kind}" for kind, n in sorted(field.types.items()) if kind != field.type]
    notes += [f"searched with weight {field.weight}"] * bool(field.weight)
    remark = f"  ({'; '.join(notes)})" if notes else ""
    return f"{field.count:>10,}  {field.type:<7}  {field.query_name}{remark}"
