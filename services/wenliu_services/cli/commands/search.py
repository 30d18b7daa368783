"""Reading the index: search, get and export."""

import re
import sys
from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

import orjson
import typer

from wenliu.client.client import Client
from wenliu.client.json_format import to_json
from wenliu.core.documents import parse_json
from wenliu.v1.search_pb2 import (
    MATCH_ALL,
    MATCH_ANY,
    MATCH_MEANING,
    ExportRequest,
    ExportResponse,
    Hit,
    Match,
    NamedQuery,
    SearchResponse,
)
from wenliu_services.cli.app import Address, AsJson, app, print_json, printable, show
from wenliu_services.cli.tables import table_lines

Words = Annotated[list[str] | None, typer.Argument(metavar="[QUERY]", show_default=False)]
AnyWord = Annotated[
    bool, typer.Option("--any", help="A question: no operators, and any word may match.")
]
Meaning = Annotated[
    bool, typer.Option("--meaning", help="A question, found in other words and either language.")
]
Filter = Annotated[str, typer.Option(help="A query that narrows the matches and does not score.")]
TimeZone = Annotated[
    str, typer.Option(metavar="ZONE", help="For dates, as in Asia/Shanghai or +08:00.")
]
# A query may begin with a minus sign.
MINUS_IS_TEXT = {"ignore_unknown_options": True}


def query_text(words: list[str] | None) -> str:
    for word in words or ():
        if word.startswith("--"):
            raise typer.BadParameter(f"no such option: {word}")
    return " ".join(words or ())


def match_of(any_word: bool, meaning: bool = False) -> Match:
    if any_word and meaning:
        raise typer.BadParameter("give either --any or --meaning")
    return MATCH_MEANING if meaning else MATCH_ANY if any_word else MATCH_ALL


@app.command(context_settings=MINUS_IS_TEXT)
def search(
    words: Words = None,
    any_word: AnyWord = False,
    meaning: Meaning = False,
    limit: Annotated[int, typer.Option(min=0, max=1000, help="Hits on a page.")] = 10,
    unfold: Annotated[bool, typer.Option("--unfold", help="Show every copy.")] = False,
    prefix: Annotated[
        bool, typer.Option("--prefix", help="The last word may be unfinished.")
    ] = False,
    fuzzy: Annotated[bool, typer.Option("--fuzzy", help="Forgive typos and pinyin.")] = False,
    time_zone: TimeZone = "",
    sort: Literal["relevance", "newest", "oldest"] = "relevance",
    sort_by: Annotated[
        str, typer.Option(metavar="FIELD", help="As in price, or -price for the highest first.")
    ] = "",
    filter: Filter = "",
    facet: Annotated[
        list[str] | None,
        typer.Option(
            help="Count by an own field, or by category, source, entity, place, language, story, "
            "event or sentiment."
        ),
    ] = None,
    facet_limit: Annotated[int, typer.Option(min=1, max=1000, help="Values of each facet.")] = 10,
    breakdown: Annotated[
        str, typer.Option(metavar="FACET", help="Split every count by this facet too.")
    ] = "",
    stats: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help="Minimum, maximum, mean and sum.")
    ] = None,
    compare: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]QUERY", help="Count this query beside the others."),
    ] = None,
    histogram: Annotated[
        Literal["auto", "hour", "day", "week", "month", "year", "decade"] | None,
        typer.Option(help="Count by time."),
    ] = None,
    like: Annotated[str, typer.Option(metavar="ID", help="Find documents like this one.")] = "",
    scoring: Literal["bm25", "tfidf"] = "bm25",
    explain: Annotated[
        bool, typer.Option("--explain", help="Show how each score is made.")
    ] = False,
    passages: Annotated[
        int, typer.Option(min=0, max=1 << 31, help="Show so many passages of each hit.")
    ] = 0,
    passage_length: Annotated[
        int, typer.Option(min=0, max=1 << 31, help="Characters in a passage, at most.")
    ] = 500,
    page: Annotated[str, typer.Option(metavar="TOKEN", help="The next page of this search.")] = "",
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """Search, as in: 青禾 "首次公开" -广告 (a OR b) title:词 category:sports after:2024-03-01"""
    response = Client(address).search(
        query_text(words),
        match=match_of(any_word, meaning),
        limit=limit,
        unfold=unfold,
        prefix=prefix,
        fuzzy=fuzzy,
        time_zone=time_zone,
        sort=f"SORT_{sort.upper()}",
        filter=filter,
        sort_by=sort_by,
        facets=_names(facet),
        facet_limit=facet_limit,
        breakdown=breakdown,
        stats=_names(stats),
        queries=map(_named_query, compare or ()),
        histogram=f"INTERVAL_{(histogram or 'unspecified').upper()}",
        like=like,
        scoring=f"SCORING_{scoring.upper()}",
        explain=explain,
        passages=passages,
        passage_length=passage_length,
        page_token=page,
    )
    if as_json:
        print_json(response)
    else:
        _print_results(response, sort_by)


