"""The tokenizer, and the forward index's encoding. They use no model, and are a stored format.

A token is a Han character, a symbol, a run of letters or a run of digits. White space, hyphens and
name dots only separate tokens. Other punctuation is a BREAK, unless it stands between two words.
"""

import threading
from typing import NamedTuple

import numpy as np
import Stemmer

from wenliu.core.text.folding import Folded, as_text, code_points
from wenliu.core.text.hashing import span_hash
from wenliu.core.text.kinds import DIGIT, HAN, LOWER, PUNCTUATION, SPACE, UPPER
from wenliu.native.jit import I32, I64, U8, U16, U32, as_int64, kernel, noalloc

# A token's id is `stem << FORM_BITS | form`. A character's stem is its code point, and its form is
# 0. A word's stem is a hash with WORD set, and its form distinguishes the words of one stem.
FORM_BITS = 16
FORM_MASK = (1 << FORM_BITS) - 1
WORD = 1 << 62
BREAK = 1 << FORM_BITS

# The forward index holds each text's tokens as 16-bit codes, much as UTF-16 does. A character below
# HEAD is one code. Any other token is a HEAD code and two TAIL codes, which hold the low 36 bits of
# its id. END_OF_TEXT follows each text.
HEAD = 0xE000
TAIL = 0xF000
END_OF_TEXT = 0

_HYPHEN, _NAME_DOT, _PERCENT, _POINT, _PLUS, _SHARP, _SPACE = map(ord, "-·%.+# ")

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


class Tokens(NamedTuple):
    """Text `t` owns tokens `bounds[t]` to `bounds[t + 1]`. None begins or ends with a BREAK."""

    ids: I64
    starts: I32  # in the folded characters of all texts
    ends: I32
    bounds: I32


def tokenize(folded: Folded) -> Tokens:
    ids, starts, ends, bounds, letters = cut_tokens(folded.chars, folded.kinds, folded.bounds)
    if len(letters):
        set_stems(ids, stem_hashes(letters))
    return Tokens(ids, starts, ends, bounds)


def stem_hashes(letters: U32) -> I64:
    """The hash of each word's stem. `letters` is from `cut_tokens`: a space ends each word."""
    with _stemmer_lock:
        stems = _stemmer.stemWords(as_text(letters).split(" ")[:-1])
    return _hash_words(code_points(" ".join([*stems, ""])))


@noalloc
def _hash(chars: U32, start: int, end: int) -> int:
    return as_int64(span_hash(chars, start, end) >> np.uint64(2))


@kernel
def _hash_words(letters: U32) -> I64:
    hashes = np.empty(len(letters), np.int64)
    count = start = as_int64(0)
    for at in range(len(letters)):
        if letters[at] == _SPACE:
            hashes[count] = _hash(letters, start, at)
            count, start = count + 1, at + 1
    return hashes[:count]


@noalloc
def _word_end(chars: U32, kinds: U8, start: int, last: int) -> int:
    """The end of the letters or digits at `start`, including the signs of C++ and C#."""
    end = start + 1
    if kinds[start] == DIGIT:
        while end < last and kinds[end] == DIGIT:
            end += 1
        return end
    while end < last and LOWER <= kinds[end] <= UPPER:
        end += 1
    if end + 1 < last and chars[end] == _PLUS and chars[end + 1] == _PLUS:
        return end + 2
    # A # after a longer word, or after another #, closes a hashtag.
    if end == start + 1 and end < last and chars[end] == _SHARP:
        return end if start and chars[start - 1] == _SHARP else end + 1
    return end


