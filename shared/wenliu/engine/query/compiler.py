"""From a query's text to its program."""

import re
from codecs import utf_32_le_encode
from collections.abc import Callable
from datetime import UTC, tzinfo
from functools import cache, cached_property
from typing import Any

import numpy as np

from wenliu.core.models.files import load_shipped
from wenliu.core.text.folding import fold_table, fold_text
from wenliu.engine.index.tokens import stem_hashes
from wenliu.engine.query.codegen import NO_STEMS, TEXT, WANTED, link
from wenliu.engine.query.postfix import Outline, StoryIds, pack_row
from wenliu.engine.query.program import EXACT, PERIOD, Program, Reading, open_program, open_reading
from wenliu.engine.query.syntax import MAX_CHARACTERS, MAX_CLAUSES
from wenliu.errors import InvalidInput
from wenliu.native.jit import entry_point
from wenliu.nlp.segmenter.features import load_cutter
from wenliu.nlp.segmenter.user_words import UserDictionary

# Most queries are bare words, or one phrase of them, and need no parser. Each operator has N or O.
_BARE = re.compile(r'("?)([^\W_NO]++(?: [^\W_NO]++)*+)\1').fullmatch

Span = tuple[int, int]


@cache
def _linker() -> tuple[Callable[..., bytes], tuple[Any, ...]]:
    """With no user's words and no user's model, so that a saved query keeps its meaning."""
    models = fold_table(), UserDictionary.of(()).table, *load_cutter(load_shipped("segmenter"))
    return entry_point(link, b"", b"", b"", models), models


class Query:
    """Immutable once made."""

    # Then it goes out of date as stories merge.
    names_story = False

    def __init__(
        self,
        text: str,
        zone: tzinfo = UTC,
        match_any: bool = False,
        filter: str = "",
        story_ids: StoryIds | None = None,
    ) -> None:
        """`filter` is in the query language, also for a question, and does not score."""
        self.question = match_any and bool(text.strip())
        self._asked, aliases = (text, zone, self.question, filter), 0
        if not (match_any or filter) and len(text) <= MAX_CHARACTERS and (bare := _BARE(text)):
            quote, self._text = bare.groups()
            rows = pack_row(TEXT, WANTED | EXACT if quote else WANTED, len(self._text), 0, 0)
        else:
            outline = Outline(*self._asked, story_ids)
            rows, self._text = outline.rows, outline.text
            self.names_story, aliases = outline.names_story, outline.aliases
        linked, models = _linker()
        stored = utf_32_le_encode(self._text, "surrogatepass")[0]
        packed = linked(rows, stored, b"", models)
        if packed[0] == 0xFF and packed.startswith(NO_STEMS):
            stems = stem_hashes(np.frombuffer(bytearray(packed), np.uint32)[1:])
            packed = linked(rows, stored, stems.tobytes(), models)
        self.packed = packed
        if len(packed) > 8 * MAX_CLAUSES:
            clauses = np.count_nonzero(self.program.steps["op"] <= PERIOD) - aliases
            if clauses > MAX_CLAUSES:
                raise InvalidInput(f"a query may have {MAX_CLAUSES:,} clauses, not {clauses:,}")

    @cached_property
    def program(self) -> Program:
        return open_program(np.frombuffer(bytearray(self.packed), np.int64))

    @cached_property
    def reading(self) -> Reading:
        return open_reading(np.frombuffer(self.packed, np.int64))

    def wanted_runs(self) -> list[tuple[int, Span]]:
        """Flags and tokens of what a reader wants marked: not the negated, nor the filter's."""
        runs = self.reading.runs
        return [(flags, (first, last)) for _, first, last, flags in runs if flags & WANTED]

    def spelled(self, span: Span) -> str:
        return self._folded[self.reading.starts[span[0]] : self.reading.ends[span[1] - 1]]

    def understood(self) -> str:
        """The query as it was folded, split and grouped."""
        runs = ((leaf, self.spelled((first, last))) for leaf, first, last, _ in self.reading.runs)
        return Outline(*self._asked, None).written(runs)

    @cached_property
    def _folded(self) -> str:
        return fold_text(self._text)
