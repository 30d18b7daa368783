"""Hashed n-gram features that need no segmenter and ignore spacing and homoglyphs.

They are Han unigrams and bigrams, letter 5-grams, word unigrams and bigrams, the lengths of
numbers, and symbols. Han bigrams and letter 5-grams skip separators: 发★票, v.i.a.g.r.a.
"""

import numpy as np

from wenliu.core.text.folding import Folded
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.core.text.kinds import DIGIT, HAN, SPACE
from wenliu.native.jit import (
    F32,
    I32,
    U8,
    U32,
    U64,
    as_int64,
    inline,
    kernel,
    noalloc,
    noalloc_inline,
)
from wenliu.nlp.features.sparse import Vectors

# Each letter, then its homoglyphs: digits, symbols, and Cyrillic and Greek letters.
_HOMOGLYPHS = "a4@аα b8вβь cс dԁ e3еε hнһ i1l!|іιı jј kкκ mм nη o0оο pрρ s5$ѕ t7тτ uυ vν wω xхχ yуγ"
_LETTER_FOR = np.arange(0x530, dtype=np.uint32)
for _letters in _HOMOGLYPHS.split():
    _LETTER_FOR[[ord(letter) for letter in _letters]] = ord(_letters[0])

# A rolling hash: after five shifts of this size, a letter has left the 64 bits.
_ROLLING_SHIFT = np.uint64(13)
_ANY_DIGIT = np.uint32(ord("#"))
_HAN_UNIGRAM, _HAN_BIGRAM, _LETTER_GRAM, _WORD, _WORD_BIGRAM, _SYMBOL, _SYMBOL_BIGRAM = range(7)
_TITLE_CHARACTERS = 200
# The worst case is a one-letter word: a 5-gram, a word, a word bigram and a symbol bigram.
_MAX_TERMS_PER_CHARACTER = 4
# No model has more than 2^TERM_BITS rows, so terms with the same low bits count as one.
TERM_BITS = 20

Ends = tuple[int, int]  # how many characters are read of a body's opening, and of its ending
# The output: terms, their character offsets, and a bitset of the current document's terms.
_Output = tuple[U32, I32, U64]


def gram_vectors(folded: Folded, ends: Ends, han_ends: Ends) -> Vectors:
    """Binary features of each title, and of the start and end of each body.

    A body that is mostly Han uses `han_ends` instead of `ends`.
    """
    return Vectors(*_extract_terms(folded.chars, folded.kinds, folded.bounds, ends, han_ends))


