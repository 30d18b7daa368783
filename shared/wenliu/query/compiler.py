"""From a query's text to its program."""

import re
import struct
import unicodedata
from codecs import utf_32_le_encode
from collections.abc import Callable, Sequence
from datetime import UTC, tzinfo
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from wenliu.errors import InvalidInput
from wenliu.index.labels import FILTERS, label_keys
from wenliu.index.tokens import stem_hashes
from wenliu.models.files import load_shipped
from wenliu.query import program as ops
from wenliu.query.linking import LABEL, LOOSE, NO_STEMS, QUESTION, TEXT, WANTED, link
from wenliu.query.machine import entry_point
from wenliu.query.program import Program, Reading, open_program, open_reading
from wenliu.query.syntax import (
    MAX_CLAUSES,
    Label,
    Node,
    Not,
    Period,
    Text,
    check_length,
    parse,
)
from wenliu.segmenting.features import load_cutter
from wenliu.segmenting.user_words import UserDictionary
from wenliu.text.folding import fold_table, fold_text

_POSSESSIVE = re.compile(r"(?<=[A-Za-z])['’]s\b")
_row = struct.Struct("5q").pack
_NOT, _AND, _OR, _EVERYTHING = (
    _row(op, 0, 0, 0, 0) for op in (ops.NOT, ops.AND, ops.OR, ops.EVERYTHING)
)

# Every id that the documents of a story may bear.
StoryIds = Callable[[str], Sequence[str]]
Span = tuple[int, int]


@cache
def _linker() -> tuple[Callable[..., bytes], tuple[Any, ...]]:
    """With no user's words and no user's model, so that a saved query keeps its meaning."""
    models = fold_table(), UserDictionary.of(()).table, *load_cutter(load_shipped("segmenter"))
    return entry_point(link, b"", b"", b"", models), models


@lru_cache(4096)
def _label_key(field: str, value: str) -> int:
    return int(label_keys(np.array([FILTERS[field]]), [value])[0])


def compile_query(
    text: str,
    zone: tzinfo = UTC,
    match_any: bool = False,
    filter: str = "",
    story_ids: StoryIds | None = None,
) -> "Query":
    """`filter` is in the query language, also for a question, and does not score."""
    question = match_any and bool(text.strip())
    root = Text(check_length(text)) if question else parse(text, zone)
    return Query(root, parse(filter, zone) if filter else None, question, story_ids)


class Query:
    """Immutable once made."""

    # Then it goes out of date as stories merge.
    names_story = False
    _aliases = 0

    def __init__(
        self, root: Node, filter: Node | None, question: bool, story_ids: StoryIds | None
    ) -> None:
        self.question = question
        self._root, self._filter, self._story_ids = root, filter, story_ids
        self._outline = b""
        self._leaves: list[tuple[Text, int]] = []
        self._text = ""
        if not self._emit(root, WANTED | QUESTION * question, 0):
            self._outline += _EVERYTHING + _NOT
        if filter and self._emit(filter, 0, 0):
            self._outline += _AND
        linked, models = _linker()
        stored = utf_32_le_encode(self._text, "surrogatepass")[0]
        self.packed = linked(self._outline, stored, b"", models)
        if self.packed[0] == 0xFF and self.packed.startswith(NO_STEMS):
            stems = stem_hashes(np.frombuffer(bytearray(self.packed), np.uint32)[1:])
            self.packed = linked(self._outline, stored, stems.tobytes(), models)
        if len(self.packed) > 8 * MAX_CLAUSES:
            clauses = np.count_nonzero(self.program.steps["op"] <= ops.PERIOD) - self._aliases
            if clauses > MAX_CLAUSES:
                raise InvalidInput(f"a query may have {MAX_CLAUSES:,} clauses, not {clauses:,}")

    @cached_property
    def program(self) -> Program:
        return open_program(np.frombuffer(bytearray(self.packed), np.int64))

    @cached_property
    def reading(self) -> Reading:
        return open_reading(np.frombuffer(self.packed, np.int64))

    def wanted_runs(self) -> list[tuple[Text, Span]]:
        """The spans of tokens that a reader wants marked: all but the negated and the filter's."""
        runs = ((self._leaves[leaf], (first, last)) for leaf, first, last in self.reading.runs)
        return [(leaf, span) for (leaf, flags), span in runs if flags & WANTED]

    def spelled(self, span: Span) -> str:
        return self._folded[self.reading.starts[span[0]] : self.reading.ends[span[1] - 1]]

    def understood(self) -> str:
        """The query as it was folded, split and grouped."""
        runs: dict[int, list[str]] = {}
        for leaf, first, last in self.reading.runs:
            runs.setdefault(id(self._leaves[leaf][0]), []).append(self.spelled((first, last)))
        return " AND ".join(self._written(n, runs) for n in (self._root, self._filter) if n)

    @cached_property
    def _folded(self) -> str:
        return fold_text(self._text)

    def _emit(self, node: Node, flags: int, negated_flags: int) -> bool:
        """Add to the outline. False if the node is all punctuation, and left out."""
        if isinstance(node, Text):
            text = node.text
            if not (text[0].isalnum() or any(map(_is_token, text))):
                return False
            if node.quoted:
                flags |= ops.EXACT if node.slop is None else ops.EXACT | LOOSE
            elif "s" in text:
                text = _POSSESSIVE.sub("", text)
            self._outline += _row(
                TEXT, flags | ops.TITLE * node.in_title, len(text), 0, node.slop or 0
            )
            self._leaves.append((node, flags))
            self._text += text
        elif isinstance(node, Label):
            values: Sequence[str] = [node.value]
            if node.field == "story":
                self.names_story = True
                values = self._story_ids(node.value) if self._story_ids else values
                self._aliases += len(values) - 1
            for number, value in enumerate(values):
                self._outline += _row(LABEL, 0, _label_key(node.field, value), 0, 0) + _OR * (
                    number > 0
                )
        elif isinstance(node, Period):
            self._outline += _row(ops.PERIOD, 0, node.start, node.end, 0)
        elif isinstance(node, Not):
            if not self._emit(node.child, negated_flags, flags):
                return False
            self._outline += _NOT
        elif not node.children:
            self._outline += _EVERYTHING
        else:
            emitted = 0
            for child in node.children:
                if self._emit(child, flags, negated_flags) and (emitted := emitted + 1) > 1:
                    self._outline += _OR if node.either else _AND
            return emitted > 0
        return True

    def _written(self, node: Node, runs: dict[int, list[str]]) -> str:
        match node:
            case Text():
                own = runs.get(id(node), [])
                if node.quoted:
                    text = f'"{" ".join(own)}"' + ("" if node.slop is None else f"~{node.slop}")
                else:
                    joiner = " OR " if self.question and node is self._root else " AND "
                    text = f"({joiner.join(own)})" if len(own) > 1 else "".join(own)
                return "title:" * node.in_title + text
            case Label():
                return f"{node.field}:{node.value}"
            case Period():
                return node.written
            case Not():
                return f"NOT {self._written(node.child, runs)}"
        parts = filter(None, (self._written(child, runs) for child in node.children))
        return f"({(' OR ' if node.either else ' AND ').join(parts)})"


def _is_token(character: str) -> bool:
    category = unicodedata.category(character)
    return (category[0] not in "PZ" and category not in ("Cc", "Cf")) or character in "%％"
