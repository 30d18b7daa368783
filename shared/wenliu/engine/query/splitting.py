"""Which parts of unquoted text must match as runs."""

import numpy as np

from wenliu.core.text.folding import Folded
from wenliu.core.text.kinds import DIGIT, SPACE
from wenliu.engine.index.terms import LONGEST_WORD
from wenliu.engine.index.tokens import BREAK, WORD, Tokens
from wenliu.native.jit import U8, loop

# A number keeps these, and any word of one character, when they follow it.
_MEASURES = np.array(
    [
        *map(
            ord,
            "小时分钟秒钟公里千米厘米毫米纳米英寸英镑公斤公顷千克毫克毫升毫安"
            "万元亿元美元欧元日元港元万亿周年周岁世纪年代赫兹人次",
        )
    ]
).reshape(-1, 2)
_SEPARATORS = np.array([*map(ord, ",;!?、。")])
_COMMA = ord(",")


@loop
def piece_end(folded: Folded, tokens: Tokens, first: int, last: int) -> int:
    """Past the tokens from `first` that were typed with no space or separator among them."""
    for at in range(first + 1, last):
        if tokens.ids[at] == BREAK:
            return at
        for gap in range(tokens.ends[at - 1], tokens.starts[at]):
            separates = folded.kinds[gap] == SPACE
            for separator in _SEPARATORS:
                separates |= folded.chars[gap] == separator
            digits = folded.kinds[gap - 1] == DIGIT and folded.kinds[gap + 1] == DIGIT
            if separates and not (digits and folded.chars[gap] == _COMMA):
                return at
    return last


@loop
def mark_plain_words(
    folded: Folded, tokens: Tokens, first: int, last: int, phrase: bool, sizes: U8
) -> bool:
    """Mark as one word each piece that the model has no say in. False if there are others."""
    all_plain = True
    while first < last:
        end = piece_end(folded, tokens, first, last)
        latin = True
        for at in range(first, end):
            latin &= tokens.ids[at] >= WORD
        if phrase or latin or end - first <= 2:
            for at in range(first, end):
                sizes[at] = end - first if at == first and end - first <= LONGEST_WORD else 0
        else:
            all_plain = False
        first = end + (end < last and tokens.ids[end] == BREAK)
    return all_plain


@loop
def run_end(folded: Folded, tokens: Tokens, sizes: U8, first: int, last: int) -> int:
    """Past the run that begins at `first`, in a piece that ends at `last`."""
    word = first
    for at in range(first + 1, last):
        if not sizes[at]:
            continue
        start, end = tokens.starts[at], tokens.ends[min(at + sizes[at], last) - 1]
        before = tokens.ends[at - 1]
        if tokens.ids[at - 1] >= WORD and tokens.ids[at] >= WORD:
            apart = False
        elif folded.kinds[before - 1] == DIGIT:
            apart = end - start > 1
            for measure in _MEASURES[: len(_MEASURES) * (end - start == 2)]:
                apart &= folded.chars[start] != measure[0] or folded.chars[start + 1] != measure[1]
        else:
            # The model cuts a name that it does not know into characters: those stay together.
            apart = before - tokens.starts[word] > 1 or end - start > 1
        if apart:
            return at
        word = at
    return last
