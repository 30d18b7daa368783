"""Splits unquoted query text into phrases: the token sequences that must match contiguously.

`sizes` has an item for each token: the length in tokens of the word that starts there, or 0.
"""

import numpy as np

from wenliu.core.text.folding import Folded
from wenliu.core.text.kinds import DIGIT, SPACE
from wenliu.engine.index.terms import LONGEST_WORD
from wenliu.engine.index.tokens import BREAK, WORD, Tokens
from wenliu.native.jit import U8, noalloc

# A number forms one phrase with a following unit from this list, or word of one character.
_UNITS = np.array(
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


@noalloc
def chunk_end(folded: Folded, tokens: Tokens, first: int, last: int) -> int:
    """The end of the chunk at `first`: the tokens typed with no space or separator among them."""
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


@noalloc
def mark_plain_words(
    folded: Folded, tokens: Tokens, first: int, last: int, quoted: bool, sizes: U8
) -> bool:
    """Mark as one word each chunk that is quoted, all Latin, or at most two tokens long.

    Returns False if there are other chunks, which need the segmenter.
    """
    all_plain = True
    while first < last:
        end = chunk_end(folded, tokens, first, last)
        latin = True
        for at in range(first, end):
            latin &= tokens.ids[at] >= WORD
        if quoted or latin or end - first <= 2:
            for at in range(first, end):
                sizes[at] = end - first if at == first and end - first <= LONGEST_WORD else 0
        else:
            all_plain = False
        first = end + (end < last and tokens.ids[end] == BREAK)
    return all_plain


@noalloc
def phrase_end(folded: Folded, tokens: Tokens, sizes: U8, first: int, last: int) -> int:
    """The end of the phrase that starts at `first`, in a chunk that ends at `last`.

    It ends at the next word, except between Latin tokens, between a number and its unit, and
    between single characters.
    """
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
            if end - start == 2:
                for unit in _UNITS:
                    apart &= folded.chars[start] != unit[0] or folded.chars[start + 1] != unit[1]
        else:
            # The segmenter cuts an unknown name into single characters, so those stay together.
            apart = before - tokens.starts[word] > 1 or end - start > 1
        if apart:
            return at
        word = at
    return last
