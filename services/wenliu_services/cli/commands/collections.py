"""`wenliu collections`: data sets that are kept apart on one server."""

import re
from typing import Annotated

import typer

from wenliu.client.client import Client
from wenliu.v1 import collections_pb2 as pb
from wenliu_services.cli.app import Address, AsJson, group, has_no_subcommand, show

collections = group("collections", "Data sets that are kept apart.", has_default_command=True)


@collections.callback()
def alone(invocation: typer.Context, address: Address = None, as_json: AsJson = False) -> None:
    if has_no_subcommand(invocation):
        list_all(address, as_json)


@collections.command("list")
def list_all(address: Address = None, as_json: AsJson = False) -> None:
    """Each collection, with its documents and its settings."""
    listed = Client(address).collections()
    show(pb.ListCollectionsResponse(collections=listed), as_json, map(_line, listed))


@collections.command("set")
def configure(
    name: str,
    without: Annotated[
        list[str] | None,
        typer.Option(help="Switch off tagger, dedup, spam, classifier, stories or pagerank."),
    ] = None,
    enable: Annotated[list[str] | None, typer.Option("--with", help="Switch one on again.")] = None,
    search: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD[=WEIGHT]",
            help="Search an own field as text. The weight is 1 to 10, or 0 to stop.",
        ),
    ] = None,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Change a collection's settings. Its stored documents follow."""
    request = pb.ConfigureCollectionRequest(
        collection=name, without=_split(without), enable=_split(enable), searched=_weights(search)
    )
    settings = Client(address).call(request, pb.ConfigureCollectionResponse).settings
    show(settings, as_json, _line(settings))


@collections.command()
def drop(name: str, address: Address = None, as_json: AsJson = False) -> None:
    """Delete a collection, with its documents, sources, alerts and synonyms."""
    client = Client(address, collection="")
    answer = client.call(pb.DropCollectionRequest(collection=name), pb.DropCollectionResponse)
    show(answer, as_json, f"Dropped {name}, with {answer.documents:,} documents.")


def _split(values: list[str] | None) -> list[str]:
    return ",".join(values or ()).replace(",", " ").split()


def _weights(values: list[str] | None) -> dict[str, int]:
    weights = {}
    for value in filter(None, ",".join(values or ()).split(",")):
        name, *given = re.split("[=^]", value.strip(), maxsplit=1)
        if not re.fullmatch("[0-9]{1,3}", weight := "".join(given) or "1"):
            raise typer.BadParameter(f"a weight is a whole number, as in {name}=3, not {weight!r}")
        weights[name] = int(weight)
    return weights


def _line(collection: pb.Collection) -> str:
    without = f"  without {', '.join(collection.without)}" if collection.without else ""
    weights = ", ".join(f"{name}={n}" for name, n in sorted(collection.searched.items()))
    searched = f"  searching {weights}" if weights else ""
    return f"{collection.documents:>10,}  {collection.name}{without}{searched}"
