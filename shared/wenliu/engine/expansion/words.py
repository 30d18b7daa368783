"""An unquoted text of a query as tokens, and the spans of them that can be expanded."""

from bisect import bisect_left, bisect_right
from itertools import pairwise
from operator import itemgetter

from wenliu.engine.expansion.synonyms import Stems, Synonyms
from wenliu.engine.index.tokens import FORM_BITS, WORD
from wenliu.engine.query.compiler import Query, Span


class Words:
    def __init__(self, text: str) -> None:
        query = Query(text, match_any=True)
        ids, self._sizes, self._starts, self._ends, phrases = query.analysis
        self._folded = query.folded
        self._ids: list[int] = ids.tolist()
        self._phrases = [(first, last) for _, first, last, _ in phrases]
        self.count = len(self._ids)

    def text(self, span: Span) -> str:
        return self._folded[self._starts[span[0]] : self._ends[span[1] - 1]]

    def stems(self, span: Span) -> Stems:
        return tuple(token >> FORM_BITS for token in self._ids[span[0] : span[1]])

    def is_latin(self, token: int) -> bool:
        """Whether it is a run of letters or of digits."""
        return self._ids[token] >= WORD

    def parts(self, span: Span) -> list[Span]:
        """What was typed apart in it, or else its phrases."""
        begin = bisect_right(self._phrases, span[0], key=itemgetter(1))
        own = self._phrases[begin : bisect_left(self._phrases, span[1], key=itemgetter(0))]
        phrases = [(max(first, span[0]), min(last, span[1])) for first, last in own]
        chunks = phrases[:1]
        for (_, before), (first, last) in pairwise(phrases):
            if self._ends[before - 1] == self._starts[first]:
                first = chunks.pop()[0]
            chunks.append((first, last))
        return chunks if len(chunks) > 1 else phrases

    def split(self, synonyms: Synonyms) -> list[tuple[Span, bool]]:
        """Cut it at the longest entries, from the left. Each span comes with whether it is one."""
        spans: list[tuple[Span, bool]] = []
        edges = {edge for phrase in self._phrases for edge in phrase}
        stems = self.stems((0, self.count))
        # An entry is whole words, so 华为 is not in 中华为何. One character must be a whole phrase.
        cuts = edges | {at for at in range(self.count) if self._sizes[at] or self.is_latin(at)}
        cuts |= {at + 1 for at in range(self.count) if self.is_latin(at)}
        done = 0
        for first in sorted(cuts) if synonyms.longest else ():
            for last in range(min(first + synonyms.longest, self.count), first, -1):
                if first >= done and last in cuts and stems[first:last] in synonyms.meanings:
                    lone = last - first == 1 and not self.is_latin(first)
                    if not lone or (first in edges and last in edges):
                        spans += ((done, first), False), ((first, last), True)
                        done = last
        spans.append(((done, self.count), False))
        return [(span, is_entry) for span, is_entry in spans if span[0] < span[1]]
