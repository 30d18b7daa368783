"""Terms that need no segmenter, and that spacing and look-alike characters do not change.

They are Han characters and their pairs, runs of five letters, words and their pairs, the lengths of
numbers, and signs. Pairs and runs reach across whatever stands between: 发★票, v.i.a.g.r.a.
"""

import numpy as np

from wenliu.core.text.folding import Folded
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.core.text.kinds import DIGIT, HAN, SPACE
from wenliu.native.jit import F32, I32, U8, U32, U64, accessor, as_int64, inline, kernel, loop
from wenliu.nlp.features.sparse import Vectors

# Each letter, and the digits, signs and Cyrillic and Greek letters that pass for it in a word.
_LOOK_ALIKES = (
    "a4@аα b8вβь cс dԁ e3еε hнһ i1l!|іιı jј kкκ mм nη o0оο pрρ s5$ѕ t7тτ uυ vν wω xхχ yуγ"
)
_LETTER_FOR = np.arange(0x530, dtype=np.uint32)
for _letters in _LOOK_ALIKES.split():
    _LETTER_FOR[[ord(letter) for letter in _letters]] = ord(_letters[0])

# Shifted this far at each step, a 64-bit hash forgets all but the last five letters.
_FIVE_LETTERS = np.uint64(13)
_ANY_DIGIT = np.uint32(ord("#"))
_SINGLE, _PAIR, _RUN, _WORD, _WORD_PAIR, _SIGN, _SIGN_PAIR = range(7)
_TITLE_CHARACTERS = 200
# A one-letter word makes a run, a word, and pairs with the word and the sign before it.
_MOST_TERMS_A_CHARACTER = 4
# No model has more rows, so terms that agree in these low bits are one.
TERM_BITS = 20

Ends = tuple[int, int]  # how many characters are read of a body's opening, and of its ending
# Terms, their places, and a bit for each that the document has used.
_Found = tuple[U32, I32, U64]


def gram_vectors(folded: Folded, ends: Ends, han_ends: Ends) -> Vectors:
    """Of the title and the body's ends, which for a body mostly in Han are `han_ends`.

    Every weight is 1.
    """
    return Vectors(*_list_terms(folded.chars, folded.kinds, folded.bounds, ends, han_ends))


@kernel
def _list_terms(
    chars: U32, kinds: U8, texts: I32, ends: Ends, han_ends: Ends
) -> tuple[U32, F32, I32, I32]:
    bounds = np.zeros(len(texts) // 2 + 1, np.int32)
    read = min(
        len(chars),
        (len(bounds) - 1) * (_TITLE_CHARACTERS + max(ends[0] + ends[1], han_ends[0] + han_ends[1])),
    )
    terms = np.empty(_MOST_TERMS_A_CHARACTER * read, np.uint32)
    places = np.empty(len(terms), np.int32)
    seen = np.zeros(1 << TERM_BITS >> 6, np.uint64)
    found, count = (terms, places, seen), as_int64(0)
    for document in range(len(bounds) - 1):
        title, body, end = texts[2 * document], texts[2 * document + 1], texts[2 * document + 2]
        opening, ending = han_ends if _is_han(kinds[body:end][: han_ends[0]]) else ends
        cut = min(body + opening, end)
        count = _read_span(
            chars, kinds, as_int64(title), min(title + _TITLE_CHARACTERS, body), found, count
        )
        count = _read_span(chars, kinds, as_int64(body), cut, found, count)
        count = _read_span(chars, kinds, max(cut, end - ending), as_int64(end), found, count)
        bounds[document + 1] = count
        for at in range(np.uint64(bounds[document]), np.uint64(count)):
            seen[_seen_at(terms[at])] = 0
    return terms[:count], np.ones(count, np.float32), places[:count], bounds


@accessor
def _is_han(kinds: U8) -> bool:
    han = 0
    for at in range(len(kinds)):
        han += kinds[at] >= HAN
    return 2 * han > len(kinds)


@loop
def _read_span(chars: U32, kinds: U8, at: int, end: int, found: _Found, count: int) -> int:
    last_han = last_word = last_token = run = np.uint64(0)
    while at < end:
        if kinds[np.uint64(at)] >= HAN:
            han = np.uint64(chars[np.uint64(at)]) * GOLDEN
            count = _add(found, count, _SINGLE, han, at)
            count = _add(found, count, _PAIR, (last_han >> np.uint64(7)) ^ han, at)
            last_han = han
        elif kinds[at] >= DIGIT:
            start, has_letters = at, False
            while at < end and (DIGIT <= kinds[at] < HAN or _is_disguised(chars, kinds, at, end)):
                has_letters |= kinds[at] > DIGIT
                at += 1
            word = GOLDEN
            for place in range(start, at):
                letter = chars[place] if has_letters else _ANY_DIGIT
                if letter < len(_LETTER_FOR):
                    letter = _LETTER_FOR[letter]
                word = extend_hash(word, letter)
                run = (run << _FIVE_LETTERS) + np.uint64(letter) * GOLDEN
                count = _add(found, count, _RUN, run, place)
            count = _add(found, count, _WORD, word, start)
            count = _add(found, count, _WORD_PAIR, last_word * GOLDEN + word, start)
            if last_token != last_word:
                count = _add(found, count, _SIGN_PAIR, last_token * GOLDEN + word, start)
            last_word = last_token = word
            continue
        elif kinds[at] != SPACE:
            sign = np.uint64(chars[at]) * GOLDEN
            count = _add(found, count, _SIGN, sign, at)
            count = _add(found, count, _SIGN_PAIR, last_token * GOLDEN + sign, at)
            last_token = sign
        at += 1
    return count


@accessor
def _is_disguised(chars: U32, kinds: U8, at: int, end: int) -> bool:
    """Whether this sign stands for a letter, as in vi@gra."""
    code = chars[at]
    looks_alike = code < len(_LETTER_FOR) and _LETTER_FOR[code] != code
    return bool(looks_alike and at + 1 < end and DIGIT < kinds[at + 1] < HAN)


@accessor
def _seen_at(term: np.uint32) -> np.uint64:
    return np.uint64((term & ((1 << TERM_BITS) - 1)) >> 6)


@inline
def _add(found: _Found, count: int, family: int, hashed: np.uint64, place: int) -> int:
    """Written in any case, and counted if new: a branch on that could not be predicted."""
    terms, places, seen = found
    mixed = (hashed ^ (hashed >> np.uint64(32)) ^ np.uint64(family)) * GOLDEN
    term = np.uint32(mixed >> np.uint64(32))
    terms[np.uint64(count)], places[np.uint64(count)] = term, place
    bits, bit = seen[_seen_at(term)], np.uint64(1) << np.uint64(term & 63)
    seen[_seen_at(term)] = bits | bit
    return count + (not bits & bit)
