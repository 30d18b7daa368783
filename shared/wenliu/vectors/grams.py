"""Terms that need no segmenter, and that spacing and look-alike characters do not change.

They are Han characters and their pairs, runs of five letters, words and their pairs, the lengths of
numbers, and signs. Pairs and runs reach across whatever stands between: 发★票, v.i.a.g.r.a.
"""

import numpy as np

from wenliu.kernels import F32, I32, U8, U32, inline, kernel
from wenliu.text.folding import Folded
from wenliu.text.hashing import GOLDEN, extend_hash
from wenliu.text.kinds import DIGIT, HAN, SPACE
from wenliu.vectors.sparse import Vectors, summed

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


def gram_vectors(folded: Folded, opening: int, ending: int = 0) -> Vectors:
    """Of the title, and so many characters at each end of the body. Every weight is 1."""
    title, body, end = folded.bounds[:-1:2], folded.bounds[1::2], folded.bounds[2::2]
    cut = np.minimum(body + opening, end)
    spans = [
        title,
        np.minimum(title + _TITLE_CHARACTERS, body),
        body,
        cut,
        np.maximum(cut, end - ending),
        end,
    ]
    uses = _list_uses(folded.chars, folded.kinds, np.stack(spans, 1).reshape(-1, 3, 2))
    vectors = summed(Vectors(*uses))
    vectors.weights[:] = 1
    return vectors


@kernel
def _list_uses(chars: U32, kinds: U8, spans: I32) -> tuple[U32, F32, I32, I32]:
    """`spans[document, part]` is a start and an end."""
    room = 0
    for parts in spans:
        for part in parts:
            room += _MOST_TERMS_A_CHARACTER * (part[1] - part[0])
    terms, places = np.empty(room, np.uint32), np.empty(room, np.int32)
    bounds = np.zeros(len(spans) + 1, np.int32)
    count = 0
    for document in range(len(spans)):
        for part in spans[document]:
            count = _read_span(chars, kinds, part[0], part[1], terms, places, count)
        bounds[document + 1] = count
    return terms, np.zeros(count, np.float32), places, bounds


@kernel
def _read_span(
    chars: U32, kinds: U8, at: int, end: int, terms: U32, places: I32, count: int
) -> int:
    last_han = last_word = last_token = run = np.uint64(0)
    while at < end:
        if kinds[at] >= HAN:
            han = np.uint64(chars[at]) * GOLDEN
            count = _add(terms, places, count, _SINGLE, han, at)
            count = _add(terms, places, count, _PAIR, (last_han >> np.uint64(7)) ^ han, at)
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
                count = _add(terms, places, count, _RUN, run, place)
            count = _add(terms, places, count, _WORD, word, start)
            count = _add(terms, places, count, _WORD_PAIR, last_word * GOLDEN + word, start)
            if last_token != last_word:
                count = _add(terms, places, count, _SIGN_PAIR, last_token * GOLDEN + word, start)
            last_word = last_token = word
            continue
        elif kinds[at] != SPACE:
            sign = np.uint64(chars[at]) * GOLDEN
            count = _add(terms, places, count, _SIGN, sign, at)
            count = _add(terms, places, count, _SIGN_PAIR, last_token * GOLDEN + sign, at)
            last_token = sign
        at += 1
    return count


@inline
def _is_disguised(chars: U32, kinds: U8, at: int, end: int) -> bool:
    """Whether this sign stands for a letter, as in vi@gra."""
    code = chars[at]
    looks_alike = code < len(_LETTER_FOR) and _LETTER_FOR[code] != code
    return bool(looks_alike and at + 1 < end and DIGIT < kinds[at + 1] < HAN)


@inline
def _add(terms: U32, places: I32, count: int, family: int, hashed: np.uint64, place: int) -> int:
    mixed = (hashed ^ (hashed >> np.uint64(32)) ^ np.uint64(family)) * GOLDEN
    terms[count], places[count] = mixed >> np.uint64(32), place
    return count + 1
