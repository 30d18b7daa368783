"""A query's prefixes over texts that are at hand: a page of hits, or a batch for alerts."""

import weakref
from dataclasses import replace

from wenliu.core.text.utf16 import Unfolded
from wenliu.engine.expansion.lexicon import Lexicon
from wenliu.engine.expansion.rewriter import Rewriter, findings_of
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.highlights import phrases_of
from wenliu.engine.query.marking import Phrases


def with_words(query: Query, lexicon: Lexicon, highlights: bool = False) -> Query:
    """The query, with its prefixes standing for the words of the lexicon."""
    prefixes = findings_of(query).prefixes
    if not isinstance(query.rewrite, Rewriter) or not any(
        lexicon.spellings(p, 1) for p in prefixes
    ):
        return query
    own = weakref.ref(lexicon)
    return query.rewritten(replace(query.rewrite, lexicon=own, highlights=highlights))


def phrases_among(query: Query, texts: Unfolded) -> Phrases:
    """`phrases_of`, with those words of a prefix that are in the texts and do not score."""
    if query.rewrite and findings_of(query).prefixes:
        return phrases_of(with_words(query, Lexicon.of_texts(texts.fold()), highlights=True))
    return phrases_of(query)
