"""Rule-based pre-tokenisation into units, which no model may split.

A unit is a Han character, a punctuation mark, or a run that stays whole: a Latin word, a number,
a date in digits, a URL, an emoji. White space is in no unit.
"""

from typing import NamedTuple

import numpy as np

from wenliu.core.text.kinds import DIGIT, EMOJI, HAN, LOWER, SPACE, SYMBOL, UNSPACED, UPPER
from wenliu.native.jit import I32, U8, U32, inline, kernel
from wenliu.native.memory import scratch, unchecked

SKIN_TONES = (0x1F3FB, 0x1F3FF)
FLAG_LETTERS = (0x1F1E6, 0x1F1FF)
FIRST_PICTOGRAPH = 0x1F000
# Folding has made full-width commas and brackets ASCII, and in Chinese text they follow a URL
# with no space.
IN_URL = np.array([32 < code < 127 and chr(code) not in "\"'<>(),;[]{}|" for code in range(128)])


class Spans(NamedTuple):
    """Units or words of one text, in folded characters."""

    starts: I32
    ends: I32


@inline
def is_alphanumeric(kind: int) -> bool:
    return DIGIT <= kind <= UPPER


@inline
def _may_extend(code: int) -> bool:
    """An apostrophe, or a mark that comes in runs."""
    dashes = (code == ord("—")) | (code == ord("-"))
    return bool(dashes | (code == ord("…")) | (code == ord(".")) | (code == ord("'")))


@kernel
def split_units(chars: U32, kinds: U8, sources: I32) -> Spans:
    """Split one folded text into units. `chars`, `kinds` and `sources` are parallel arrays.

    A first, vectorised pass marks the characters that are units by themselves, and a branch-free
    inner loop emits those. The rest go through the rules for their kind.
    """
    starts, ends = np.empty(len(chars), np.int32), np.empty(len(chars), np.int32)
    is_single = scratch(len(chars) + 1, np.bool_)
    is_single[-1] = False
    for at in range(len(chars)):
        kind = kinds[at]
        is_single[at] = ((kind == HAN) | (kind <= SYMBOL)) & ~_may_extend(chars[at])
    count = at = 0
    while True:
        while is_single[np.uint64(at)]:
            unchecked(starts)[count], unchecked(ends)[count] = at, at + 1
            count += unchecked(kinds)[at] != SPACE
            at += 1
        if at == len(chars):
            return Spans(starts[:count], ends[:count])
        kind, end = kinds[at], at + 1
        if is_alphanumeric(kind):
            end = _word_end(chars, kinds, at)
        elif kind == EMOJI:
            while end < len(chars) and kinds[end] == EMOJI:
                if not _continues_emoji(chars, sources, at, end):
                    break
                end += 1
        elif kind == UNSPACED:
            while end < len(chars) and kinds[end] == UNSPACED:
                end += 1
        elif chars[at] == ord("'"):
            if at > 0 and is_alphanumeric(kinds[at - 1]) and _is_possessive(chars, kinds, at):
                end += 1
        else:
            while end < len(chars) and chars[end] == chars[at]:
                end += 1
        starts[count], ends[count] = at, end
        count, at = count + 1, end


@inline
def _continues_emoji(chars: U32, sources: I32, start: int, at: int) -> bool:
    if FLAG_LETTERS[0] <= chars[at] <= FLAG_LETTERS[1]:
        return bool(at == start + 1 and FLAG_LETTERS[0] <= chars[start] <= FLAG_LETTERS[1])
    # Folding drops joiners and variation selectors. Older symbols take a selector on their own.
    dropped = sources[at] - sources[at - 1] - 1
    joined = dropped > (chars[at - 1] < FIRST_PICTOGRAPH)
    return bool(joined or SKIN_TONES[0] <= chars[at] <= SKIN_TONES[1])


@inline
def _is_possessive(chars: U32, kinds: U8, at: int) -> bool:
    ends = at + 2 >= len(chars) or not is_alphanumeric(kinds[at + 2])
    return bool(at + 1 < len(chars) and chars[at + 1] == ord("s") and ends)


@kernel
def _word_end(chars: U32, kinds: U8, start: int) -> int:
    """The end of the token at `start`, which must be a letter or digit.

    Scans alphanumeric runs, and decides at each mark whether it joins them, as in U.S., 1,000,
    12:30, don't, AT&T, C++, URLs and email addresses.
    """
    size, at = len(chars), start
    initials = domain = False
    while True:
        part = at
        while at < size and is_alphanumeric(kinds[at]):
            at += 1
        if at == size or kinds[at] == SPACE or kinds[at] == HAN:
            return at
        mark, before = chars[at], kinds[at - 1]
        after = kinds[at + 1] if at + 1 < size else SPACE
        following = chars[at + 1] if at + 1 < size else 0
        letter = at - part == 1 and before != DIGIT
        numeric = before == DIGIT and after == DIGIT
        run = 0  # of the letters and digits after the mark, counted as far as it matters
        while run < 4 and at + 1 + run < size and is_alphanumeric(kinds[at + 1 + run]):
            run += 1

        if mark == ord("."):
            if initials and letter and run != 1:
                return at + 1
            initials = letter and run == 1 and after != DIGIT
            domain = after == LOWER and not initials
            joins = numeric or initials or domain
        elif mark == ord(","):
            joins = numeric and at - part <= 3 and run == 3 and kinds[at + 3] == DIGIT
        elif mark == ord(":") or mark == ord("/"):
            scheme = mark == ord(":") and following == ord("/") and before != DIGIT
            if scheme or (domain and mark == ord("/")):
                return _url_end(chars, at)
            joins = numeric
        elif mark == ord("-"):
            joins = after == DIGIT or (letter and part == start and run > 0)
        elif mark == ord("'"):
            joins = before != DIGIT and run > 0 and not _is_possessive(chars, kinds, at)
        elif mark == ord("&"):
            joins = before == UPPER and after == UPPER
        elif mark == ord("+"):
            return at + 2 if before != DIGIT and following == ord("+") else at
        elif mark == ord("#"):
            return at + 1 if letter and part == start else at
        elif mark == ord("%") or mark == ord("‰"):
            return at + 1 if before == DIGIT else at
        else:
            joins = run > 0 and (mark == ord("@") or mark == ord("_"))
        if not joins:
            return at
        at += 1


@inline
def _url_end(chars: U32, start: int) -> int:
    end = start
    while end < len(chars) and chars[end] < 128 and IN_URL[chars[end]]:
        end += 1
    while end > start and chars[end - 1] in (ord("."), ord(":"), ord("!"), ord("?")):
        end -= 1
    return end
