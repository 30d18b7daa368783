"""Commands that change stored documents."""

import sys
from contextlib import suppress
from typing import Annotated, Any

import typer

from wenliu.client.client import Client
from wenliu.client.json_format import encode_json
from wenliu.core.documents import TEXT_FIELDS, parse_json
from wenliu.errors import InvalidInput
from wenliu_services.cli.app import Address, AsJson, app, print_json, show


@app.command()
def delete(
    ids: Annotated[list[str] | None, typer.Argument(show_default=False)] = None,
    query: Annotated[str | None, typer.Option(help="Delete its matches.")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Allow the query to match every document.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count its matches.")] = False,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Delete documents, by id or by query. When it returns, no answer holds them."""
    client = Client(address)
    if bool(ids) == (query is not None or everything) or (ids and dry_run):
        raise InvalidInput("give either ids or --query")
    if ids:
        client.delete(ids)
        if as_json:
            print_json({"ids": ids})
        return
    count = client.delete_by_query(query or "", all=everything, dry_run=True)
    if dry_run:
        show({"documents": count}, as_json, f"This would delete {count:,} documents.")
        return
    print(f"Deleting {count:,} documents.", file=sys.stderr)
    count = client.delete_by_query(query or "", all=everything)
    show({"documents": count}, as_json, f"Deleted {count:,} documents.")


@app.command()
def update(
    id: str,
    fields: Annotated[
        list[str],
        typer.Argument(help="NAME=VALUE, or a JSON object. NAME=null removes a field."),
    ],
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Change some fields of a document, and keep the rest."""
    patch = {name: value for field in fields for name, value in _parse_field(field).items()}
    show(Client(address).update(id, patch), as_json, f"Updated {id}.")


def _parse_field(field: str) -> dict[str, Any]:
    """A value is JSON if it reads back the same, so that 007 and 1.10 stay text."""
    if field.startswith("{"):
        return dict(parse_json(field))
    name, equals, text = field.partition("=")
    if not (name and equals):
        raise InvalidInput(f"write NAME=VALUE, not {field[:80]!r}")
    with suppress(InvalidInput):
        value = parse_json(text)
        if encode_json(value) == text or isinstance(value, list | dict):
            return {name: text if name in TEXT_FIELDS and value is not None else value}
    return {name: text}


@app.command()
def reprocess(
    ids: Annotated[list[str] | None, typer.Argument(help="All documents, if none.")] = None,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Label stored documents afresh, with today's models and dictionary."""
    count = Client(address).reprocess(ids or None)
    show({"documents": count}, as_json, f"{count:,} documents have fresh labels.")
    if ids and count < len(set(ids)):
        raise InvalidInput(f"{len(set(ids)) - count} of these ids are not stored")
