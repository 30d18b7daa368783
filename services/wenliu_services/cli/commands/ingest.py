"""The command that sends files."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from wenliu.client.client import Client
from wenliu_services.cli.app import Address, AsJson, Encoding, app, show


@app.command()
def ingest(
    files: Annotated[list[Path], typer.Argument(help="Files or folders; - for standard input.")],
    wait: Annotated[bool, typer.Option(help="Until searchable, rather than just durable.")] = True,
    mapping: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="COLUMN=FIELD", help="Such as summary=text. May repeat."),
    ] = None,
    kind: Annotated[
        str | None, typer.Option("--format", help="json, csv, xlsx, pdf, docx, text, html or warc.")
    ] = None,
    encoding: Encoding = None,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Send documents. An id that is sent again replaces its document."""
    from wenliu.readers.fields import Columns
    from wenliu.readers.records import records_of
    from wenliu_services.cli.ingesting import Files, ingest_files

    columns = Columns(mapping or [])
    read = partial(records_of, columns=columns, encoding=encoding, kind=kind)
    opened = Files(files, read, columns)
    report = ingest_files(Client(address), opened, wait)
    undated = f", {columns.undated:,} without a date" if columns.undated else ""
    failed = f"; {len(report.failures):,} did not" if report.failures else ""
    show(report, as_json, f"{report.ingested:,} documents went in{undated}{failed}.")
    if report.failures:
        raise typer.Exit(1)
