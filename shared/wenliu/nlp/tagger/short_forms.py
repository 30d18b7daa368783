"""Short forms of the names that a document gives in full: 青禾 of 青禾乳业, Doe of Jane Doe.

Here a name is a row of its first word, the word after its last, and its type. Words are rows of
the WORDS column, counted through the whole batch.
"""

import numpy as np

from wenliu.core.columns import ENTITY_TYPES
from wenliu.core.text.folding import Folded
from wenliu.core.text.hashing import span_hash
from wenliu.core.text.kinds import HAN, LOWER, UPPER
from wenliu.native.hash_table import slot_count
from wenliu.native.jit import I32, U8, U32, U64, inline, kernel
from wenliu.native.memory import borrowed
from wenliu.native.perfect_hash import look_up
from wenliu.nlp.tagger.gazetteer import (
    CLASS_SHIFT,
    ENDING,
    LISTED_MASK,
    MAYBE_FIRM,
    NAME_BITS,
    SURE,
)

PER, LOC, ORG = range(len(ENTITY_TYPES))
# In characters. A longer stem is seldom used alone.
LONGEST_CHINESE_STEM = 5


@inline
def _value(chars: U32, start: int, end: int, gazetteer: U64) -> int:
    return look_up(gazetteer, span_hash(chars, start, end)) >> 1


@inline
def _is_place(value: int) -> bool:
    return value >> 2 * LOC & 3 == 3 or value >> NAME_BITS & LISTED_MASK == SURE + LOC


@inline
def _is_common(value: int) -> bool:
    """Whether a Chinese word is too common to be a name wherever it stands, as 移动 is."""
    listed = value >> NAME_BITS & LISTED_MASK
    return value >> CLASS_SHIFT + 5 & 3 >= 2 and listed not in (SURE + ORG, MAYBE_FIRM)


@kernel
def _short_form(
    chars: U32, kinds: U8, words: I32, first: int, end: int, kind: int, gazetteer: U64
) -> tuple[int, int]:
    """The first word and the end of a name's short form. They are equal if it has none."""
    last = end - 1
    if kind == PER:
        foreign = kinds[words[last, 0]] == UPPER or chars[words[last - 1, 0]] == ord("·")
        return last, end if foreign and words[last, 1] - words[last, 0] > 2 else last
    stop = end
    while stop > first:
        value = _value(chars, words[stop - 1, 0], words[stop - 1, 1], gazetteer)
        if value >> NAME_BITS & LISTED_MASK != ENDING and kinds[words[stop - 1, 0]] >= LOWER:
            break
        stop -= 1
    if stop in (first, end):
        return first, first
    if kinds[words[first, 0]] == HAN and _is_place(
        _value(chars, words[first, 0], words[first, 1], gazetteer)
    ):
        first += 1
        first += first < stop and words[first, 1] - words[first, 0] == 1  # 深圳, then 市
    if first == stop:
        return first, first
    start, size = words[first, 0], words[stop - 1, 1] - words[first, 0]
    value = _value(chars, start, start + size, gazetteer)
    unfit = kinds[start] == HAN and (size > LONGEST_CHINESE_STEM or _is_common(value))
    return first, first if size < 2 or unfit or _is_place(value) else stop


@inline
def _is_repeat(words: I32, at: int, end: int, first: int, size: int) -> bool:
    matched = 0
    while matched < size and at + matched < end:
        if words[at + matched, 2] != words[first + matched, 2]:
            break
        matched += 1
    return matched == size


@kernel
def add_short_forms(
    folded: Folded,
    words: I32,
    bounds: I32,
    names: I32,
    name_bounds: I32,
    gazetteer: U64,
    texts_a_document: int,
) -> I32:
    """The sorted `names`, and each use of a short form that is not part of a longer name.

    A name that is itself a short form takes the type of its full form.
    """
    folded, words, names, gazetteer = borrowed((folded, words, names, gazetteer))
    found, count = np.empty((len(words), 3), np.int32), 0
    forms = np.empty((name_bounds[-1], 3), np.int32)
    for title in range(0, len(bounds) - 1, texts_a_document):
        after, form_count = min(title + texts_a_document, len(bounds) - 1), 0
        for text in range(title, after):
            chars, kinds = folded.chars[folded.bounds[text] :], folded.kinds[folded.bounds[text] :]
            for name in range(name_bounds[text], name_bounds[text + 1]):
                first, end, kind = names[name, 0], names[name, 1], names[name, 2]
                if end - first > 1 and kind != LOC:
                    start, stop = _short_form(chars, kinds, words, first, end, kind, gazetteer)
                    forms[form_count, 0], forms[form_count, 1] = start, stop
                    forms[form_count, 2] = kind
                    form_count += stop > start
        if not form_count:
            for name in range(name_bounds[title], name_bounds[after]):
                count = _append(found, count, names[name, 0], names[name, 1], names[name, 2])
            continue
        # Each form's number, from 1, by the hash of its first word. Of two that collide, one stays.
        slots = np.zeros(slot_count(64 * min(form_count, 1024)), np.int32)
        for form in range(form_count):
            slots[words[forms[form, 0], 2] & len(slots) - 1] = form + 1
        for text in range(title, after):
            kinds, name, at = folded.kinds[folded.bounds[text] :], name_bounds[text], bounds[text]
            while at < bounds[text + 1]:
                end, kind, limit = at + 1, -1, bounds[text + 1]
                if name < name_bounds[text + 1] and names[name, 0] == at:
                    end, kind, name = names[name, 1], names[name, 2], name + 1
                form = slots[words[at, 2] & len(slots) - 1] - 1
                if form >= 0 and kinds[words[at, 0]] != LOWER:
                    size = forms[form, 1] - forms[form, 0]
                    limit = names[name, 0] if name < name_bounds[text + 1] else limit
                    if at + size >= end and _is_repeat(words, at, limit, forms[form, 0], size):
                        end, kind = at + size, forms[form, 2]
                if kind >= 0:
                    count = _append(found, count, at, end, kind)
                at = end
    return found[:count]


@inline
def _append(names: I32, count: int, first: int, end: int, kind: int) -> int:
    names[count, 0], names[count, 1], names[count, 2] = first, end, kind
    return count + 1
