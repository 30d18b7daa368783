"""`wenliu watch` and `wenliu alerts`."""

import os
import time
from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from wenliu.client.client import Client
from wenliu.client.json_format import to_json
from wenliu.errors import InvalidInput, Unavailable
from wenliu.v1 import alerts_pb2 as pb
from wenliu_services.cli.app import (
    Address,
    AsJson,
    app,
    group,
    has_no_subcommand,
    print_json,
    printable,
    show,
)
from wenliu_services.cli.commands.search import (
    MINUS_IS_TEXT,
    AnyWord,
    Filter,
    TimeZone,
    Words,
    match_of,
    print_hit,
    query_text,
)
from wenliu_services.cli.durations import read_duration, written_duration

_RECONNECT_SECONDS = 0.5

alerts = group(
    "alerts",
    "Saved queries, and where their matches go. Alone, it lists them.",
    has_default_command=True,
)

Name = Annotated[str, typer.Argument(metavar="NAME")]
Names = Annotated[list[str], typer.Argument(metavar="NAME...")]
Webhook = Annotated[
    str | None,
    typer.Option(metavar="URL", help="Your own, or a Feishu, DingTalk, WeCom or Slack robot's."),
]
Format = Annotated[
    Literal["webhook", "feishu", "dingtalk", "wecom", "slack"] | None,
    typer.Option(help="Only where the URL's host does not tell."),
]
Secret = Annotated[str, typer.Option(help="Signs each message.  [default: WENLIU_WEBHOOK_SECRET]")]
Digest = Annotated[
    str | None, typer.Option(metavar="TIME", help="Gather matches for so long, as in 10m or 1d.")
]
Email = Annotated[
    list[str] | None, typer.Option(metavar="ADDRESS", help="Send by e-mail. May be repeated.")
]
Surge = Annotated[
    bool | None, typer.Option("--surge/--no-surge", help="Send surges in place of matches.")
]
SurgeRatio = Annotated[
    float | None, typer.Option(metavar="N", help="At least N times the usual count.  [default: 3]")
]
SurgeMin = Annotated[
    int | None,
    typer.Option(min=1, max=10**9, metavar="N", help="At least N documents.  [default: 5]"),
]
Briefing = Annotated[
    str | None,
    typer.Option(metavar="HH:MM", help="Send the day's briefing then, in place of matches."),
]
Language = Annotated[Literal["zh", "en"] | None, typer.Option(help="Of the briefing.")]