@kernel
def _extract_terms(
    chars: U32, kinds: U8, texts: I32, ends: Ends, han_ends: Ends
) -> tuple[U32, F32, I32, I32]:
    """List each document's distinct terms, as the fields of `Vectors`.

    Document i's title is chars[texts[2i]:texts[2i + 1]], and its body runs on to texts[2i + 2].
    `kinds` has the class of each character.
    """
    bounds = np.zeros(len(texts) // 2 + 1, np.int32)
    max_chars = min(
        len(chars),
        (len(bounds) - 1) * (_TITLE_CHARACTERS + max(ends[0] + ends[1], han_ends[0] + han_ends[1])),
    )
    terms = np.empty(_MAX_TERMS_PER_CHARACTER * max_chars, np.uint32)
    places = np.empty(len(terms), np.int32)
    seen = np.zeros(1 << TERM_BITS >> 6, np.uint64)
    output, count = (terms, places, seen), as_int64(0)
    for document in range(len(bounds) - 1):
        title, body, end = texts[2 * document], texts[2 * document + 1], texts[2 * document + 2]
        opening, ending = han_ends if _is_mostly_han(kinds[body:end][: han_ends[0]]) else ends
        cut = min(body + opening, end)
        count = _read_span(
            chars, kinds, as_int64(title), min(title + _TITLE_CHARACTERS, body), output, count
        )
        count = _read_span(chars, kinds, as_int64(body), cut, output, count)
        count = _read_span(chars, kinds, max(cut, end - ending), as_int64(end), output, count)
        bounds[document + 1] = count
        for at in range(np.uint64(bounds[document]), np.uint64(count)):
            seen[_bitset_word(terms[at])] = 0
    return terms[:count], np.ones(count, np.float32), places[:count], bounds


@noalloc_inline
def _is_mostly_han(kinds: U8) -> bool:
    han = 0
    for at in range(len(kinds)):
        han += kinds[at] >= HAN
    return 2 * han > len(kinds)


@noalloc
def _read_span(chars: U32, kinds: U8, at: int, end: int, output: _Output, count: int) -> int:
    """Append the terms of chars[at:end] to `output`, and return the new count.

    `output` must have room for _MAX_TERMS_PER_CHARACTER terms for each character.
    """
    last_han = last_word = last_token = rolling = np.uint64(0)
    while at < end:
        if kinds[np.uint64(at)] >= HAN:
            han = np.uint64(chars[np.uint64(at)]) * GOLDEN
            count = _add(output, count, _HAN_UNIGRAM, han, at)
            count = _add(output, count, _HAN_BIGRAM, (last_han >> np.uint64(7)) ^ han, at)
            last_han = han
        elif kinds[at] >= DIGIT:
            start, has_letters = at, False
            while at < end and (DIGIT <= kinds[at] < HAN or _is_homoglyph(chars, kinds, at, end)):
                has_letters |= kinds[at] > DIGIT
                at += 1
            word = GOLDEN
            for place in range(start, at):
                letter = chars[place] if has_letters else _ANY_DIGIT
                if letter < len(_LETTER_FOR):
                    letter = _LETTER_FOR[letter]
                word = extend_hash(word, letter)
                rolling = (rolling << _ROLLING_SHIFT) + np.uint64(letter) * GOLDEN
                count = _add(output, count, _LETTER_GRAM, rolling, place)
            count = _add(output, count, _WORD, word, start)
            count = _add(output, count, _WORD_BIGRAM, last_word * GOLDEN + word, start)
            if last_token != last_word:
                count = _add(output, count, _SYMBOL_BIGRAM, last_token * GOLDEN + word, start)
            last_word = last_token = word
            continue
        elif kinds[at] != SPACE:
            symbol = np.uint64(chars[at]) * GOLDEN
            count = _add(output, count, _SYMBOL, symbol, at)
            count = _add(output, count, _SYMBOL_BIGRAM, last_token * GOLDEN + symbol, at)
            last_token = symbol
        at += 1
    return count


@noalloc_inline
def _is_homoglyph(chars: U32, kinds: U8, at: int, end: int) -> bool:
    """Whether this symbol stands for a letter, as in vi@gra."""
    code = chars[at]
    looks_alike = code < len(_LETTER_FOR) and _LETTER_FOR[code] != code
    return bool(looks_alike and at + 1 < end and DIGIT < kinds[at + 1] < HAN)


@noalloc_inline
def _bitset_word(term: np.uint32) -> np.uint64:
    return np.uint64((term & ((1 << TERM_BITS) - 1)) >> 6)


@inline
def _add(output: _Output, count: int, family: int, hashed: np.uint64, place: int) -> int:
    """Append a term unless the document already has it, and return the new count.

    It always writes, and advances only for a new term, to avoid an unpredictable branch.
    """
    terms, places, seen = output
    mixed = (hashed ^ (hashed >> np.uint64(32)) ^ np.uint64(family)) * GOLDEN
    term = np.uint32(mixed >> np.uint64(32))
    terms[np.uint64(count)], places[np.uint64(count)] = term, place
    bits, bit = seen[_bitset_word(term)], np.uint64(1) << np.uint64(term & 63)
    seen[_bitset_word(term)] = bits | bit
    return count + (not bits & bit)
