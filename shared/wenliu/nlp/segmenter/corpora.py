"""Labelled text in the usual formats: spaced words, word/tag, CoNLL-U, and BIO or tag columns."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from wenliu.core.files import read_lines
from wenliu.errors import InvalidInput

FORMATS = ("words", "tagged", "conllu", "bio", "columns")

_BIO = re.compile(r"O|[BIMES]-\S+")
_TAGGED = re.compile(r"(.+)/([A-Za-z$]+\d?)(?:\][a-z]+)?")

Line = tuple[int, str]


class Span(NamedTuple):
    """In code points of a sentence's text."""

    start: int
    end: int
    label: str = ""


class Sentence(NamedTuple):
    text: str
    words: list[Span]  # each labelled with its part of speech, if the file has them
    entities: list[Span] | None = None  # None if the file does not mark any


def sentence_of(words: list[str], tags: list[str] | None = None) -> Sentence:
    """Spaces go between words where neither side is Chinese, since files do not keep them."""
    chinese = any(map(_is_han, "".join(words)))
    spaced = [
        f"{word} " if after and _needs_space(word[-1], after[0], chinese) else word
        for word, after in zip(words, [*words[1:], ""], strict=True)
    ]
    starts = accumulate(map(len, spaced), initial=0)
    labelled = zip(starts, words, tags or [""] * len(words), strict=False)
    return Sentence("".join(spaced), [Span(at, at + len(word), tag) for at, word, tag in labelled])


def _is_han(char: str) -> bool:
    return "\u3400" <= char <= "\u9fff"


def _needs_space(before: str, after: str, chinese: bool) -> bool:
    return not chinese or all(char.isalnum() and not _is_han(char) for char in (before, after))


def read_corpus(path: Path, form: str | None = None, encoding: str | None = None) -> list[Sentence]:
    lines = [(number, line.strip()) for number, line in read_lines(path, encoding)]
    form = form or _recognise([line for _, line in lines if line and not _is_comment(line)][:200])
    if form not in FORMATS:
        raise InvalidInput(f"no format is called {form}: choose from {', '.join(FORMATS)}")
    if form in ("words", "tagged"):
        blocks = [[line] for line in lines if line[1]]
    else:
        rows = (line for line in lines if not _is_comment(line[1]))
        blocks = [list(block) for filled, block in groupby(rows, lambda r: bool(r[1])) if filled]
    if not blocks:
        raise InvalidInput(f"{path} holds no sentences")
    try:
        return [_READERS[form](block) for block in blocks]
    except _Malformed as error:
        number, reason = error.args
        raise InvalidInput(f"{path}:{number}: {reason} (read as format '{form}')") from None


class _Malformed(Exception):
    """Its arguments are a line number and a reason."""


def _is_comment(line: str) -> bool:
    return bool(re.match(r"# (?!(O|[BIMES]-\S+)$)|-DOCSTART-", line))


def _fields(line: str) -> list[str]:
    return [field.strip() for field in line.split("\t")] if "\t" in line else line.split()


def _recognise(lines: list[str]) -> str:
    """Detect the format by majority of lines, so that one damaged line does not change it."""

    def most(verdicts: Iterable[object]) -> bool:
        return sum(1 if verdict else -1 for verdict in verdicts) > 0

    rows = [_fields(line) for line in lines]
    if most(len(row) == 10 and re.fullmatch(r"\d+([-.]\d+)?", row[0]) for row in rows):
        return "conllu"
    if most(len(row) <= 5 and any(map(_BIO.fullmatch, row[1:])) for row in rows):
        return "bio"
    if most(_TAGGED.fullmatch(token) for line in lines for token in line.split()):
        return "tagged"
    if most(2 <= len(row) <= 3 and re.fullmatch(r"[A-Z]+|[a-z]{1,4}", row[1]) for row in rows):
        return "columns"
    return "words"


def _read_words(block: list[Line]) -> Sentence:
    return sentence_of(block[0][1].split())


def _read_tagged(block: list[Line]) -> Sentence:
    number, line = block[0]
    words, tags = [], []
    for token in line.split():
        if not (pair := _TAGGED.fullmatch(token)):
            raise _Malformed(number, f"{token!r} is not word/tag")
        # Peking University's files open a compound with a bracket: [中央/n 电视台/n]nt
        words.append(pair[1].removeprefix("[") or "[")
        tags.append(pair[2])
    return sentence_of(words, tags)


def _rows(block: list[Line], width: int, expected: str) -> Iterator[list[str]]:
    for number, line in block:
        if len(row := _fields(line)) < width or not all(row[:width]):
            raise _Malformed(number, f"expected {expected}")
        yield row


def _read_columns(block: list[Line]) -> Sentence:
    rows = list(_rows(block, 2, "a word and its tag"))
    return sentence_of([row[0] for row in rows], [row[1] for row in rows])


def _read_conllu(block: list[Line]) -> Sentence:
    text, words = "", []
    joined_until = 0
    for row in _rows(block, 10, "ten columns"):
        if joined := re.fullmatch(r"\d+-(\d+)", row[0]):
            joined_until = int(joined[1])
        elif row[0].isdecimal():
            words.append(Span(len(text), len(text) + len(row[1]), row[3].strip("_")))
            text += row[1] + " " * ("SpaceAfter=No" not in row[9] and int(row[0]) >= joined_until)
    return Sentence(text.rstrip(), words)


def _read_bio(block: list[Line]) -> Sentence:
    """A token a line, after its number or not. BIOES and BMES read as well."""
    rows = [_fields(line) for _, line in block]
    numbered = all(len(row) > 2 and row[0] == str(at) for at, row in enumerate(rows, 1))
    tokens, tags = [], []
    for (number, _), row in zip(block, rows, strict=True):
        # CoNLL-2003 has chunks in BIO before its entities, and Universal NER has notes after.
        marks = [field for field in row[1 + numbered :] if _BIO.fullmatch(field)]
        if marks:
            tokens.append(row[numbered])
            tags.append(marks[0 if numbered else -1])
        elif row != ["O"]:  # a space as a token
            raise _Malformed(number, "expected a token and a tag such as O, B-PER or I-PER")

    if all(len(token) == 1 for token in tokens):
        spans = [Span(at, at + 1) for at in range(len(tokens))]
        sentence = Sentence("".join(tokens), [])
    else:
        sentence = sentence_of(tokens)
        spans = sentence.words
    entities: list[Span] = []
    for span, tag, before in zip(spans, tags, ["O", *tags], strict=False):
        if tag[0] in "IME" and before[0] in "BIM" and tag[2:] == before[2:]:
            entities[-1] = entities[-1]._replace(end=span.end)
        elif tag != "O":
            entities.append(span._replace(label=tag[2:]))
    return sentence._replace(entities=entities)


_READERS = {
    "words": _read_words,
    "tagged": _read_tagged,
    "conllu": _read_conllu,
    "bio": _read_bio,
    "columns": _read_columns,
}
