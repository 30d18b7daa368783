"""The part of a text that shows most of a query's phrases."""

import numpy as np

from wenliu.native.jit import I64, U32, as_int64, kernel, noalloc, noalloc_inline

# A Han character is about twice as wide as a letter, and says more.
HAN_CHARACTERS, OTHER_CHARACTERS = 100, 220
_SAMPLE_CHARACTERS, _LONGEST_WORD = 200, 15
_SENTENCE_ENDS = tuple(map(ord, "。！？\n"))
_SPACE = ord(" ")
# The ideographic space is the last white space of Unicode.
_IS_WHITE = np.array([chr(code).isspace() for code in range(0x3001)])


@kernel
def find_snippet(text: U32, marks: I64) -> tuple[int, int]:
    """Its start and end. `marks` are the text's rows of `find_marks`."""
    width, start = _width(text[:_SAMPLE_CHARACTERS]), as_int64(0)
    if len(marks) and len(text) > width:
        anchor = _densest(marks, width - width // 4)
        start = _opening(text, max(min(anchor - width // 4, len(text) - width), 0), anchor)
    end = min(start + width, len(text))
    if end < len(text):
        for at in range(end, end - _LONGEST_WORD - 1, -1):
            if text[at] == _SPACE:
                end = at
                break
    while start < end and _is_white(text[start]):
        start += 1
    while start < end and _is_white(text[end - 1]):
        end -= 1
    return start, end


@noalloc_inline
def _is_white(code: int) -> bool:
    return code < len(_IS_WHITE) and bool(_IS_WHITE[code])


@noalloc
def _width(sample: U32) -> int:
    """By how many bytes the characters take in UTF-8."""
    extra = 0
    for at in range(len(sample)):
        extra += (sample[at] >= 0x80) + (sample[at] >= 0x800) + (sample[at] >= 0x10000)
    return HAN_CHARACTERS if 2 * extra > len(sample) else OTHER_CHARACTERS


@noalloc
def _opening(text: U32, earliest: int, anchor: int) -> int:
    """The start of the anchor's sentence if that is not too early, or else of a word."""
    word = earliest
    for at in range(anchor - 1, earliest - 1, -1):
        if text[at] in _SENTENCE_ENDS:
            return at + 1
        if text[at] == _SPACE and earliest:
            word = at + 1
    return word


@kernel
def _densest(marks: I64, width: int) -> int:
    """The start of the first mark from which `width` characters have the most distinct phrases."""
    most, anchor, phrases = 0, -1, 0
    for mark in range(len(marks)):
        phrases = max(phrases, marks[mark, 2] + 1)
    last_seen = np.zeros(phrases, np.int64)
    for first in range(len(marks)):
        distinct, last = 0, first
        while last < len(marks) and (last == first or marks[last, 1] <= marks[first, 0] + width):
            distinct += last_seen[marks[last, 2]] <= first
            last_seen[marks[last, 2]] = first + 1
            last += 1
        if distinct > most:
            most, anchor = distinct, marks[first, 0]
    return anchor