@app.command(context_settings=MINUS_IS_TEXT)
def watch(
    words: Words = None,
    any_word: AnyWord = False,
    filter: Filter = "",
    time_zone: TimeZone = "",
    alert: Annotated[str, typer.Option(metavar="NAME", help="Follow a saved alert.")] = "",
    cursor: Annotated[str, typer.Option(help="Resume after this, with no gap.")] = "",
    keep: Annotated[
        str, typer.Option(metavar="TIME", help="How long the query can be resumed.")
    ] = "1h",
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after so many hits.")] = None,
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """Print each new document that matches, as it arrives. Copies and edits come only once."""
    request = pb.WatchRequest(
        query=query_text(words),
        match=match_of(any_word),
        filter=filter,
        time_zone=time_zone,
        alert=alert,
        cursor=cursor,
        keep_seconds=read_duration(keep, "--keep"),
    )
    try:
        for count, match in enumerate(_follow(Client(address), request), 1):
            _print_match(match, as_json)
            request.cursor = match.cursor
            if count == limit:
                return
    finally:
        if request.cursor:
            typer.secho(f"To resume: wenliu watch --cursor {request.cursor}", dim=True, err=True)


def _follow(client: Client, request: pb.WatchRequest) -> Iterator[pb.AlertMatch]:
    """Updates the request's cursor, and reconnects after a server restart."""
    began = listening = False
    while True:
        try:
            for response in client.stream(request, pb.WatchResponse):
                yield from response.matches
                request.cursor = response.cursor
                if not listening:
                    began = listening = True
                    typer.echo(f"Listening from cursor {request.cursor}", err=True)
        except Unavailable as error:
            if not began:
                raise
            if listening:
                typer.echo(f"Waiting to resume: {printable(str(error))}", err=True)
            listening = False
        time.sleep(_RECONNECT_SECONDS)


@alerts.callback()
def list_by_default(
    invocation: typer.Context, as_json: AsJson = False, address: Address = None
) -> None:
    if has_no_subcommand(invocation):
        list_alerts(as_json, address)


@alerts.command(context_settings=MINUS_IS_TEXT)
def add(
    words: Annotated[list[str], typer.Argument(metavar="QUERY")],
    name: Annotated[str, typer.Option(help="The query, if left out.")] = "",
    any_word: AnyWord = False,
    filter: Filter = "",
    webhook: Webhook = None,
    format: Format = None,
    secret: Secret = "",
    digest: Digest = None,
    email: Email = None,
    surge: Surge = None,
    surge_ratio: SurgeRatio = None,
    surge_min: SurgeMin = None,
    briefing: Briefing = None,
    language: Language = None,
    time_zone: TimeZone = "",
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """Save a query. Documents that come from now on are matched against it."""
    request = pb.AddAlertRequest(
        name=name,
        query=query_text(words),
        match=match_of(any_word),
        filter=filter,
        destination=_destination(webhook, email, format, secret),
        surge=_surge_rule(surge, surge_ratio, surge_min),
        briefing=_daily_briefing(briefing, language),
        time_zone=time_zone,
        digest_seconds=read_duration(digest or "0", "--digest"),
    )
    _print_saved(Client(address).call(request, pb.AddAlertResponse), as_json)


@alerts.command("list")
def list_alerts(as_json: AsJson = False, address: Address = None) -> None:
    """Each alert, with its matches and its failures."""
    client, request = Client(address), pb.ListAlertsRequest(limit=1000)
    whole = client.call(request, pb.ListAlertsResponse)
    while whole.next_page_token:
        request.page_token, whole.next_page_token = whole.next_page_token, ""
        whole.MergeFrom(client.call(request, pb.ListAlertsResponse))
    if as_json:
        print_json(whole)
    elif whole.alerts:
        for alert in whole.alerts:
            _print_alert(alert)
    else:
        typer.echo("No alerts yet. Try: wenliu alerts add QUERY")


@alerts.command()
def matches(
    name: Name,
    limit: Annotated[int, typer.Option(min=1, max=1000)] = 10,
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """An alert's latest matches; with --json, a hit a line."""
    request = pb.ListAlertMatchesRequest(alert=name, limit=limit)
    for match in Client(address).call(request, pb.ListAlertMatchesResponse).matches:
        _print_match(match, as_json)


@alerts.command()
def edit(
    name: Name,
    query: Annotated[str | None, typer.Option(help="Match this from now on.")] = None,
    any_word: Annotated[
        bool | None, typer.Option("--any/--all", help="Whether the query is a question.")
    ] = None,
    filter: Annotated[str | None, typer.Option(metavar="QUERY", help="Narrows the query.")] = None,
    webhook: Webhook = None,
    format: Format = None,
    secret: Secret = "",
    digest: Digest = None,
    email: Email = None,
    surge: Surge = None,
    surge_ratio: SurgeRatio = None,
    surge_min: SurgeMin = None,
    briefing: Briefing = None,
    language: Language = None,
    time_zone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Such as Asia/Shanghai.")
    ] = None,
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """Change the query, what is sent, or where. An empty --webhook or --briefing ends that."""
    request = pb.UpdateAlertRequest(
        query=query,
        filter=filter,
        match=None if any_word is None else match_of(any_word),
        remove_surge=surge is False,
        remove_briefing=briefing == "",
        destination=_destination(webhook, email, format, secret),
        surge=_surge_rule(surge, surge_ratio, surge_min),
        briefing=_daily_briefing(briefing, language),
        time_zone=time_zone,
        digest_seconds=None if digest is None else read_duration(digest, "--digest"),
    )
    _update([name], request, as_json, address)


@alerts.command()
def pause(names: Names, as_json: AsJson = False, address: Address = None) -> None:
    """Hold messages back. Matching goes on."""
    _update(names, pb.UpdateAlertRequest(paused=True), as_json, address)


@alerts.command()
def resume(
    names: Names,
    skip: Annotated[bool, typer.Option("--skip", help="Do not send what was held.")] = False,
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """Send again, beginning with what was held back."""
    _update(names, pb.UpdateAlertRequest(paused=False, skip=skip), as_json, address)


@alerts.command()
def retry(names: Names, as_json: AsJson = False, address: Address = None) -> None:
    """Try now, also the messages that were refused and set aside."""
    _update(names, pb.UpdateAlertRequest(retry=True), as_json, address)


@alerts.command()
def test(name: Name, as_json: AsJson = False, address: Address = None) -> None:
    """Send a test message."""
    response = Client(address).call(pb.TestAlertRequest(alert=name), pb.TestAlertResponse)
    show(response, as_json, "The test message was taken.")


@alerts.command()
def remove(names: Names, address: Address = None) -> None:
    """Forget alerts, with their matches and their unsent messages."""
    client = Client(address)
    for name in names:
        client.call(pb.RemoveAlertRequest(alert=name), pb.RemoveAlertResponse)


def _destination(
    url: str | None, emails: list[str] | None, format: str | None, secret: str
) -> pb.Destination | None:
    if emails and url is not None:
        raise InvalidInput("an alert goes to --email or to --webhook; add another for both")
    if url == "" or emails == [""]:
        return pb.Destination()
    if url:
        secret = secret or os.environ.get("WENLIU_WEBHOOK_SECRET", "")
    url = "mailto:" + ",".join(emails) if emails else url
    destination = pb.Destination(url=url, format=format.upper() if format else None, secret=secret)
    return destination if destination.ByteSize() else None


def _surge_rule(surge: bool | None, ratio: float | None, least: int | None) -> pb.SurgeRule | None:
    is_wanted = surge or (surge is None and (ratio, least) != (None, None))
    return pb.SurgeRule(ratio=ratio, min_documents=least) if is_wanted else None


def _daily_briefing(clock: str | None, language: str | None) -> pb.DailyBriefing | None:
    return pb.DailyBriefing(time=clock, language=language) if clock or language else None


def _update(
    names: list[str], request: pb.UpdateAlertRequest, as_json: bool, address: str | None
) -> None:
    client = Client(address)
    for name in names:
        request.alert = name
        _print_saved(client.call(request, pb.UpdateAlertResponse), as_json)


def _print_saved(response: pb.AddAlertResponse | pb.UpdateAlertResponse, as_json: bool) -> None:
    if as_json:
        print_json(response)
        return
    _print_alert(response.alert)
    if response.secret:
        typer.echo(f"  Its signing secret, shown only now: {response.secret}")


def _print_alert(alert: pb.Alert) -> None:
    destination, health = alert.destination, alert.health
    facts = [alert.id, f"{alert.matches:,} match{'es' * (alert.matches != 1)}"]
    if destination.url:
        facts.append(f"{pb.Destination.Format.Name(destination.format).lower()} {destination.url}")
        facts += [f"digest {written_duration(alert.digest_seconds)}"] * (alert.digest_seconds > 0)
        facts += [f"{health.sent:,} sent", f"{alert.waiting:,} waiting"]
    if alert.HasField("surge"):
        facts.append(
            f"surges of {alert.surge.ratio:g}× and {alert.surge.min_documents:,} documents"
        )
    if alert.HasField("briefing"):
        facts.append(f"briefing at {alert.briefing.time} {alert.time_zone}".strip())
    facts += ["paused"] * alert.paused + [f"{health.refused} refused"] * (health.refused > 0)
    whole_query = f"{alert.query} {alert.filter}".strip()
    query = f": {whole_query}" * (whole_query != alert.name)
    typer.echo(typer.style(printable(alert.name), bold=True) + printable(query))
    typer.secho("  " + " · ".join(facts), dim=True)
    if (surge := alert.last_surge).documents:
        counts = f"{surge.documents:,} documents, where {surge.usual:g} is usual"
        typer.echo(f"  last surge: {printable(surge.before)}, {counts}")
    if health.warning:
        typer.secho(f"  {printable(health.warning)}", fg="yellow")
    if health.failures or health.refused:
        again = f" ({health.failures}×; next at {health.next_attempt_time})" * (health.failures > 0)
        typer.secho(f"  failed: {printable(health.last_error)}{again}", fg="red")


def _print_match(match: pb.AlertMatch, as_json: bool) -> None:
    if as_json:
        print_json(to_json(match.hit) | {"time": match.time, "cursor": match.cursor})
    else:
        print_hit(match.hit)
