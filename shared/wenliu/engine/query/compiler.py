"""From a query's text to its program."""

import re
from codecs import utf_32_le_encode
from collections.abc import Callable
from copy import copy
from datetime import UTC, tzinfo
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from wenliu.core.models.files import load_shipped
from wenliu.core.text.folding import fold_table, fold_text
from wenliu.engine.index.tokens import stem_hashes
from wenliu.engine.query.codegen import NO_STEMS, SCORING, TEXT, generate_program
from wenliu.engine.query.postfix import Postfix, Rewrite, StoryIds, pack_row
from wenliu.engine.query.program import (
    EXACT,
    TIME_RANGE,
    Analysis,
    Program,
    open_analysis,
    open_program,
)
from wenliu.engine.query.syntax import MAX_CHARACTERS, MAX_CLAUSES
from wenliu.errors import InvalidInput
from wenliu.native.jit import entry_point
from wenliu.nlp.segmenter.features import load_bmes_model
from wenliu.nlp.segmenter.user_words import UserDictionary

# Most queries are bare words or one quoted phrase, and skip the parser. N and O are excluded
# because every operator has one of them.
_BARE = re.compile(r'("?)([^\W_NO]++(?: [^\W_NO]++)*+)\1').fullmatch

Span = tuple[int, int]


@cache
def _generator() -> tuple[Callable[..., bytes], tuple[Any, ...]]:
    """The code generator and its models. None is the user's, so a saved query keeps its meaning."""
    models = fold_table(), UserDictionary.of(()).table, *load_bmes_model(load_shipped("segmenter"))
    return entry_point(generate_program, b"", b"", b"", models), models


class Query:
    """Immutable once made."""

    # If so, it must be compiled again when stories merge.
    names_story = False
    # None for bare words.
    postfix: Postfix | None = None

    def __init__(
        self,
        text: str,
        zone: tzinfo = UTC,
        match_any: bool = False,
        filter: str = "",
        story_ids: StoryIds | None = None,
        rewrite: Rewrite | None = None,
    ) -> None:
        """`filter` is in the query language, also for a question, and does not score."""
        self.question = match_any and bool(text.strip())
        # A copy, since it may keep what it finds in this query.
        rewrite = self.rewrite = rewrite and copy(rewrite)
        self._story_ids = story_ids
        self._source, aliases = (text, zone, self.question, filter), 0
        plain = not (match_any or filter or rewrite)
        if plain and len(text) <= MAX_CHARACTERS and (bare := _BARE(text)):
            quote, self._text = bare.groups()
            rows = pack_row(TEXT, SCORING | EXACT if quote else SCORING, len(self._text), 0, 0)
        else:
            postfix = self.postfix = Postfix(*self._source, story_ids, rewrite)
            rows, self._text = postfix.rows, postfix.text
            self.names_story, aliases = postfix.names_story, postfix.aliases
        generate, models = _generator()
        stored = utf_32_le_encode(self._text, "surrogatepass")[0]
        packed = generate(rows, stored, b"", models)
        if packed[0] == 0xFF and packed.startswith(NO_STEMS):
            stems = stem_hashes(np.frombuffer(bytearray(packed), np.uint32)[1:])
            packed = generate(rows, stored, stems.tobytes(), models)
        self.packed = packed
        if len(packed) > 8 * MAX_CLAUSES:
            clauses = np.count_nonzero(self.program.steps["op"] <= TIME_RANGE) - aliases
            if clauses > MAX_CLAUSES:
                raise InvalidInput(f"a query may have {MAX_CLAUSES:,} clauses, not {clauses:,}")

    @cached_property
    def program(self) -> Program:
        return open_program(np.frombuffer(bytearray(self.packed), np.int64))

    @cached_property
    def analysis(self) -> Analysis:
        return open_analysis(np.frombuffer(bytearray(self.packed), np.int64))

    def rewritten(self, rewrite: Rewrite) -> "Query":
        """The same text, expanded in another way."""
        return Query(*self._source, story_ids=self._story_ids, rewrite=rewrite)

    def scoring_phrases(self) -> list[tuple[int, Span]]:
        """The flags and token span of each phrase that is neither negated nor in the filter."""
        phrases = self.analysis.phrases
        return [(flags, (first, last)) for _, first, last, flags in phrases if flags & SCORING]

    def text_of(self, span: Span) -> str:
        return self.folded[self.analysis.starts[span[0]] : self.analysis.ends[span[1] - 1]]

    def understood(self) -> str:
        """The query as it was folded, split and grouped."""
        phrases = (
            (leaf, self.text_of((first, last))) for leaf, first, last, _ in self.analysis.phrases
        )
        return (self.postfix or Postfix(*self._source, None)).format(phrases)

    @cached_property
    def folded(self) -> str:
        return fold_text(self._text)


# Each phase of a search, and each match of an alert, needs the same query again.
_cached_query = lru_cache(256)(Query)


def compile_query(
    text: str,
    zone: tzinfo,
    match_any: bool,
    filter: str,
    story_ids: StoryIds | None = None,
    rewrite: Rewrite | None = None,
) -> Query:
    """A cached Query. One that expands a story is compiled anew, since stories merge."""
    query = _cached_query(text, zone, match_any, filter, None, rewrite)
    if story_ids and query.names_story:
        return Query(text, zone, match_any, filter, story_ids, rewrite)
    return query
