"""`wenliu crawl` and `wenliu sources`."""

import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

import typer

from wenliu.client.bulk import call_with_retries
from wenliu.client.client import Client
from wenliu.errors import InvalidInput, NotFound, WenliuError
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.ingest_pb2 import AwaitReceiptRequest, AwaitReceiptResponse
from wenliu_services.cli.app import Address, AsJson, app, group, has_no_subcommand, show
from wenliu_services.cli.source_options import GivenSettings, with_settings

_POLL_SECONDS = 0.2
_PREVIEW_URLS = 10
_PREVIEW_TEXT = 300

sources = group(
    "sources", "List, edit, fetch, pause or remove what is crawled.", has_default_command=True
)

Ids = Annotated[list[str], typer.Argument(metavar="ID_OR_URL...")]
Wait = Annotated[bool, typer.Option("--wait", help="Return when all is searchable.")]
Preview = Annotated[
    bool, typer.Option("--preview", help="Show the first documents, and save nothing.")
]


@app.command()
@with_settings
def crawl(
    urls: Annotated[list[str], typer.Argument(metavar="URL...")],
    given: GivenSettings,
    wait: Wait = False,
    preview: Preview = False,
    resend: Annotated[bool, typer.Option("--resend", help="Send unchanged pages too.")] = False,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Crawl sites, list pages, RSS and Atom feeds or sitemaps, once or as standing sources."""
    client, added = Client(address), []
    for url in urls:
        given.settings.url = url
        if preview:
            _preview(client, given, as_json)
            continue
        if given.clears:
            # AddSource cannot tell a setting that is switched off from one that is not given.
            with suppress(NotFound):
                _update(client, url, given)
        request = pb.AddSourceRequest(settings=given.settings, resend=resend)
        added.append(client.call(request, pb.AddSourceResponse).source)
    if added:
        _report(client, added, wait, as_json)


@sources.command()
@with_settings
def edit(
    source: Annotated[str, typer.Argument(metavar="ID_OR_URL")],
    given: GivenSettings,
    wait: Wait = False,
    preview: Preview = False,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Change the settings that are given, and keep the others. '' or 0 clears one."""
    client = Client(address)
    if preview:
        stored = client.call(pb.GetSourceRequest(id=source), pb.GetSourceResponse).source
        given.settings.url = stored.settings.url
        _preview(client, given, as_json)
    elif given.fields:
        _report(client, [_update(client, source, given)], wait, as_json)
    else:
        raise InvalidInput("name a setting to change, such as --every 1h")


@sources.command()
def fetch(ids: Ids, wait: Wait = False, address: Address = None, as_json: AsJson = False) -> None:
    """Look for new pages now, and try failed ones again."""
    client = Client(address)
    done = [client.call(pb.FetchSourceRequest(id=one), pb.FetchSourceResponse) for one in ids]
    _report(client, [response.source for response in done], wait, as_json)


def _update(client: Client, source: str, given: GivenSettings) -> pb.Source:
    request = pb.UpdateSourceRequest(id=source, settings=given.settings, fields=given.fields)
    return client.call(request, pb.UpdateSourceResponse).source


def _preview(client: Client, given: GivenSettings, as_json: bool) -> None:
    request = pb.PreviewSourceRequest(settings=given.settings, fields=["url", *given.fields])
    found = client.call(request, pb.PreviewSourceResponse)
    if not found.kind:
        raise WenliuError("; ".join(found.problems) or f"{given.settings.url} gives nothing")
    lines = [f"A {found.kind} that leads to {found.url_count:,} URLs. Nothing was saved."]
    lines += [f"  {url}" for url in found.urls[:_PREVIEW_URLS]]
    for document in found.documents:
        facts = f"{document.published or 'no time'}, {len(document.text):,} characters"
        lines += ["", document.title, f"{document.id}  {facts}", document.text[:_PREVIEW_TEXT]]
    show(found, as_json, lines + [f"not read: {problem}" for problem in found.problems])


def _report(client: Client, found: list[pb.Source], wait: bool, as_json: bool) -> None:
    if wait:
        found = [_finished(client, source) for source in found]
    _show_sources(found, as_json)
    if wait and (failed := [one for one in found if not (one.healthy or one.sent)]):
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
    counts = [f"{source.pages:,} pages{' (the limit)' * source.at_max_pages}"] + [
        f"{count:,} {name}"
        for name in ("queued", "gone", "failed", "blocked", "skipped")
        if (count := getattr(source, name))
    ]
    health = "ok" if source.healthy else "failing"
    line = f"{source.id}  {state:8}  {health:7}  {source.settings.url}  {', '.join(counts)}"
    times = {"last read": source.last_success_time, "next due": source.next_fetch_time}
    details = [", ".join(f"{name} {time}" for name, time in times.items() if time)]
    if source.last_error:
        details.append(f"last error, {source.last_error_time}: {source.last_error}")
    return "\n    ".join(filter(None, [line, *details]))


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
