"""Rewrites a query's tree: each word becomes a choice between itself and its alternatives."""

import re
import weakref
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from itertools import count, groupby
from typing import NamedTuple

from wenliu.engine.expansion.lexicon import Lexicon
from wenliu.engine.expansion.synonyms import Stems, Synonyms, stems_of
from wenliu.engine.expansion.words import Words
from wenliu.engine.query.codegen import ALTERNATIVE, COMPLETED, CORRECTED, WHOLE
from wenliu.engine.query.compiler import Query, Span
from wenliu.engine.query.postfix import UNSCORED
from wenliu.engine.query.relative_times import may_hold_relative, resolve_time
from wenliu.engine.query.syntax import Group, Label, Node, Not, Terms, Text, TimeRange
from wenliu.errors import InvalidInput

# Past the first, a query is refused. Past the second, a question goes on without more.
MAX_SYNONYMS, QUESTION_SYNONYMS = 5000, 500
MAX_STARS = 256
# Of a prefix's words in the hits, so many are highlighted.
MAX_HIGHLIGHTED = 300
_STARRED = re.compile(r"(?<!\S)(\S*[^\s*＊])[*＊]+(?!\S)")

# For each of some typed texts, the words that stand in for it.
Choices = tuple[tuple[str, tuple[str, ...]], ...]


@dataclass
class Findings:
    """What a query turned out to hold. Its texts are folded."""

    # The entries that applied, with their meanings.
    synonyms: dict[str, list[str]] = field(default_factory=dict)
    # Each with whether it was written with a *.
    prefixes: dict[str, bool] = field(default_factory=dict)
    # What may be misspelt, each with whether it may also be unfinished.
    typed: dict[str, bool] = field(default_factory=dict)
    is_relative: bool = False


@dataclass(unsafe_hash=True)
class Rewriter:
    """A `Rewrite`. Equal ones give the same tree, so compiled queries can be cached by them."""

    zone: tzinfo
    synonyms: Synonyms
    now: int = 0
    prefix: bool = False
    fuzzy: bool = False
    # A prefix matches all its words in the lexicon, and only these score, on every shard alike.
    completions: Choices = ()
    corrections: Choices = ()
    # Weak, so that a cached query does not keep old segments' words.
    lexicon: weakref.ref[Lexicon] | None = None
    # Make every word of a prefix a text of the query, to be highlighted.
    highlights: bool = False
    findings: Findings = field(default_factory=Findings, init=False, compare=False)

    def __call__(self, root: Node, filter: Node | None, question: bool) -> tuple[Node, Node | None]:
        walk = _Walk(self)
        root = walk.node(root, _Place(question, self.fuzzy, self.prefix))
        filter = walk.node(filter, _Place()) if filter else None
        self.findings = walk.findings
        return root, filter


def may_expand(*texts: str) -> bool:
    """Whether these need a Rewriter even with no synonyms and no options."""
    return any("*" in text or "＊" in text or may_hold_relative(text) for text in texts)


def findings_of(query: Query) -> Findings:
    return query.rewrite.findings if isinstance(query.rewrite, Rewriter) else Findings()


class _Place(NamedTuple):
    """What holds for a node by where it stands."""

    question: bool = False
    fuzzy: bool = False
    unfinished: bool = False
    in_title: bool = False

    def before(self, is_last: bool) -> "_Place":
        return self._replace(unfinished=self.unfinished and is_last)


