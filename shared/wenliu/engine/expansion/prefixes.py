"""A query's prefixes over texts that are at hand: a page of hits, or a batch for alerts."""

import weakref
from collections.abc import Sequence
from dataclasses import replace

from wenliu.core.text.folding import fold
from wenliu.engine.expansion.lexicon import Lexicon
from wenliu.engine.expansion.rewriter import Rewriter, findings_of
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.highlights import highlight
from wenliu.v1.search_pb2 import Hit


def with_words(query: Query, lexicon: Lexicon, highlights: bool = False) -> Query:
    """The query, with its prefixes standing for the words of the lexicon."""
    prefixes = findings_of(query).prefixes
    if not isinstance(query.rewrite, Rewriter) or not any(
        lexicon.spellings(p, 1) for p in prefixes
    ):
        return query
    own = weakref.ref(lexicon)
    return query.rewritten(replace(query.rewrite, lexicon=own, highlights=highlights))


def highlight_expanded(query: Query, hits: Sequence[Hit], texts: Sequence[str]) -> None:
    """`highlight`, which also marks those words of a prefix that do not score."""
    if hits and query.rewrite and findings_of(query).prefixes:
        lexicon = Lexicon.of_texts(fold([*texts, *(hit.document.title for hit in hits)]))
        query = with_words(query, lexicon, highlights=True)
    highlight(query, hits, texts)
