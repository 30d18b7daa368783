"""Compiling rules to a network. Each combination of feature values becomes its own symbol."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from math import log, prod
from typing import NamedTuple

import numpy as np

from wenliu.errors import InvalidInput
from wenliu_services.tagger.grammar.language import (
    Constraint,
    Part,
    Reference,
    Rule,
    grammar_error,
    read_rules,
)
from wenliu_services.tagger.grammar.network import NetworkBuilder
from wenliu_services.tagger.grammar.terminals import Terminal, terminal_of

MAX_ARCS = 20_000
MAX_TESTED_TERMINALS = 64

Features = frozenset[tuple[str, str]]
Bindings = dict[str, str]


class Variant(NamedTuple):
    name: str
    features: Features


class Fragment(NamedTuple):
    """A subexpression in Glushkov's construction, where each occurrence of a symbol is a state."""

    nullable: bool
    firsts: list[tuple[int, int]]  # symbol and state
    lasts: list[int]


class Grammar:
    """Its start symbols, `goals`, are those no other rule uses, or the first."""

    def __init__(self, text: str) -> None:
        rules = read_rules(text)
        self._builder: NetworkBuilder[Variant | Terminal] = NetworkBuilder()
        self._size = 0
        self.roles: dict[int, tuple[str, ...]] = {}  # by state
        self._variants: dict[str, dict[Features, int]] = defaultdict(dict)
        self._values: dict[str, set[str]] = defaultdict(set)
        for rule in rules:
            for constraint in rule.head.constraints:
                self._values[constraint.feature] |= {v for v in constraint.values if v[:1] != "?"}
        ground = [(rule, bindings) for rule in rules for bindings in self._bindings(rule)]
        heads = [self._head(rule.head, bindings) for rule, bindings in ground]
        for head, (rule, bindings) in zip(heads, ground, strict=True):
            self._add_rule(head, rule, bindings)

        symbols = self._builder.symbols
        self.terminals = {n: one for one, n in symbols.items() if isinstance(one, Terminal)}
        if sum(bool(one.tests) for one in self.terminals.values()) > MAX_TESTED_TERMINALS:
            raise InvalidInput(f"a grammar may test words in {MAX_TESTED_TERMINALS} different ways")
        self.names = {n: one.name for one, n in symbols.items() if isinstance(one, Variant)}
        used = {
            r.name for rule in rules for r in _references(rule.parts) if r.name != rule.head.name
        }
        self.types = [name for name in self._variants if name not in used] or [rules[0].head.name]
        goals = [symbol for name in self.types for symbol in self._variants[name].values()]
        self.goals = np.array(goals, np.int32)
        self.network = self._builder.build()

    def _count_size(self, size: int, line: int) -> None:
        self._size += size
        if self._size > MAX_ARCS:
            raise grammar_error(
                line, f"with repeats and features spelled out, it passes {MAX_ARCS:,} parts"
            )

    def _bindings(self, rule: Rule) -> Iterator[Bindings]:
        """Every way to give the rule's variables values that some rule's head has."""
        choices: dict[str, set[str]] = defaultdict(set)
        for reference in (rule.head, *_references(rule.parts)):
            for feature, values, _ in reference.constraints:
                for variable in (value for value in values if _is_variable(feature, value)):
                    choices[variable] |= self._values[feature]
        for variable in choices:
            if not choices[variable]:
                raise grammar_error(
                    rule.head.line, f"no rule gives a value to the feature of {variable}"
                )
        self._count_size(prod(map(len, choices.values())), rule.head.line)
        for chosen in product(*map(sorted, choices.values())):
            yield dict(zip(choices, chosen, strict=True))

    def _head(self, head: Reference, bindings: Bindings) -> int:
        if any(negated or len(values) > 1 for _, values, negated in head.constraints):
            raise grammar_error(head.line, "to the left of the arrow, a feature has one value")
        features = frozenset((f, bindings.get(v, v)) for f, (v,), _ in head.constraints)
        symbol = self._builder.symbol(Variant(head.name, features))
        return self._variants[head.name].setdefault(features, symbol)

    def _add_rule(self, head: int, rule: Rule, bindings: Bindings) -> None:
        line = rule.head.line

        def link(lasts: list[int], firsts: list[tuple[int, int]]) -> None:
            self._count_size(len(lasts) * len(firsts), line)
            self._builder.arcs += [(last, *first, 0.0) for last in lasts for first in firsts]

        def concatenate(fragments: list[Fragment]) -> Fragment:
            whole = Fragment(True, [], [])
            for fragment in fragments:
                link(whole.lasts, fragment.firsts)
                whole = Fragment(
                    whole.nullable and fragment.nullable,
                    whole.firsts + (fragment.firsts if whole.nullable else []),
                    fragment.lasts + (whole.lasts if fragment.nullable else []),
                )
            return whole

        def once(part: Part, roles: tuple[str, ...]) -> Fragment:
            self._count_size(1, line)
            if isinstance(part.content, Reference):
                self.roles[state := self._builder.state(head)] = roles
                symbols = self._symbols(part.content, bindings)
                return Fragment(False, [(symbol, state) for symbol in symbols], [state])
            options = [concatenate([repeated(p, roles) for p in parts]) for parts in part.content]
            return Fragment(
                any(option.nullable for option in options),
                [first for option in options for first in option.firsts],
                [last for option in options for last in option.lasts],
            )

        def repeated(part: Part, roles: tuple[str, ...]) -> Fragment:
            if part.role:
                roles += (part.role,)
            copies = [once(part, roles) for _ in range(part.max_count or 1)]
            if part.max_count is None:
                link(copies[0].lasts, copies[0].firsts)
            # A{1,3} is A (A A?)?, so that there is one way to match each count.
            tail = Fragment(True, [], [])
            for copy in reversed(copies[part.min_count :]):
                tail = concatenate([copy, tail])._replace(nullable=True)
            return concatenate([*copies[: part.min_count], tail])

        whole = concatenate([repeated(part, ()) for part in rule.parts])
        if whole.nullable:
            raise grammar_error(
                line, f"{rule.head.name} could match nothing; put the ? where it is used"
            )
        link([head], whole.firsts)
        for state in whole.lasts:
            self._builder.finals[state] = log(rule.weight)

    def _symbols(self, reference: Reference, bindings: Bindings) -> list[int]:
        """A variant that lacks a feature meets any constraint on it."""
        if reference.name not in self._variants:
            return [self._builder.symbol(terminal_of(reference))]
        for feature, values, _ in reference.constraints:
            if unknown := {bindings.get(value, value) for value in values} - self._values[feature]:
                raise grammar_error(
                    reference.line, f"no rule has the feature {feature}={min(unknown)}"
                )
        variants = self._variants[reference.name]
        self._count_size(len(variants) // 16, reference.line)
        return [
            symbol
            for features, symbol in variants.items()
            if all(_satisfies(dict(features), one, bindings) for one in reference.constraints)
        ]


def _is_variable(feature: str, value: str) -> bool:
    return value.startswith("?") and feature != "text"


def _satisfies(features: Bindings, constraint: Constraint, bindings: Bindings) -> bool:
    allowed = {bindings.get(value, value) for value in constraint.values}
    own = features.get(constraint.feature)
    return own is None or (own in allowed) != constraint.negated


def _references(parts: list[Part]) -> Iterator[Reference]:
    for part in parts:
        if isinstance(part.content, Reference):
            yield part.content
        else:
            for option in part.content:
                yield from _references(option)
