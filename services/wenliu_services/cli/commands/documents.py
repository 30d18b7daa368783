"""Commands that change stored documents."""

from typing import Annotated

import typer

from wenliu.client.client import Client
from wenliu.errors import InvalidInput
from wenliu_services.cli.app import Address, AsJson, app, print_json, show


@app.command()
def delete(ids: list[str], address: Address = None, as_json: AsJson = False) -> None:
    """Delete documents. When it returns, no answer holds them."""
    Client(address).delete(ids)
    if as_json:
        print_json({"ids": ids})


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
