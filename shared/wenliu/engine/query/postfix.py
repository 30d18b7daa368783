"""Turns a syntax tree into the postfix rows that `codegen` reads, and back into text."""

import re
import struct
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from datetime import tzinfo
from functools import lru_cache

import numpy as np

from wenliu.engine.index.labels import FILTERS, label_key
from wenliu.engine.query import program as ops
from wenliu.engine.query.codegen import (
    ALTERNATIVE,
    KEY,
    LABEL,
    QUESTION,
    SCORING,
    SLOPPY,
    TEXT,
    WHOLE,
)
from wenliu.engine.query.field_clauses import FieldClause
from wenliu.engine.query.syntax import Label, Node, Not, Terms, Text, TimeRange, check_length, parse
from wenliu.errors import InvalidInput

POSSESSIVE = re.compile(r"(?<=[A-Za-z])['’]s\b")
# A flag of a text from an expansion, beside those of `codegen`.
UNSCORED = 1 << 20
pack_row = struct.Struct("5q").pack
_NOT, _AND, _OR, _MATCH_ALL = (
    pack_row(op, 0, 0, 0, 0) for op in (ops.NOT, ops.AND, ops.OR, ops.MATCH_ALL)
)

# Maps a story's id to all the ids that its documents may have, after merges.
StoryIds = Callable[[str], Sequence[str]]
# Maps the trees of a query and its filter to expanded ones. It is told if the query is a question.
Rewrite = Callable[[Node, Node | None, bool], tuple[Node, Node | None]]


@lru_cache(4096)
def _label_key(field: str, value: str) -> int:
    return label_key(FILTERS[field], value)


# Many queries share one filter. An expansion may change its tree, so it parses its own.
_parsed_filter = lru_cache(256)(parse)


class Postfix:
    # If so, it must be compiled again when stories merge.
    names_story = False
    # The steps that merged stories, a field's types and expansions add. They are not clauses.
    aliases = 0

    def __init__(
        self,
        text: str,
        zone: tzinfo,
        question: bool,
        filter: str,
        story_ids: StoryIds | None,
        rewrite: Rewrite | None = None,
    ) -> None:
        self._root = Text(check_length(text)) if question else parse(text, zone)
        self._filter = (parse if rewrite else _parsed_filter)(filter, zone) if filter else None
        if rewrite:
            self._root, self._filter = rewrite(self._root, self._filter, question)
        self._story_ids = story_ids
        self.leaves: list[Text] = []
        # The names of the labels that it filters by.
        self.labels: set[str] = set()
        self.field_clauses: list[FieldClause] = []
        self._questions: set[int] = set()
        self.rows, self.text = b"", ""
        if not self._emit(self._root, SCORING | QUESTION if question else SCORING, 0):
            self.rows += _MATCH_ALL + _NOT
        if self._filter and self._emit(self._filter, 0, 0):
            self.rows += _AND

    def format(self, phrases: Iterable[tuple[int, str]]) -> str:
        """The query as text, given each phrase with the number of the text that it is in."""
        by_leaf: dict[int, list[str]] = {}
        for leaf, phrase in phrases:
            by_leaf.setdefault(id(self.leaves[leaf]), []).append(phrase)
        return " AND ".join(self._format(n, by_leaf) for n in (self._root, self._filter) if n)

    def _emit(self, node: Node, flags: int, negated_flags: int) -> bool:
        """Append the node's rows. Returns False if it is all punctuation, and so left out."""
        if isinstance(node, Text):
            text = node.text
            if not (text[0].isalnum() or any(map(_is_token, text))):
                return False
            if node.flags & WHOLE:
                flags &= ~QUESTION
            flags |= node.flags
            if flags & UNSCORED:
                flags &= ~SCORING
            self.aliases += flags & (ALTERNATIVE | QUESTION) > 0
            if node.quoted:
                flags |= ops.EXACT if node.slop is None else ops.EXACT | SLOPPY
            elif "s" in text:
                text = POSSESSIVE.sub("", text)
            if node.in_title:
                flags |= ops.TITLE
            self.rows += pack_row(TEXT, flags, len(text), 0, node.slop or 0)
            self.leaves.append(node)
            if flags & QUESTION:
                self._questions.add(id(node))
            self.text += text
        elif isinstance(node, Terms):
            if not len(node.keys):
                self.rows += _MATCH_ALL + _NOT
                return True
            rows = np.zeros((len(node.keys), 5), np.int64)
            rows[:, 0], rows[:, 2] = KEY, node.keys
            flags = node.flags | ops.TITLE * node.in_title
            self.rows += rows[1:].tobytes()
            self.rows += pack_row(LABEL, flags, node.keys[0], len(rows) - 1, 0)
        elif isinstance(node, Label):
            values: Sequence[str] = [node.value]
            self.labels.add(node.field)
            if node.field == "story":
                self.names_story = True
                values = self._story_ids(node.value) if self._story_ids else values
                self.aliases += len(values) - 1
            for number, value in enumerate(values):
                self.rows += pack_row(LABEL, 0, _label_key(node.field, value), 0, 0)
                if number:
                    self.rows += _OR
        elif isinstance(node, FieldClause):
            self.field_clauses.append(node)
            self.aliases += len(node.ranges) - 1
            for number, (section, first, last) in enumerate(node.ranges):
                minors = first[1] << 32 | last[1] & 0xFFFFFFFF
                self.rows += pack_row(ops.FIELD_RANGE, section, first[0], last[0], minors)
                self.rows += _OR * (number > 0)
        elif isinstance(node, TimeRange):
            if node.relative:
                raise InvalidInput(f"{node.written} needs a date here")
            self.rows += pack_row(ops.TIME_RANGE, 0, node.start, node.end, 0)
        elif isinstance(node, Not):
            if not self._emit(node.child, negated_flags, flags):
                return False
            self.rows += _NOT
        elif not node.children:
            self.rows += _MATCH_ALL
        else:
            emitted = 0
            for child in node.children:
                if self._emit(child, flags, negated_flags) and (emitted := emitted + 1) > 1:
                    self.rows += _OR if node.either else _AND
            return emitted > 0
        return True

    def _format(self, node: Node, phrases: dict[int, list[str]]) -> str:
        match node:
            case Text():
                own = phrases.get(id(node), [])
                if node.quoted:
                    text = f'"{" ".join(own)}"' + ("" if node.slop is None else f"~{node.slop}")
                else:
                    joiner = " OR " if id(node) in self._questions else " AND "
                    text = f"({joiner.join(own)})" if len(own) > 1 else "".join(own)
                return f"title:{text}" if node.in_title else text
            case Label():
                return f"{node.field}:{node.value}"
            case TimeRange() | Terms() | FieldClause():
                return node.written
            case Not():
                return f"NOT {self._format(node.child, phrases)}"
        parts = filter(None, (self._format(child, phrases) for child in node.children))
        return f"({(' OR ' if node.either else ' AND ').join(parts)})"


def _is_token(character: str) -> bool:
    category = unicodedata.category(character)
    return (category[0] not in "PZ" and category not in ("Cc", "Cf")) or character in "%％"
