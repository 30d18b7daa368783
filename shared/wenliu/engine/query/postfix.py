"""A query's tree in the form that `link` reads, and as it is shown back to its author."""

import re
import struct
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from datetime import tzinfo
from functools import lru_cache

from wenliu.engine.index.labels import FILTERS, label_key
from wenliu.engine.query import program as ops
from wenliu.engine.query.codegen import LABEL, LOOSE, QUESTION, TEXT, WANTED
from wenliu.engine.query.syntax import Label, Node, Not, Period, Text, check_length, parse

_POSSESSIVE = re.compile(r"(?<=[A-Za-z])['’]s\b")
pack_row = struct.Struct("5q").pack
_NOT, _AND, _OR, _EVERYTHING = (
    pack_row(op, 0, 0, 0, 0) for op in (ops.NOT, ops.AND, ops.OR, ops.EVERYTHING)
)

# Every id that the documents of a story may bear.
StoryIds = Callable[[str], Sequence[str]]


@lru_cache(4096)
def _label_key(field: str, value: str) -> int:
    return label_key(FILTERS[field], value)


class Outline:
    # Then it goes out of date as stories merge.
    names_story = False
    # The labels that merged stories add, which do not count as clauses.
    aliases = 0

    def __init__(
        self, text: str, zone: tzinfo, question: bool, filter: str, story_ids: StoryIds | None
    ) -> None:
        self._root = Text(check_length(text)) if question else parse(text, zone)
        self._filter = parse(filter, zone) if filter else None
        self._question, self._story_ids = question, story_ids
        self._leaves: list[Text] = []
        self.rows, self.text = b"", ""
        if not self._emit(self._root, WANTED | QUESTION * question, 0):
            self.rows += _EVERYTHING + _NOT
        if self._filter and self._emit(self._filter, 0, 0):
            self.rows += _AND

    def written(self, runs: Iterable[tuple[int, str]]) -> str:
        """From each run, with the number of the text that it is in."""
        by_leaf: dict[int, list[str]] = {}
        for leaf, run in runs:
            by_leaf.setdefault(id(self._leaves[leaf]), []).append(run)
        return " AND ".join(self._written(n, by_leaf) for n in (self._root, self._filter) if n)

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
            flags |= ops.TITLE * node.in_title
            self.rows += pack_row(TEXT, flags, len(text), 0, node.slop or 0)
            self._leaves.append(node)
            self.text += text
        elif isinstance(node, Label):
            values: Sequence[str] = [node.value]
            if node.field == "story":
                self.names_story = True
                values = self._story_ids(node.value) if self._story_ids else values
                self.aliases += len(values) - 1
            for number, value in enumerate(values):
                self.rows += pack_row(LABEL, 0, _label_key(node.field, value), 0, 0) + _OR * (
                    number > 0
                )
        elif isinstance(node, Period):
            self.rows += pack_row(ops.PERIOD, 0, node.start, node.end, 0)
        elif isinstance(node, Not):
            if not self._emit(node.child, negated_flags, flags):
                return False
            self.rows += _NOT
        elif not node.children:
            self.rows += _EVERYTHING
        else:
            emitted = 0
            for child in node.children:
                if self._emit(child, flags, negated_flags) and (emitted := emitted + 1) > 1:
                    self.rows += _OR if node.either else _AND
            return emitted > 0
        return True

    def _written(self, node: Node, runs: dict[int, list[str]]) -> str:
        match node:
            case Text():
                own = runs.get(id(node), [])
                if node.quoted:
                    text = f'"{" ".join(own)}"' + ("" if node.slop is None else f"~{node.slop}")
                else:
                    joiner = " OR " if self._question and node is self._root else " AND "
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