@app.command()
def get(id: str, as_json: AsJson = False, address: Address = None) -> None:
    """Show a stored document with its labels."""
    document = Client(address).get(id)
    fields = to_json(document) | {
        "entities": [f"{entity.text} ({entity.type})" for entity in document.entities],
        "events": [f"{event.text} ({event.type})" for event in document.events],
        "metadata": document.metadata,
        "text": "",
    }
    lines = [
        f"{name}: {', '.join(value) if isinstance(value, list) else value}"
        for name, value in fields.items()
        if value not in ("", [])
    ]
    show(document, as_json, [*lines, "", document.text])


@app.command(context_settings=MINUS_IS_TEXT)
def export(
    words: Words = None,
    any_word: AnyWord = False,
    meaning: Meaning = False,
    filter: Filter = "",
    time_zone: TimeZone = "",
    sample: Annotated[
        int, typer.Option(min=0, max=1 << 31, help="Only so many, chosen evenly.")
    ] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="It always prints JSON Lines.")] = True,
    address: Address = None,
) -> None:
    """Print every match, or every document, as JSON Lines that `ingest` reads back."""
    match = match_of(any_word, meaning)
    request = ExportRequest(
        query=query_text(words), match=match, filter=filter, sample=sample, time_zone=time_zone
    )
    for page in Client(address).stream(request, ExportResponse):
        lines = (orjson.dumps(to_json(d), option=orjson.OPT_APPEND_NEWLINE) for d in page.documents)
        sys.stdout.buffer.writelines(lines)


def _names(options: list[str] | None) -> list[str]:
    return [name.strip() for names in options or () for name in names.split(",")]


def _named_query(option: str) -> NamedQuery:
    """A name has no colon, so price:>=5 is all query."""
    named = re.fullmatch(r'([^=:："]+)=(.+)', option)
    return NamedQuery(name=named[1], query=named[2]) if named else NamedQuery(query=option)


def _print_results(response: SearchResponse, sort_by: str) -> None:
    for notice in response.notices:
        typer.echo(printable(f"Note: {notice}"), err=True)
    if response.understood:
        typer.echo(f"Understood as {printable(response.understood)}")
    for one in response.corrections:
        typer.echo(printable(f"Took {one.typed} also as {' or '.join(one.words)}"))
    typer.echo(f"{response.total:,} match{'es' * (response.total != 1)}")
    for hit in response.hits:
        print_hit(hit, sort_by.removeprefix("-"))
    for line in table_lines(response):
        typer.echo(printable(line))
    for facet in () if response.tables else response.facets:
        counts = ", ".join(f"{value.value} {value.count:,}" for value in facet.values)
        typer.echo(printable(f"\n{facet.name}: {counts}"))
    most = max((bucket.count for bucket in response.histogram), default=0)
    for number, bucket in enumerate(() if response.tables else response.histogram):
        bar = "█" * -(-40 * bucket.count // most)
        typer.echo("\n" * (number == 0) + f"{bucket.start[:16]} {bucket.count:>8,} {bar}")
    # A question's token is too long to read; --json has it.
    if 0 < len(response.next_page_token) <= 200:
        typer.secho(f"\nMore: --page {response.next_page_token}", dim=True)


def print_hit(hit: Hit, sorted_by: str = "") -> None:
    def spans(field: str, shift: int) -> Iterable[tuple[int, int]]:
        return ((h.start - shift, h.end - shift) for h in hit.highlights if h.field == field)

    document = hit.document
    typer.echo(f"\n{_marked(hit.title or hit.id, spans('title', 0))}")
    for passage in hit.passages:
        marked = _marked(passage.text, spans("text", passage.start))
        typer.echo(f"  [{passage.start}-{passage.end}] {marked}")
    if hit.snippet and not hit.passages:
        typer.echo(f"  {_marked(hit.snippet, spans('text', hit.snippet_start))}")
    copies = f"{hit.duplicates} more {'copy' if hit.duplicates == 1 else 'copies'}"
    facts = [hit.id, document.source, document.published[:10], document.category]
    facts += "spam" * document.spam, copies * (hit.duplicates > 0)
    facts.append(_own_value(document.metadata, sorted_by) if sorted_by else f"{hit.score:.2f}")
    typer.secho(printable("  " + " · ".join(filter(None, facts))), dim=True)
    for part in hit.explanation:
        title = ", in the title" * part.in_title
        why = f" ({part.count}×{title}; in {part.documents:,} documents)" * (part.count > 0)
        word = f", for {part.stands_for}" * bool(part.stands_for)
        typer.echo(printable(f"    {part.score:6.3f}  {part.term}{word}{why}"))


def _own_value(metadata: str, written: str) -> str:
    name = written.removeprefix("metadata.").strip('"')

    def find(value: object, path: str) -> Iterator[str]:
        if isinstance(value, dict):
            for key, inner in value.items():
                yield from find(inner, f"{path}.{key}" if path else key)
        elif isinstance(value, list):
            for item in value:
                yield from find(item, path)
        elif value is not None and path.lower().replace(" ", "_") == name.lower().replace(" ", "_"):
            yield str(value)

    values = ", ".join(find(parse_json(metadata or "{}"), ""))
    return f"{name} {values[:60]}" if values else ""


def _marked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        if end > 0:
            start = max(start, 0)
            marked = typer.style(printable(text[start:end]), fg="yellow", bold=True)
            pieces += printable(text[done:start]), marked
            done = end
    return " ".join("".join([*pieces, printable(text[done:])]).split())
