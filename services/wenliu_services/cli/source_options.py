"""A source's settings as options, which `crawl` and `sources edit` share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, NamedTuple

import typer

from wenliu.errors import InvalidInput
from wenliu.v1.frontier_pb2 import SourceSettings
from wenliu_services.cli.durations import read_duration

Css = Annotated[str | None, typer.Option(metavar="CSS")]
Pattern = Annotated[
    list[str] | None, typer.Option(metavar="PATTERN", help="For whole URLs, such as '*/news/*'.")
]


class GivenSettings(NamedTuple):
    settings: SourceSettings
    # Those that the user gave, and whether any of them is switched off or empty.
    fields: list[str]
    clears: bool


def _settings(
    max_pages: Annotated[
        int | None, typer.Option(min=0, max=2**32 - 1, help="0: no limit.")
    ] = None,
    delay: Annotated[
        float | None, typer.Option(help="Seconds between requests to a host. [default: 1]")
    ] = None,
    every: Annotated[str | None, typer.Option(help="Keep it current, as in 10m, 2h or 1d.")] = None,
    list_page: Annotated[
        bool | None, typer.Option("--list/--no-list", help="Take only what it links to.")
    ] = None,
    max_depth: Annotated[int | None, typer.Option(min=0, max=2**32 - 1, help="In links.")] = None,
    name: Annotated[str | None, typer.Option(help="The `source` of its documents.")] = None,
    host: Annotated[list[str] | None, typer.Option(help="Another host that it may visit.")] = None,
    any_site: Annotated[bool | None, typer.Option(help="Follow links anywhere.")] = None,
    include: Pattern = None,
    exclude: Pattern = None,
    select_title: Css = None,
    select_text: Css = None,
    select_published: Css = None,
    select_links: Css = None,
    remove: Css = None,
    header: Annotated[
        list[str] | None, typer.Option(metavar="'NAME: VALUE'", help="Send it to its own hosts.")
    ] = None,
    cookie: Annotated[str | None, typer.Option(metavar="'NAME=VALUE; ...'")] = None,
    render: Annotated[bool | None, typer.Option(help="Run scripts in Chromium.")] = None,
    delete_gone: Annotated[bool | None, typer.Option(help="Delete pages that are gone.")] = None,
) -> GivenSettings:
    values: dict[str, Any] = {
        "name": name,
        "list_page": list_page,
        "every_seconds": None if every is None else read_duration(every or "0", "--every"),
        "delay_seconds": delay,
        "max_pages": max_pages,
        "max_depth": max_depth,
        "any_site": any_site,
        "headers": _headers(header or [], cookie) if header or cookie is not None else None,
        "render": render,
        "delete_gone": delete_gone,
    }
    for field, texts in (("hosts", host), ("include", include), ("exclude", exclude)):
        values[field] = list(filter(None, texts)) if texts else None
    selectors = {"title": select_title, "text": select_text, "published": select_published}
    selectors |= {"links": select_links, "remove": remove}
    named = values | {f"selectors.{field}": value for field, value in selectors.items()}
    fields = [field for field, value in named.items() if value is not None]
    # These two can hold 0 as a value of its own.
    clears = any(not named[one] for one in fields if one not in ("delay_seconds", "max_depth"))
    return GivenSettings(SourceSettings(selectors=selectors, **values), fields, clears)


def _headers(lines: list[str], cookie: str | None) -> dict[str, str]:
    headers = {"Cookie": cookie} if cookie else {}
    for name, colon, value in (line.partition(":") for line in lines if line):
        if not colon:
            raise InvalidInput("write --header as 'Name: value'")
        headers[name.strip()] = value.strip()
    return headers


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Puts the options in place of the command's parameter `given`, which gets their values."""
    options = inspect.signature(_settings).parameters

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = _settings(**{name: arguments.pop(name) for name in options})
        command(given=given, **arguments)

    first, _, *others = inspect.signature(command).parameters.values()
    parameters = [first, *options.values(), *others]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in parameters}
    return run
