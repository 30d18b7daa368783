"""Which of a query's terms are marked in its hits."""

import re
from functools import lru_cache

import numpy as np

from wenliu.core.text.utf16 import to_utf16
from wenliu.engine.index.stored_fields import StoredFields
from wenliu.engine.index.tokens import FORM_BITS, WORD
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.marking import Phrases
from wenliu.engine.query.program import EXACT, TITLE
from wenliu.engine.query.serialized_hits import serialized_hits

_STOP_WORDS = re.compile("an?|and|are|as|at|be|by|for|from|in|is|it|of|on|or|that|the|to|was|with")


def warm_highlights() -> None:
    for word in "word", "词":
        stored, phrases = (
            StoredFields.of([(b"", to_utf16(f"{word} " * 100))]),
            phrases_of(Query(word)),
        )
        serialized_hits(phrases, stored.documents, stored.texts(), np.zeros(1, "f"), np.zeros(1))


@lru_cache(256)
def phrases_of(query: Query) -> Phrases:
    ids, rows, fallbacks = query.analysis.ids.tolist(), list[int](), dict[int, int]()
    for flags, (first, last) in query.scoring_phrases():
        is_stop_word = query.question and last - first == 1 and _is_stop_word(query, ids, first)
        rows += first, last, 0 if flags & EXACT else FORM_BITS, flags & TITLE, is_stop_word
        if query.question and not is_stop_word:
            # Any character of a question may be why a document matched.
            fallbacks.update(zip(ids[first:last], range(first, last), strict=True))
    for at in fallbacks.values():
        rows += at, at + 1, FORM_BITS, 0, 1
    return Phrases(query.analysis.ids, np.array(rows, np.int64).reshape(-1, 5))


def _is_stop_word(query: Query, ids: list[int], token: int) -> bool:
    return ids[token] < WORD or bool(_STOP_WORDS.fullmatch(query.text_of((token, token + 1))))
