"""A grammar's matches in a batch, as events."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.columns import ENTITY_TYPES, WORDS, Rows
from wenliu.core.text.folding import Folded
from wenliu.native.jit import I32, U8, Bools, Records
from wenliu.nlp.segmenter.phrases import phrase_table
from wenliu.nlp.segmenter.tags import POS_TAGS
from wenliu.v1.document_pb2 import Event
from wenliu_services.tagger.grammar.compiler import Grammar
from wenliu_services.tagger.grammar.earley import SPAN, Budget, Chart, in_parsing_order, parse
from wenliu_services.tagger.grammar.language import Constraint
from wenliu_services.tagger.grammar.sentences import Sentences, could_match, find_phrases
from wenliu_services.tagger.grammar.terminals import ANY_WORD, SHAPES

# A sentence over its budget is skipped, and so is the rest of a document over its own.
SENTENCE_BUDGET = Budget(steps=5_000_000, items=200_000)
DOCUMENT_STEPS = 50_000_000
MAX_EVENTS = 100  # of one grammar in one document
MAX_SENTENCES = 2000  # parsed in one document
MAX_TEXT_LENGTH = 2000  # of an event or a role, since one word may be a whole document
_SENTENCES_PER_CHUNK = 200

PosTagger = Callable[[Folded, Rows], U8]


class EventResults(NamedTuple):
    events: list[tuple[int, Event]]  # each with its document's index in the batch
    skipped: int  # sentences that took too much work


class EventFinder:
    def __init__(self, rules: str) -> None:
        self.grammar = grammar = Grammar(rules)
        tests = [test for terminal in grammar.terminals.values() for test in terminal.tests]
        literals = [value for test in tests if test.feature == "text" for value in test.values]
        named = [ANY_WORD, *ENTITY_TYPES, *(t.base for t in grammar.terminals.values()), *literals]
        self._bases = {base: number for number, base in enumerate(dict.fromkeys(named))}
        self._phrases = phrase_table({b[1:]: n for b, n in self._bases.items() if b[0] == '"'})
        self._needs_tags = any(test.feature == "pos" for test in tests)
        self._required_base = np.full(len(grammar.network.owners), -1, np.int32)
        self._untested = np.full(len(self._bases), -1, np.int32)  # each base's plain terminal
        for symbol, terminal in grammar.terminals.items():
            self._required_base[symbol] = self._bases[terminal.base]
            if not terminal.tests:
                self._untested[self._bases[terminal.base]] = symbol

    def find(self, batch: Batch, sentences: Sentences, pos_tagger: PosTagger) -> EventResults:
        grammar, bounds = self.grammar, sentences.bounds
        names = sentences.names + np.array([0, 0, 1], np.int32)
        found = np.concatenate([find_phrases(self._phrases, batch.folded.chars, sentences), names])
        found = found[np.argsort(found[:, 0], kind="stable")]
        present, present_bounds = found[:, 2].copy(), found[:, 0].searchsorted(bounds)
        chosen = np.flatnonzero(
            could_match(
                grammar.network, grammar.goals, self._required_base, present, present_bounds
            )
        )
        texts = batch[WORDS].bounds.searchsorted(bounds[chosen], "right") - 1
        within_limit = (
            np.arange(len(chosen)) - (texts // 2).searchsorted(texts // 2) < MAX_SENTENCES
        )
        chosen, texts = chosen[within_limit], texts[within_limit]

        events: list[tuple[int, Event]] = []
        steps: Counter[int] = Counter()
        counts: Counter[int] = Counter()
        skipped = int((~within_limit).sum())
        lattices = self._lattices(batch, sentences, chosen, found, pos_tagger)
        for text, (first, terminals) in zip(texts.tolist(), lattices, strict=True):
            index = text // 2
            if steps[index] > DOCUMENT_STEPS or counts[index] >= MAX_EVENTS:
                skipped += 1
                continue
            chart = parse(grammar.network, terminals, grammar.goals, SENTENCE_BUDGET, anywhere=True)
            steps[index] += chart.steps
            skipped += chart.steps > SENTENCE_BUDGET.steps
            for span in self._best_matches(chart, MAX_EVENTS - counts[index]):
                text_of = _text_getter(batch, sentences, text, first)
                events.append((index, self._event(chart, span, text_of)))
                counts[index] += 1
        return EventResults(events, skipped)

    def _lattices(
        self,
        batch: Batch,
        sentences: Sentences,
        chosen: Records,
        found: I32,
        pos_tagger: PosTagger,
    ) -> Iterator[tuple[int, Records]]:
        """Each chosen sentence's first word, and its terminals, counted from that word."""
        for at in range(0, len(chosen), _SENTENCES_PER_CHUNK):
            some = chosen[at : at + _SENTENCES_PER_CHUNK]
            firsts, ends = sentences.bounds[some], sentences.bounds[some + 1]
            words = np.concatenate(list(map(np.arange, firsts.tolist(), ends.tolist())))
            near = found[slice(*found[:, 0].searchsorted([firsts[0], ends[-1]]))]
            near = near[near[:, 1] <= ends[firsts.searchsorted(near[:, 0], "right") - 1]]
            rows = np.concatenate([np.column_stack([words, words + 1, words * 0]), near])
            features = {"shape": batch.folded.kinds[sentences.starts[words]]}
            if self._needs_tags:
                column = batch[WORDS]
                own = Rows(column.rows[words], words.searchsorted(column.bounds).astype(np.int32))
                features["pos"] = pos_tagger(batch.folded, own)
            terminals = in_parsing_order(self._terminals(rows, words, features))
            cuts = terminals["end"].searchsorted([0, *ends], "right")
            for side in ("start", "end"):
                terminals[side] -= np.repeat(firsts, np.diff(cuts))
            yield from zip(firsts.tolist(), np.split(terminals, cuts[1:-1]), strict=True)

    def _terminals(self, rows: Records, words: Records, features: dict[str, U8]) -> Records:
        """From rows of first word, end and base."""
        bases, indices = rows[:, 2], words.searchsorted(rows[:, 0])

        def passing(test: Constraint) -> Bools:
            if test.feature == "text":
                passed = np.zeros(len(words), np.bool_)
                passed[indices[_isin(bases, [self._bases[value] for value in test.values])]] = True
            elif test.feature == "pos":
                passed = _isin(features["pos"], [POS_TAGS.index(tag) for tag in test.values])
            else:
                passed = _isin(features["shape"], [k for name in test.values for k in SHAPES[name]])
            return (~passed if test.negated else passed).take(indices)

        kept = [np.flatnonzero(self._untested[bases] >= 0)]
        symbols = [self._untested[bases[kept[0]]]]
        for symbol, terminal in self.grammar.terminals.items():
            if terminal.tests:
                checks = [bases == self._required_base[symbol], *map(passing, terminal.tests)]
                kept.append(np.flatnonzero(np.logical_and.reduce(checks)))
                symbols.append(np.full(len(kept[-1]), symbol, np.int32))
        terminals = np.zeros(sum(map(len, kept)), SPAN)
        terminals["symbol"] = np.concatenate(symbols)
        terminals["start"], terminals["end"], _ = rows[np.concatenate(kept)].T
        return terminals

    def _best_matches(self, chart: Chart, limit: int) -> list[int]:
        """Among overlapping matches of one type, keep the best score, then the longest. In text
        order.
        """
        names, taken = self.grammar.names, dict.fromkeys(self.grammar.types, 0)
        indices = np.flatnonzero(_isin(chart.spans["symbol"], self.grammar.goals.tolist()))
        ranked = [
            (-round(score, 9), start - end, start, end, names[symbol], index)
            for index, (symbol, start, end, _, score) in zip(
                indices.tolist(), chart.spans[indices].tolist(), strict=True
            )
        ]
        best = []
        for _, _, start, end, name, index in sorted(ranked):
            covered = (1 << end) - (1 << start)  # a bit for each word
            if not taken[name] & covered:
                taken[name] |= covered
                best.append((start, index))
        return [index for _, index in sorted(best)[:limit]]

    def _event(self, chart: Chart, span: int, text_of: Callable[[int, int], str]) -> Event:
        """A role runs from the first word that is marked with it to the last."""
        roles: dict[str, tuple[int, int]] = {}
        pending = [span]
        while pending:
            for child, state in chart.children(pending.pop()):
                pending.append(child)
                for role in self.grammar.roles[state]:
                    _, start, end, *_ = chart.spans.item(child)
                    earlier = roles.get(role, (start, end))
                    roles[role] = min(start, earlier[0]), max(end, earlier[1])
        symbol, start, end, *_ = chart.spans.item(span)
        role_texts = {role: text_of(*words) for role, words in roles.items()}
        return Event(type=self.grammar.names[symbol], text=text_of(start, end), roles=role_texts)


def _isin(values: Records, wanted: list[int]) -> Bools:
    if len(wanted) == 1:
        return np.equal(values, wanted[0])
    table = np.zeros(max(wanted) + 2, np.bool_)
    table[wanted] = True
    return table.take(values, mode="clip")


def _text_getter(
    batch: Batch, sentences: Sentences, text: int, first: int
) -> Callable[[int, int], str]:
    sources, stored = batch.folded.sources, batch.texts[text]

    def text_of(start: int, end: int) -> str:
        begins = sources[sentences.starts[first + start]]
        stops = min(sources[sentences.ends[first + end - 1] - 1] + 1, begins + MAX_TEXT_LENGTH)
        return " ".join(stored[begins:stops].split())

    return text_of
