"""Which of a query's terms are marked in its hits."""

from functools import cache

import numpy as np

from wenliu.core.text.folding import fold
from wenliu.core.text.utf16 import to_utf16
from wenliu.engine.index.stored_fields import StoredFields
from wenliu.engine.index.tokens import FORM_BITS, WORD, tokenize
from wenliu.engine.query.codegen import SCORING
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.marking import Phrases
from wenliu.engine.query.program import EXACT, TITLE, analysis_rows
from wenliu.engine.query.serialized_hits import serialized_hits
from wenliu.native.jit import I64, as_int64, kernel, noalloc
from wenliu.native.memory import from_bytes

_STOP_WORDS = "a an and are as at be by for from in is it of on or that the to was with"


def warm_highlights() -> None:
    for word in "word", "词":
        stored, phrases = (
            StoredFields.of([(b"", to_utf16(f"{word} " * 100))]),
            phrases_of(Query(word)),
        )
        serialized_hits(phrases, stored.documents, stored.texts(), np.zeros(1, "f"), np.zeros(1))


def phrases_of(query: Query) -> Phrases:
    return Phrases(*_marked_phrases(query.packed, query.question, _stop_word_ids()))


@cache
def _stop_word_ids() -> I64:
    return tokenize(fold([_STOP_WORDS])).ids


@kernel
def _marked_phrases(packed: bytes, is_question: bool, stop_words: I64) -> tuple[I64, I64]:
    """The ids and rows of `Phrases`."""
    tokens, phrases = analysis_rows(from_bytes(packed, np.int64))
    ids, rows = np.empty(len(tokens), np.int64), np.empty((len(phrases) + len(tokens), 5), np.int64)
    for at in range(len(tokens)):
        ids[at] = tokens[at, 0]
    # A direct-mapped set of the fallbacks. One that is listed twice only costs time.
    listed, count = np.zeros(2 * len(ids) + 1, np.int64), 0
    for phrase in range(len(phrases)):
        _, first, last, flags = phrases[phrase]
        if not flags & SCORING:
            continue
        is_stop_word = is_question and last - first == 1 and _is_stop_word(ids[first], stop_words)
        ignored_bits = 0 if flags & EXACT else FORM_BITS
        rows[count] = first, last, ignored_bits, flags & TITLE, as_int64(is_stop_word)
        count += 1
        # Any character of a question may be why a document matched.
        for at in range(first, last if is_question and not is_stop_word else first):
            slot = ids[at] % len(listed)
            if listed[slot] != ids[at]:
                listed[slot], rows[count] = ids[at], (at, at + 1, FORM_BITS, 0, 1)
                count += 1
    return ids, rows[:count]


@noalloc
def _is_stop_word(token: int, stop_words: I64) -> bool:
    found = token < WORD
    for word in stop_words:
        found |= word == token
    return found
