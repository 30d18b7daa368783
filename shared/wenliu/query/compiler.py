"""From a query's text to its program."""

import re
from datetime import UTC, tzinfo
from functools import cache

import numpy as np

from wenliu.errors import InvalidInput
from wenliu.index.labels import FILTERS, label_keys
from wenliu.index.terms import word_sizes
from wenliu.index.tokens import tokenize
from wenliu.query import program as ops
from wenliu.query.program import STEP, Program, Step, link, step
from wenliu.query.splitting import Span, Splitter
from wenliu.query.syntax import (
    MAX_CLAUSES,
    Group,
    Label,
    Node,
    Not,
    Period,
    Text,
    check_length,
    parse,
)
from wenliu.segmenting.segmenter import Segmenter
from wenliu.text.folding import as_text, fold

_POSSESSIVE = re.compile(r"(?<=[A-Za-z])['’]s\b")
_NO_LABELS = np.zeros(0, np.int64)
_NOTHING = [step(ops.EVERYTHING), step(ops.NOT)]


@cache
def _segmenter() -> Segmenter:
    return Segmenter()


def compile_query(
    text: str, zone: tzinfo = UTC, match_any: bool = False, filter: str = ""
) -> "Query":
    """`filter` is in the query language, also for a question, and does not score."""
    if match_any:
        check_length(text)
    question = match_any and bool(text.strip())
    root = Text(text) if question else parse(text, zone)
    return Query(root, parse(filter, zone) if filter.strip() else None, question)


class Query:
    """Immutable once made."""

    def __init__(self, root: Node, filter: Node | None, question: bool) -> None:
        self.question = question
        self._root, self._filter = root, filter
        wanted: list[Text] = []
        others: list[Text] = []
        _gather(root, wanted, others)
        if filter:
            _gather(filter, others, others)
        self._wanted = wanted
        leaves = wanted + others
        self.folded = fold([t.text if t.quoted else _POSSESSIVE.sub("", t.text) for t in leaves])
        self.tokens = tokens = tokenize(self.folded)
        bounds = tokens.bounds.tolist()
        self._spans = {id(leaf): (bounds[n], bounds[n + 1]) for n, leaf in enumerate(leaves)}
        if len(tokens.ids) > 2:
            words = _segmenter().words(self.folded)
            self.sizes = word_sizes(tokens.starts, tokens.bounds, self.folded.bounds, *words)
        else:
            # Two tokens are never split but at a space, so the model has nothing to say.
            self.sizes = np.array((len(tokens.ids), 0), np.uint8)
        self.scored = bounds[len(wanted)]

        self._steps: list[Step] = []
        self._runs: list[int] = []
        self._labels: list[Label] = []
        if question and self.scored:
            self._steps.append(step(ops.SOME))
        elif not self._emit(root):
            self._steps += _NOTHING
        if filter and self._emit(filter):
            self._steps.append(step(ops.AND))
        if len(self._steps) > MAX_CLAUSES and self._clauses() > MAX_CLAUSES:
            raise InvalidInput(f"a query may have {MAX_CLAUSES:,} clauses, not {self._clauses():,}")
        labels = _NO_LABELS
        if self._labels:
            kinds = np.array([FILTERS[label.field] for label in self._labels])
            labels = label_keys(kinds, [label.value for label in self._labels])
        steps, runs = np.array(self._steps, STEP), np.array(self._runs, np.int64)
        self.program = Program(
            steps, *link(steps, runs, tokens.ids, self.sizes, self.scored, labels)
        )

    def runs_of(self, leaf: Text) -> list[Span]:
        """The spans of tokens that each must match in a row."""
        first, last = span = self._spans[id(leaf)]
        if first == last:
            return []
        if last - first == 1 or (leaf.quoted and leaf.slop is None):
            return [span]
        return Splitter(self.folded, self.tokens, self.sizes).split(span)

    def wanted_runs(self) -> list[tuple[Text, Span]]:
        """What a reader wants marked: all but the negated and the filter."""
        return [(leaf, run) for leaf in self._wanted for run in self.runs_of(leaf)]

    def _clauses(self) -> int:
        return sum(op <= ops.PERIOD for op, *_ in self._steps)

    def _emit(self, node: Node) -> bool:
        """False if it is all punctuation, and left out."""
        steps = self._steps
        match node:
            case Text():
                runs, first = self.runs_of(node), len(self._runs) // 2
                flags = ops.TITLE * node.in_title | ops.EXACT * node.quoted
                for run in runs:
                    self._runs += run
                if node.slop is not None and len(runs) > 1:
                    steps.append(step(ops.NEAR, first, first + len(runs), flags, node.slop))
                    return True
                for number in range(first, first + len(runs)):
                    steps.append(step(ops.RUN, number, number + 1, flags))
                    if number > first:
                        steps.append(step(ops.AND))
                return bool(runs)
            case Label():
                steps.append(step(ops.SOME, len(self._labels), len(self._labels) + 1))
                self._labels.append(node)
            case Period():
                steps.append(step(ops.PERIOD, node.start, node.end))
            case Not():
                if not self._emit(node.child):
                    return False
                steps.append(step(ops.NOT))
            case Group(children=[]):
                steps.append(step(ops.EVERYTHING))
            case Group():
                emitted = 0
                for child in node.children:
                    if self._emit(child) and (emitted := emitted + 1) > 1:
                        steps.append(step(ops.OR if node.either else ops.AND))
                return emitted > 0
        return True

    def spelled(self, run: Span) -> str:
        chars = self.folded.chars[self.tokens.starts[run[0]] : self.tokens.ends[run[1] - 1]]
        return as_text(chars)

    def understood(self) -> str:
        """The query as it was folded, split and grouped."""
        return " AND ".join(self._written(node) for node in (self._root, self._filter) if node)

    def _written(self, node: Node) -> str:
        match node:
            case Text():
                runs = [self.spelled(run) for run in self.runs_of(node)]
                if node.quoted:
                    text = f'"{" ".join(runs)}"' + ("" if node.slop is None else f"~{node.slop}")
                else:
                    joiner = " OR " if self.question and node is self._root else " AND "
                    text = f"({joiner.join(runs)})" if len(runs) > 1 else "".join(runs)
                return "title:" * node.in_title + text
            case Label():
                return f"{node.field}:{node.value}"
            case Period():
                return node.written
            case Not():
                return f"NOT {self._written(node.child)}"
        parts = filter(None, map(self._written, node.children))
        return f"({(' OR ' if node.either else ' AND ').join(parts)})"


def _gather(node: Node, wanted: list[Text], negated: list[Text]) -> None:
    match node:
        case Text():
            wanted.append(node)
        case Not():
            _gather(node.child, negated, wanted)
        case Group():
            for child in node.children:
                _gather(child, wanted, negated)
