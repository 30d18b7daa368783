"""Commands that show how the system is doing, and what it could not handle."""

from typing import Annotated

import typer

from wenliu.client.client import Client
from wenliu.v1 import ingest_pb2
from wenliu_services.cli.app import Address, AsJson, app, group, has_no_subcommand, show

dead_letters = group(
    "dead-letters",
    "List, retry or discard the documents that a stage could not handle.",
    has_default_command=True,
)

Ids = Annotated[list[str] | None, typer.Argument(help="All of them, if none.")]
Limit = Annotated[int, typer.Option(min=1, max=2**32 - 1)]


@app.command()
def status(address: Address = None, as_json: AsJson = False) -> None:
    """Show the documents stored and each service's lag. Fails if something is amiss."""
    state = Client(address).status()
    lines = [
        f"{state.documents:,} documents, {state.dead_letters:,} dead letters, "
        f"{state.redis_megabytes:,} MB in Redis\n",
        f"{'service':12}{'replicas':>9}{'lag':>7}{'handled':>12}",
    ]
    for service in state.services:
        flow = f"{service.lag:>7,}{service.documents:>12,.0f}" if service.stage else ""
        lines.append(f"{service.name:12}{service.replicas or 'missing':>9}{flow}")
    # Without an answer from Redis there are no figures.
    show(state, as_json, lines if state.services else [])
    for warning in state.warnings:
        typer.echo(f"wenliu: warning: {warning}", err=True)
    for problem in state.problems:
        typer.echo(f"wenliu: {problem}", err=True)
    raise typer.Exit(not state.ready)


@dead_letters.callback()
def list_by_default(
    invocation: typer.Context, limit: Limit = 100, address: Address = None, as_json: AsJson = False
) -> None:
    if has_no_subcommand(invocation):
        list_letters(limit, address, as_json)


@dead_letters.command("list")
def list_letters(limit: Limit = 100, address: Address = None, as_json: AsJson = False) -> None:
    """Show each with its stage and reason."""
    request = ingest_pb2.ListDeadLettersRequest(limit=limit)
    found = Client(address).call(request, ingest_pb2.ListDeadLettersResponse)
    lines = [f"{one.time}  {one.stage}  {one.id}  {one.reason}" for one in found.dead_letters]
    show(found, as_json, [*lines, f"{found.total:,} dead letters."])


@dead_letters.command()
def retry(ids: Ids = None, address: Address = None, as_json: AsJson = False) -> None:
    """Send them through again. A retry never undoes a later write."""
    _take(ingest_pb2.RetryDeadLettersRequest(ids=ids), address, as_json)


@dead_letters.command()
def discard(ids: Ids = None, address: Address = None, as_json: AsJson = False) -> None:
    """Forget them for good."""
    _take(ingest_pb2.RetryDeadLettersRequest(ids=ids, discard=True), address, as_json)


def _take(request: ingest_pb2.RetryDeadLettersRequest, address: str | None, as_json: bool) -> None:
    done = Client(address).call(request, ingest_pb2.RetryDeadLettersResponse)
    verb = "Discarded" if request.discard else "Retried"
    show(done, as_json, f"{verb} {done.taken:,}; {done.remaining:,} dead letters remain.")
