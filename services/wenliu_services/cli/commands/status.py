"""Commands that show how the system is doing, and what it could not handle."""

from typing import Annotated

import typer

from wenliu.client import Client
from wenliu.v1 import ingest_pb2
from wenliu_services.cli.app import Address, AsJson, app, print_json, printable

dead_letters = typer.Typer(rich_markup_mode=None)
app.add_typer(dead_letters, name="dead-letters")

Ids = Annotated[list[str] | None, typer.Argument(help="All of them, if none.")]


@app.command()
def status(address: Address = None, as_json: AsJson = False) -> None:
    """Show the documents stored and each service's lag. Fails if something is amiss."""
    with Client(address) as client:
        state = client.status()
    if as_json:
        print_json(state)
    else:
        print(
            f"{state.documents:,} documents, {state.dead_letters:,} dead letters, "
            f"{state.redis_megabytes:,} MB in Redis\n"
        )
        print(f"{'service':12}{'replicas':>9}{'lag':>7}{'handled':>12}")
        for service in state.services:
            flow = f"{service.lag:>7,}{service.documents:>12,.0f}" if service.stage else ""
            print(f"{service.name:12}{service.replicas or 'missing':>9}{flow}")
    for problem in state.problems:
        typer.echo(f"wenliu: {problem}", err=True)
    raise typer.Exit(not state.ready)


@dead_letters.callback(invoke_without_command=True)
def list_by_default(
    invocation: typer.Context, limit: int = 100, address: Address = None, as_json: AsJson = False
) -> None:
    """List, retry or discard the documents that a stage could not handle."""
    if not invocation.invoked_subcommand:
        list_letters(limit, address, as_json)


@dead_letters.command("list")
def list_letters(limit: int = 100, address: Address = None, as_json: AsJson = False) -> None:
    """Show each with its stage and reason."""
    with Client(address) as client:
        request = ingest_pb2.ListDeadLettersRequest(limit=limit)
        found = client.call(request, ingest_pb2.ListDeadLettersResponse)
    if as_json:
        return print_json(found)
    for letter in found.dead_letters:
        print(printable(f"{letter.time}  {letter.stage}  {letter.id}  {letter.reason}"))
    return print(f"{found.total:,} dead letters.")


@dead_letters.command()
def retry(ids: Ids = None, address: Address = None, as_json: AsJson = False) -> None:
    """Send them through again. A retry never undoes a later write."""
    _take(ingest_pb2.RetryDeadLettersRequest(ids=ids), address, as_json)


@dead_letters.command()
def discard(ids: Ids = None, address: Address = None, as_json: AsJson = False) -> None:
    """Forget them for good."""
    _take(ingest_pb2.RetryDeadLettersRequest(ids=ids, discard=True), address, as_json)


def _take(request: ingest_pb2.RetryDeadLettersRequest, address: str | None, as_json: bool) -> None:
    with Client(address) as client:
        done = client.call(request, ingest_pb2.RetryDeadLettersResponse)
    if as_json:
        print_json(done)
    else:
        verb = "Discarded" if request.discard else "Retried"
        print(f"{verb} {done.taken:,}; {done.remaining:,} dead letters remain.")
