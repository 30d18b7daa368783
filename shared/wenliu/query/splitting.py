"""Which parts of unquoted text must match as runs."""

import re

from wenliu.index.tokens import BREAK, WORD, Tokens
from wenliu.kernels import U8
from wenliu.text.folding import Folded, as_text

# A number keeps these, and any word of one character, when they follow it.
_MEASURE = re.compile(
    "小时|分钟|秒钟|公里|[千厘毫纳]米|英[寸镑]|公[斤顷]|[千毫]克|毫[升安]|[万亿美欧日港]元|万亿|周[年岁]|"
    "世纪|年代|赫兹|人次"
)
_SEPARATOR = re.compile(r"[\s;!?、。]|(?<!\d),|,(?!\d)")

Span = tuple[int, int]


class Splitter:
    def __init__(self, folded: Folded, tokens: Tokens, word_sizes: U8) -> None:
        self._text = as_text(folded.chars)
        self._ids, self._sizes = tokens.ids.tolist(), word_sizes.tolist()
        self._starts, self._ends = tokens.starts.tolist(), tokens.ends.tolist()

    def split(self, span: Span) -> list[Span]:
        """Spans of tokens, which need not be adjacent in a document."""
        runs = []
        first, last = span
        word = first
        for at in range(first + 1, last):
            if self._ids[at] == BREAK:
                runs.append((first, at))
                first = word = at + 1
            elif at > first and self._splits(word, at):
                runs.append((first, at))
                first = word = at
            elif self._sizes[at]:
                word = at
        runs.append((first, last))
        return runs

    def _splits(self, word: int, at: int) -> bool:
        """Whether to split before token `at`. The word before it begins at token `word`."""
        text, size, start, gap = self._text, self._sizes[at], self._starts[at], self._ends[at - 1]
        if gap < start and (found := _SEPARATOR.search(text, gap, start + 1)):
            return found.start() < start
        if not size or (self._ids[at - 1] >= WORD and self._ids[at] >= WORD):
            return False
        end = self._ends[at + size - 1]
        if text[gap - 1].isdigit():
            return end - start > 1 and not _MEASURE.fullmatch(text, start, end)
        # The model cuts a name that it does not know into single characters: those stay together.
        return gap - self._starts[word] > 1 or end - start > 1