@kernel
def cut_tokens(chars: U32, kinds: U8, text_bounds: I32) -> tuple[I64, I32, I32, I32, U32]:
    """Tokenize folded texts in one pass. Text `t` is `text_bounds[t]` to `text_bounds[t + 1]`.

    Returns the fields of `Tokens`, then the words to stem, each followed by a space. Until
    `set_stems`, such a word's id is `~(its index in that list << FORM_BITS | form)`.
    """
    ids = np.empty(len(chars), np.int64)
    starts = np.empty(len(chars), np.int32)
    ends = np.empty(len(chars), np.int32)
    bounds = np.zeros(len(text_bounds), np.int32)
    # A direct-mapped cache of (hash, index) of listed words. An evicted word is listed again.
    slot_count = min(len(chars) // 8 + 1, 1 << 15)
    slots = np.zeros((slot_count, 2), np.int64)
    words = np.empty(2 * len(chars), np.uint32)
    count = listed = written = 0
    for text in range(len(text_bounds) - 1):
        at, last = as_int64(text_bounds[text]), as_int64(text_bounds[text + 1])
        broken = after_word = False
        while at < last:
            kind, code, end = kinds[at], as_int64(chars[at]), at + 1
            token = code << FORM_BITS
            is_word = DIGIT <= kind <= UPPER
            if kind <= PUNCTUATION:
                decimal = code == _POINT and after_word and kinds[at - 1] == DIGIT
                if not (code == _PERCENT or (decimal and end < last and kinds[end] == DIGIT)):
                    broken |= kind != SPACE and code != _HYPHEN and code != _NAME_DOT
                    at = end
                    continue
            elif is_word:
                end = _word_end(chars, kinds, at, last)
                exact = _hash(chars, at, end)
                token = WORD | (exact & ~FORM_MASK)
                if kind != DIGIT:
                    slot = (exact >> 30) * slot_count >> 32
                    if slots[slot, 0] != exact:
                        slots[slot, 0], slots[slot, 1] = exact, listed
                        listed += 1
                        for letter in range(at, end):
                            words[written] = chars[letter]
                            written += 1
                        words[written] = _SPACE
                        written += 1
                    token = ~(slots[slot, 1] << FORM_BITS | (exact & FORM_MASK))
            if broken and count > bounds[text] and not (is_word and after_word):
                ids[count], starts[count], ends[count] = BREAK, ends[count - 1], at
                count += 1
            ids[count], starts[count], ends[count] = token, at, end
            count += 1
            at, broken, after_word = end, False, is_word
            # Fast path for consecutive Han characters.
            while not is_word and at < last and kinds[np.uint64(at)] >= HAN:
                place = np.uint64(count)
                ids[place] = as_int64(chars[np.uint64(at)]) << FORM_BITS
                starts[place], ends[place] = at, at + 1
                at, count = at + 1, count + 1
        bounds[text + 1] = count
    return ids[:count], starts[:count], ends[:count], bounds, words[:written]


@noalloc
def set_stems(ids: I64, stems: I64) -> None:
    """Replace the negative ids that `cut_tokens` left with final ones."""
    for at in range(len(ids)):
        if ids[at] < 0:
            listed = ~ids[at]
            ids[at] = WORD | (stems[listed >> FORM_BITS] & ~FORM_MASK) | (listed & FORM_MASK)


@kernel
def encode_forward(ids: I64, bounds: I32) -> tuple[U16, I64]:
    """The forward index of the tokens: their codes, and the bounds of each text's codes."""
    size = len(ids) + len(bounds) - 1
    for at in range(len(ids)):
        size += 2 * (ids[at] >> FORM_BITS >= HEAD)
    codes = np.empty(size, np.uint16)
    code_bounds = np.zeros(len(bounds), np.int64)
    for text in range(len(bounds) - 1):
        own = ids[bounds[text] : bounds[text + 1]]
        code_bounds[text + 1] = encode_tokens(own, codes, code_bounds[text])
    return codes, code_bounds


@noalloc
def encode_tokens(ids: I64, codes: U16, count: int) -> int:
    """Write one text's codes and END_OF_TEXT at `codes[count:]`, and return the new count.

    `codes` must have room for three codes a token, and one more.
    """
    for token in ids:
        if token >> FORM_BITS < HEAD:
            codes[count] = token >> FORM_BITS
            count += 1
        else:
            codes[count] = HEAD | (token >> 24 & 0xFFF)
            codes[count + 1] = TAIL | (token >> 12 & 0xFFF)
            codes[count + 2] = TAIL | (token & 0xFFF)
            count += 3
    codes[count] = END_OF_TEXT
    return count + 1
