"""One page on a query and a period."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from wenliu.client.client import Client
from wenliu.v1.briefing_pb2 import GetBriefingRequest, GetBriefingResponse
from wenliu_services.cli.app import Address, AsJson, app, show
from wenliu_services.cli.commands.insights import After, Before
from wenliu_services.cli.commands.search import MINUS_IS_TEXT, Filter, TimeZone, Words, query_text

_FORMATS = {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html"}


@app.command(context_settings=MINUS_IS_TEXT)
def briefing(
    words: Words = None,
    after: After = "",
    before: Before = "",
    filter: Filter = "",
    time_zone: TimeZone = "",
    language: Annotated[
        Literal["zh", "en"] | None, typer.Option(help="[default: by the query and its matches]")
    ] = None,
    format: Annotated[
        Literal["text", "markdown", "html"] | None,
        typer.Option(help="[default: by the output's name, or text]"),
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it here.")] = None,
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """Sum up a query's latest seven days, or a period: volume, sentiment, stories and sources."""
    request = GetBriefingRequest(
        query=query_text(words),
        after=after,
        before=before,
        filter=filter,
        timezone=time_zone,
        language=language,
        format=(format or _FORMATS.get(output.suffix.lower() if output else "", "text")).upper(),
    )
    found = Client(address).call(request, GetBriefingResponse)
    if output:
        output.write_text(found.content, "utf-8")
    show(found, as_json, f"Wrote {output}" if output else found.content.rstrip("\n"))
