"""`wenliu ranks`: PageRank."""

from typing import Annotated

import typer

from wenliu.client.client import Client
from wenliu.client.json_format import to_json
from wenliu.v1 import pagerank_pb2 as pb
from wenliu_services.cli.app import Address, AsJson, app, show


@app.command()
def ranks(
    page: Annotated[str | None, typer.Argument(metavar="[ID_OR_URL]")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000)] = 10,
    stored: Annotated[bool, typer.Option("--stored", help="Only stored top pages.")] = False,
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """Show the top pages by PageRank, or one page's rank and the pages that link to it."""
    client = Client(address)
    if page is None:
        request = pb.ListTopPagesRequest(limit=limit, stored_only=stored)
        top = client.call(request, pb.ListTopPagesResponse)
        show(top, as_json, map(_line, top.pages), "There are no pages yet.")
        return
    found = client.call(pb.GetRankRequest(id=page), pb.GetRankResponse).page
    inbound = client.call(
        pb.ListInboundLinksRequest(id=page, limit=limit), pb.ListInboundLinksResponse
    )
    answer = {"page": to_json(found), "inbound": [to_json(one) for one in inbound.pages]}
    show(answer, as_json, [_line(found), *(f"  <- {_line(source)}" for source in inbound.pages)])


def _line(page: pb.RankedPage) -> str:
    links = f"{page.inbound_links} in, {page.outbound_links} out" if page.stored else "not stored"
    return f"{page.rank:.3e}  {page.id}  ({links})"
