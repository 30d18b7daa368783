"""`wenliu ingest`: files to the server, with a progress bar and the place of each failure."""

import sys
from dataclasses import dataclass, field
from pathlib import Path

from wenliu.client import Client
from wenliu.records import read_records
from wenliu.sending import send


@dataclass
class Report:
    ingested: int = 0
    failures: list[dict[str, object]] = field(default_factory=list)


def ingest_files(client: Client, paths: list[Path], encoding: str, wait: bool) -> Report:
    report = Report()
    records = (
        ((path, line), record) for path in paths for line, record in read_records(path, encoding)
    )
    for outcome in send(client, records, wait):
        report.ingested += len(outcome.ids)
        for (path, line), reason in sorted(outcome.failures):
            print(f"{path}:{line}: {reason}", file=sys.stderr)
            report.failures.append({"file": str(path), "line": line, "reason": reason})
    return report
