"""`wenliu words`: the user dictionary."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from wenliu.client.client import Client
from wenliu.errors import InvalidInput
from wenliu.v1 import segmenter_pb2 as pb
from wenliu_services.cli.app import Address, AsJson, Encoding, group, printable, show

words = group("words", "Words that always stay whole, and names that are always found.")

Words = Annotated[list[str] | None, typer.Argument(help="Quote a word that has spaces.")]
WordFiles = Annotated[
    list[Path] | None,
    typer.Option("--file", help="A word a line, then perhaps a frequency and a tag, as for jieba."),
]


def read_words(files: list[Path] | None, encoding: str | None) -> list[tuple[str, str]]:
    from wenliu.nlp.segmenter.word_files import read_word_file

    found = []
    for path in files or ():
        listed, notes = read_word_file(path, encoding)
        found += listed
        for note in notes:
            print(printable(note), file=sys.stderr)
    return found


def _named(
    given: list[str] | None, files: list[Path] | None, encoding: str | None
) -> list[tuple[str, str]]:
    if not given and not files:
        raise InvalidInput("name some words, or a file of them with --file")
    for word in given or ():
        if Path(word).suffix in (".txt", ".csv", ".tsv", ".dic", ".dict") and Path(word).is_file():
            raise InvalidInput(f"{word} is a file: write --file {word}")
    return [(word, "") for word in given or ()] + read_words(files, encoding)


@words.command()
def add(
    word: Words = None,
    tag: Annotated[str, typer.Option(help="PER, LOC or ORG, or a part of speech.")] = "",
    files: WordFiles = None,
    encoding: Encoding = None,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Add words, or change their tags. `wenliu reprocess` applies them to stored documents."""
    entries = [
        pb.UserWord(text=text, tag=own or tag) for text, own in _named(word, files, encoding)
    ]
    response = Client(address).call(pb.AddWordsRequest(words=entries), pb.AddWordsResponse)
    show(response, as_json, f"{response.added:,} new, of {len(entries):,}")


@words.command()
def remove(
    word: Words = None,
    files: WordFiles = None,
    encoding: Encoding = None,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Remove words that were added."""
    texts = [text for text, _ in _named(word, files, encoding)]
    response = Client(address).call(pb.RemoveWordsRequest(words=texts), pb.RemoveWordsResponse)
    show(response, as_json, f"{response.removed:,} removed, of {len(texts):,}")


@words.command("list")
def list_words(word: Words = None, address: Address = None, as_json: AsJson = False) -> None:
    """Print all words, or those named, in a form that `add --file` reads back."""
    response = Client(address).call(pb.ListWordsRequest(words=word), pb.ListWordsResponse)
    show(response, as_json, map(_line, response.words))


def _line(word: pb.UserWord) -> str:
    # The tab keeps the end of "iPhone 15" from being read as a frequency.
    return word.text if not word.tag and word.text.isalnum() else f"{word.text}\t{word.tag}"
