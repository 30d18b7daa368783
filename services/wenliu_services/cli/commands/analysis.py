"""`wenliu segment`, `tag` and `address`, which need no server."""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import orjson
import typer

from wenliu.errors import InvalidInput
from wenliu_services.cli.app import AsJson, Encoding, app, print_json, printable
from wenliu_services.cli.commands.words import read_words

TextFile = Annotated[
    Path, typer.Argument(help="A text a line.  [default: standard input]", show_default=False)
]
UserWords = Annotated[list[Path] | None, typer.Option("--words", help="A user dictionary.")]
ModelFile = Annotated[Path | None, typer.Option("--model", help="From `wenliu train --output`.")]

LINES_AT_ONCE = 256


def _batches(path: Path, encoding: str | None) -> Iterator[list[str]]:
    from wenliu.core.files import STANDARD_INPUT, read_lines

    lines = (line for _, line in read_lines(path, encoding))
    # A person or program at the other end of a pipe waits for each answer.
    is_file = sys.stdin.seekable() if path == STANDARD_INPUT else path.is_file()
    while batch := list(islice(lines, LINES_AT_ONCE if is_file else 1)):
        yield batch
        sys.stdout.flush()


def _print_lines(lines: Iterator[str]) -> None:
    text = "\n".join(lines)
    print(printable(text) if sys.stdout.isatty() else text)


def _json(value: object) -> str:
    return orjson.dumps(value).decode()


@app.command()
def segment(
    file: TextFile = Path("-"),
    compounds: Annotated[
        bool, typer.Option("--compounds", help="Longer words, for reading.")
    ] = False,
    words: UserWords = None,
    model: ModelFile = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Split each line into words, with no server. JSON has both levels, with offsets."""
    from wenliu.nlp.segmenter.segmenter import Segmenter

    segmenter = Segmenter(dict(read_words(words, encoding)), model)
    for lines in _batches(file, encoding):
        if as_json:
            found = (segmenter.levels(line)._asdict().items() for line in lines)
            _print_lines(
                _json({name: [word._asdict() for word in level] for name, level in levels})
                for levels in found
            )
        else:
            _print_lines(map(" ".join, segmenter.cut_batch(lines, compounds)))


@app.command()
def tag(
    file: TextFile = Path("-"),
    words: UserWords = None,
    model: ModelFile = None,
    segmenter: Annotated[Path | None, typer.Option(help="A segmenter's model.")] = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Find each line's parts of speech and entities, with no server."""
    from wenliu.nlp.tagger.tagger import Tagged, Tagger

    def in_json(tagged: Tagged) -> str:
        columns = zip(tagged.words, tagged.offsets.tolist(), tagged.pos, strict=True)
        tokens = [{"text": w, "start": a, "end": b, "pos": pos} for w, (a, b), pos in columns]
        return _json({"tokens": tokens, "entities": [e._asdict() for e in tagged.entities]})

    def in_plain(tagged: Tagged) -> str:
        tokens = " ".join(map("/".join, zip(tagged.words, tagged.pos, strict=True)))
        return "\t".join([tokens, *(f"{e.text}/{e.type}" for e in tagged.entities)])

    tagger = Tagger(dict(read_words(words, encoding)), model, segmenter)
    for lines in _batches(file, encoding):
        _print_lines(map(in_json if as_json else in_plain, tagger.tag_batch(lines)))


@app.command()
def address(
    text: Annotated[list[str] | None, typer.Argument(help="Chinese addresses.")] = None,
    file: Annotated[
        Path, typer.Option(help="An address a line.  [default: standard input]", show_default=False)
    ] = Path("-"),
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Split addresses into their parts and complete their divisions, with no server."""
    from wenliu.core.files import read_lines
    from wenliu.nlp.addresses.messages import address_message
    from wenliu.nlp.addresses.parser import parse_address

    for number, line in enumerate(text, 1) if text else read_lines(file, encoding):
        try:
            parsed = address_message(parse_address(line))
        except InvalidInput as error:
            raise InvalidInput(f"address {number}: {error}") from None
        if as_json:
            print_json(parsed)
            continue
        notes = [
            f"{division.name} {division.code}".strip()
            + (f" (for {division.corrected_from})" if division.corrected_from else "")
            for division in parsed.divisions
        ]
        if parsed.candidates:
            notes.append(" or ".join(f"{c.full_name} {c.code}" for c in parsed.candidates))
        parts = " ".join(f"{part.text}/{part.type}" for part in parsed.parts)
        print(printable(f"{parts}\t{' > '.join(notes)}"), flush=True)
