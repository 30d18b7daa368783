"""Commands that save a server's contents to a file, and bring them back."""

import gzip
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from wenliu.client.bulk import call_with_retries
from wenliu.client.client import Client
from wenliu.errors import InvalidInput
from wenliu.v1 import backup_pb2 as pb
from wenliu_services.cli.app import Address, AsJson, app, show

# A backup is gzip around this line and then the parts, each after its length.
HEADERS = (b"Wenliu backup 1\n", HEADER := b"Wenliu backup 2\n")
LENGTH_BYTES = 4


@app.command()
def backup(file: Path, address: Address = None, as_json: AsJson = False) -> None:
    """Save all that users gave the server, or with --collection, that one collection."""
    _check_regular_file(file)
    counts = Counter[str]()
    # Beside the file and private, so that a failure spoils no earlier backup and leaks no secret.
    with Client(address) as client, tempfile.TemporaryDirectory(dir=file.parent) as folder:
        (draft := Path(folder, "draft")).touch(mode=0o600)
        with draft.open("wb") as stored:
            with gzip.open(stored, "wb", compresslevel=1) as packed:
                packed.write(HEADER)
                for answer in client.stream(
                    pb.BackupRequest(only=client.collection), pb.BackupResponse
                ):
                    content = answer.part.SerializeToString()
                    packed.write(len(content).to_bytes(LENGTH_BYTES) + content)
                    counts += _count(answer.part)
            stored.flush()
            os.fsync(stored)
        draft.replace(file)
    _report("Saved", counts, as_json)


@app.command()
def restore(
    file: Path,
    merge: Annotated[bool, typer.Option("--merge", help="Replace what has the same id.")] = False,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Load a backup into a running server. One of a single collection takes --collection."""
    _check_regular_file(file)
    # The whole file is checked before anything is sent.
    counts, names = Counter[str](), set()
    for part in _parts(file):
        counts += _count(part)
        if _count(part).total():
            names.add(part.collection or "default")
    client = Client(address)
    if client.collection and len(names) > 1:
        raise InvalidInput(f"{file} holds {len(names)} collections; leave out --collection")
    if not merge:
        _check_empty(client, {client.collection} if client.collection else names)
    for part in _parts(file):
        request = pb.RestoreRequest(part=part, into=client.collection)
        call_with_retries(client, request, pb.RestoreResponse)
    _report("Restored", counts, as_json)


def _check_empty(client: Client, names: set[str]) -> None:
    for one in client.collections():
        if one.documents and one.name in names:
            raise InvalidInput(
                f"the collection {one.name} holds {one.documents:,} documents; "
                "--merge restores over them"
            )


def _check_regular_file(file: Path) -> None:
    """A backup is renamed into place and read twice, so it cannot be a pipe."""
    if str(file) == "-" or (file.exists() and not file.is_file()):
        raise InvalidInput(f"a backup is an ordinary file, and {file} is not")


def _parts(file: Path) -> Iterator[pb.BackupPart]:
    from google.protobuf.message import DecodeError

    from wenliu.core.files import open_file

    with open_file(file) as opened:
        if opened.bytes.read(len(HEADER)) not in HEADERS:
            raise InvalidInput(f"{file} is not a backup that this Wenliu reads")
        while length := opened.bytes.read(LENGTH_BYTES):
            try:
                yield pb.BackupPart.FromString(opened.bytes.read(int.from_bytes(length)))
            except DecodeError:
                raise InvalidInput(f"{file} is damaged") from None


def _count(part: pb.BackupPart) -> Counter[str]:
    stored = {
        part.lesson.name.partition(":")[0]: len(part.lesson.entries) or bool(part.lesson.value)
    }
    single = {"sources": part.HasField("source"), "alerts": part.HasField("alert")}
    return Counter({"documents": len(part.documents), **stored, **single})


def _report(verb: str, counts: Counter[str], as_json: bool) -> None:
    totals = {"documents": 0, **counts}
    listed = ", ".join(f"{name}: {count:,}" for name, count in totals.items())
    show(totals, as_json, f"{verb} {listed}")