class _Walk:
    def __init__(self, rewriter: Rewriter) -> None:
        self._given, self.findings = rewriter, Findings()
        self._completions, self._corrections = map(
            dict, (rewriter.completions, rewriter.corrections)
        )
        self._choices = count(1)
        self._synonyms = self._stars = self._star_words = 0

    def node(self, node: Node, place: _Place) -> Node:
        match node:
            case Text(quoted=False):
                return self._text(node.text, place._replace(in_title=node.in_title))
            case TimeRange() if node.relative:
                self.findings.is_relative = True
                time = resolve_time(node.relative, self._given.now, self._given.zone)
                start, end = (time, node.end) if node.start == 0 else (node.start, time)
                return TimeRange(start, end, node.written)
            case Label(field="entity") if names := self._with_synonyms([node.value])[1:]:
                return Group([node, *(Label("entity", name) for name in names)], True)
            case Not():
                return Not(self.node(node.child, _Place()))
            case Group():
                children, group = (
                    node.children if node.either else _joined(node.children),
                    copy(node),
                )
                group.children = [self.node(c, place.before(c is children[-1])) for c in children]
                return group
        return node

    def _text(self, text: str, place: _Place) -> Node:
        # Every second piece had a * after it.
        pieces = [text] if place.question else _STARRED.split(text)
        nodes: list[Node] = []
        for number, piece in enumerate(pieces):
            if not piece.strip() or not (words := Words(piece)).count:
                continue
            if number % 2 and words.is_latin(words.count - 1):
                nodes.append(self._prefix(words, (0, words.count), place, strict=True))
                continue
            for span, is_entry in words.split(self._given.synonyms):
                own = place.before(number == len(pieces) - 1 and span[1] == words.count)
                is_entry &= not (place.question and self._synonyms > QUESTION_SYNONYMS)
                if words.parts(span):
                    nodes.append((self._entry if is_entry else self._span)(words, span, own))
        return _group(nodes, place.question) if nodes else Text(text)

    def _entry(self, words: Words, span: Span, place: _Place) -> Node:
        typed = words.stems(span)
        meanings = self._meanings(words.text(span), typed)
        choice = next(self._choices)
        others = _texts(
            (text for stems, text in meanings.items() if stems != typed), place, 0, choice
        )
        if typed not in meanings:
            return _group(others, True)
        own = self._span(words, span, place._replace(fuzzy=False))
        return _group(
            [*others, replace(own, choice=choice) if isinstance(own, Text) else own], True
        )

    def _span(self, words: Words, span: Span, place: _Place) -> Node:
        """The tokens as they were typed, with any completions and corrections."""
        text = words.text(span)
        node: Node = Text(text, place.in_title)
        if not place.fuzzy and not (place.unfinished and words.is_latin(span[1] - 1)):
            return node
        if len(parts := words.parts(span)) > 1:
            nodes = [self._span(words, part, place.before(part is parts[-1])) for part in parts]
            node = Group(nodes, place.question)
        else:
            node = Text(text, place.in_title, flags=0 if place.question else WHOLE)
            if place.unfinished and words.is_latin(span[1] - 1):
                node = Group([self._prefix(words, span, place, strict=False), node], True)
        if not place.fuzzy:
            return node
        self.findings.typed[text] = self.findings.typed.get(text, True) and place.unfinished
        corrections = self._with_synonyms(self._corrections.get(text, ()))
        return _group([*_texts(corrections, place, CORRECTED, next(self._choices)), node], True)

    def _prefix(self, words: Words, span: Span, place: _Place, strict: bool) -> Node:
        """The span with any word that begins with its last token."""
        first, last = span
        prefix, flags = words.text((last - 1, last)), 0 if strict else COMPLETED
        self.findings.prefixes[prefix] = strict
        scored = list(self._completions.get(prefix, ()))
        nodes: list[Node] = []
        lexicon = (self._given.lexicon and self._given.lexicon()) or Lexicon([])
        self._stars += strict
        if self._stars > MAX_STARS:
            raise InvalidInput(f"a query may have {MAX_STARS} words with a *")
        keys, _, forms = lexicon.completions(prefix, strict)
        self._star_words += len(keys) + len(forms)
        if self._star_words > lexicon.max_words:
            raise InvalidInput(
                f"{prefix}* takes the query past {lexicon.max_words:,} words; lengthen it"
            )
        if self._given.highlights:
            scored += lexicon.spellings(prefix, MAX_HIGHLIGHTED)
        choice = next(self._choices)
        if strict:
            for word in dict.fromkeys(filter(None, [*scored, *forms])):
                own = ALTERNATIVE if word in scored else ALTERNATIVE | UNSCORED
                nodes.append(Text(word, place.in_title, True, flags=own, choice=choice))
        else:
            nodes += _texts(self._with_synonyms(scored), place, flags, choice)
        choices = Group([*nodes, Terms(keys, place.in_title, flags, f"{prefix}*")], True)
        if first == last - 1:
            return choices
        head = Text(words.text((first, last - 1)), place.in_title)
        return Group([head, choices])

    def _with_synonyms(self, texts: Iterable[str]) -> list[str]:
        found = dict.fromkeys(texts)
        if found and self._given.synonyms.longest:
            for text, stems in zip(list(found), stems_of(list(found)), strict=True):
                if stems in self._given.synonyms.meanings:
                    found |= dict.fromkeys(self._meanings(text, stems).values())
        return list(found)

    def _meanings(self, text: str, stems: Stems) -> dict[Stems, str]:
        meanings = self._given.synonyms.meanings[stems]
        self.findings.synonyms[text] = list(meanings.values())
        self._synonyms += len(meanings)
        if self._synonyms > MAX_SYNONYMS:
            raise InvalidInput(f"a query's words may have {MAX_SYNONYMS:,} synonyms in all")
        return meanings


def _joined(nodes: list[Node]) -> list[Node]:
    """Join neighbouring unquoted texts, so that an entry of several words is seen whole."""
    joined: list[Node] = []
    for in_title, run in groupby(
        nodes, lambda node: node.in_title if isinstance(node, Text) and not node.quoted else None
    ):
        if in_title is None:
            joined += run
        else:
            joined.append(Text(" ".join(n.text for n in run if isinstance(n, Text)), in_title))
    return joined


def _texts(texts: Iterable[str], place: _Place, flags: int, choice: int) -> list[Node]:
    flags |= WHOLE | ALTERNATIVE
    return [Text(text, place.in_title, flags=flags, choice=choice) for text in texts if text]


def _group(nodes: list[Node], either: bool) -> Node:
    return nodes[0] if len(nodes) == 1 else Group(nodes, either)
