"""`wenliu crawl` and `wenliu sources`."""

import sys
import time
from collections.abc import Iterator
from typing import Annotated

import typer

from wenliu.client.bulk import call_with_retries
from wenliu.client.client import Client
from wenliu.errors import InvalidInput, WenliuError
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.ingest_pb2 import AwaitReceiptRequest, AwaitReceiptResponse
from wenliu_services.cli.app import Address, AsJson, app, group, has_no_subcommand, show
from wenliu_services.cli.durations import read_duration

_POLL_SECONDS = 0.2

sources = group(
    "sources", "List, pause, resume or remove what is crawled.", has_default_command=True
)

Ids = Annotated[list[str], typer.Argument(metavar="ID_OR_URL...")]
Css = Annotated[str, typer.Option(metavar="CSS")]
Pattern = Annotated[
    list[str] | None, typer.Option(metavar="PATTERN", help="For whole URLs, such as '*/news/*'.")
]


@app.command()
def crawl(
    urls: Annotated[list[str], typer.Argument(metavar="URL...")],
    max_pages: Annotated[
        int | None, typer.Option(min=1, max=2**32 - 1, help="For each URL.")
    ] = None,
    delay: Annotated[float, typer.Option(help="Seconds between requests to a host.")] = 1.0,
    wait: Annotated[bool, typer.Option("--wait", help="Return when all is searchable.")] = False,
    every: Annotated[str, typer.Option(help="Keep it current, as in 10m, 2h or 1d.")] = "0",
    list_page: Annotated[bool, typer.Option("--list", help="Take only what it links to.")] = False,
    max_depth: Annotated[int | None, typer.Option(min=0, max=2**32 - 1, help="In links.")] = None,
    name: Annotated[str, typer.Option(help="The `source` of its documents.")] = "",
    host: Annotated[list[str] | None, typer.Option(help="Another host that it may visit.")] = None,
    any_site: Annotated[bool, typer.Option("--any-site", help="Follow links anywhere.")] = False,
    include: Pattern = None,
    exclude: Pattern = None,
    select_title: Css = "",
    select_text: Css = "",
    select_published: Css = "",
    select_links: Css = "",
    remove: Css = "",
    render: Annotated[bool, typer.Option("--render", help="Run scripts in Chromium.")] = False,
    delete_gone: Annotated[
        bool, typer.Option("--delete-gone", help="Delete pages that are gone.")
    ] = False,
    resend: Annotated[bool, typer.Option("--resend", help="Send unchanged pages too.")] = False,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Crawl sites, list pages, RSS and Atom feeds or sitemaps, once or as standing sources."""
    settings = pb.SourceSettings(
        name=name,
        list_page=list_page,
        every_seconds=read_duration(every, "--every"),
        delay_seconds=delay,
        max_pages=max_pages,
        max_depth=max_depth,
        hosts=host,
        any_site=any_site,
        include=include,
        exclude=exclude,
        selectors=pb.PageSelectors(
            title=select_title,
            text=select_text,
            published=select_published,
            links=select_links,
            remove=remove,
        ),
        render=render,
        delete_gone=delete_gone,
    )
    client = Client(address)
    added = []
    for url in urls:
        settings.url = url
        request = pb.AddSourceRequest(settings=settings, resend=resend)
        added.append(client.call(request, pb.AddSourceResponse).source)
    if wait:
        added = [_finished(client, source) for source in added]
    _show_sources(added, as_json)
    if wait and (failed := [one for one in added if not (one.healthy or one.sent)]):
        raise WenliuError("; ".join(source.last_error for source in failed))


def _finished(client: Client, source: pb.Source) -> pb.Source:
    shows_progress = sys.stderr.isatty()
    while source.state == pb.Source.CRAWLING:
        if shows_progress:
            print(
                f"{source.pages:,} pages, {source.queued:,} queued\33[K", end="\r", file=sys.stderr
            )
        time.sleep(_POLL_SECONDS)
        source = call_with_retries(
            client, pb.GetSourceRequest(id=source.id), pb.GetSourceResponse
        ).source
    if shows_progress:
        print("\33[K", end="", file=sys.stderr, flush=True)
    call_with_retries(client, AwaitReceiptRequest(receipt=source.receipt), AwaitReceiptResponse)
    return source


def _show_sources(found: list[pb.Source], as_json: bool) -> None:
    nothing = "There are no sources. Add one with `wenliu crawl URL`."
    show(pb.ListSourcesResponse(sources=found), as_json, map(_summary, found), nothing)


def _summary(source: pb.Source) -> str:
    state = pb.Source.State.Name(source.state).lower()
    counts = [f"{source.pages:,} pages"] + [
        f"{count:,} {name}"
        for name in ("queued", "gone", "failed", "skipped")
        if (count := getattr(source, name))
    ]
    health = "ok" if source.healthy else "failing"
    line = f"{source.id}  {state:8}  {health:7}  {source.settings.url}  {', '.join(counts)}"
    error = f"\n    last error, {source.last_error_time}: {source.last_error}"
    return line + error if source.last_error else line


@sources.callback()
def list_by_default(
    invocation: typer.Context, address: Address = None, as_json: AsJson = False
) -> None:
    if has_no_subcommand(invocation):
        list_sources(address, as_json)


@sources.command("list")
def list_sources(address: Address = None, as_json: AsJson = False) -> None:
    """Show each source with its health and last error."""
    listed = Client(address).call(pb.ListSourcesRequest(), pb.ListSourcesResponse)
    _show_sources(list(listed.sources), as_json)


@sources.command()
def pause(ids: Ids, address: Address = None, as_json: AsJson = False) -> None:
    """Stop fetching, and keep the queue."""
    client = Client(address)
    done = [client.call(pb.PauseSourceRequest(id=one), pb.PauseSourceResponse) for one in ids]
    _show_sources([response.source for response in done], as_json)


@sources.command()
def resume(ids: Ids, address: Address = None, as_json: AsJson = False) -> None:
    """Go on from where it was paused."""
    client = Client(address)
    done = [client.call(pb.ResumeSourceRequest(id=one), pb.ResumeSourceResponse) for one in ids]
    _show_sources([response.source for response in done], as_json)


@sources.command("remove")
def remove_sources(ids: Ids, address: Address = None, as_json: AsJson = False) -> None:
    """Forget a source and its URLs. Its documents stay."""
    client = Client(address)
    for one in ids:
        client.call(pb.RemoveSourceRequest(id=one), pb.RemoveSourceResponse)
    show({"removed": len(ids)}, as_json, f"Removed {len(ids):,}.")


@sources.command("urls")
def list_urls(
    source: Annotated[str, typer.Argument(metavar="ID_OR_URL")],
    state: Annotated[
        str, typer.Option(help="queued, fetched, redirected, gone, failed or skipped.")
    ] = "",
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Show what became of each URL of a source, one a line."""
    try:
        request = pb.ListSourceUrlsRequest(
            id=source, state=f"URL_{state.upper()}" if state else None
        )
    except ValueError:
        raise InvalidInput(f"{state!r} is not a state of a URL") from None
    for url in _all_urls(Client(address), request):
        name = pb.UrlState.Name(url.state).removeprefix("URL_").lower()
        show(url, as_json, f"{name:10}  {url.url}  {url.reason}".rstrip())


def _all_urls(client: Client, request: pb.ListSourceUrlsRequest) -> Iterator[pb.SourceUrl]:
    while True:
        response = client.call(request, pb.ListSourceUrlsResponse)
        yield from response.urls
        if not response.next_page_token:
            return
        request.page_token = response.next_page_token
