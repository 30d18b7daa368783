"""The grammar language, from text to rules.

rule     := symbol "->" option ("|" option)*
option   := part+ ["[" weight "]"]
part     := [role ":"] (symbol | literal | "(" part+ ("|" part+)* ")") ["*" | "+" | "?" | "{m,n}"]
symbol   := name ["[" feature ("=" | "!=") value ("|" value)* ("," ...)* "]"]
"""

import re
from typing import NamedTuple

from wenliu.errors import InvalidInput

MAX_CHARACTERS = 100_000
MAX_DEPTH = 16
MAX_REPEATS = 30


class Constraint(NamedTuple):
    feature: str
    values: frozenset[str]  # or one variable, which begins with "?"
    negated: bool


class Reference(NamedTuple):
    """A name, or a literal, which keeps its opening quote."""

    name: str
    constraints: tuple[Constraint, ...]
    line: int


class Part(NamedTuple):
    content: "Reference | list[list[Part]]"
    role: str
    min_count: int
    max_count: int | None


class Rule(NamedTuple):
    head: Reference
    parts: list[Part]
    weight: float


_NAME = r"[^\W\d]\w*"
_LITERAL = r""""[^"\n]*"|'[^'\n]*'|“[^”\n]*”"""
_SYMBOL = rf"{_NAME}(?:\[(?!\s*[\d.])(?:{_LITERAL}|[^]\"'“\n])*\])?"
_TOKEN = re.compile(
    rf"""(?P<space>\s+|\#.*)
    | (?P<head>{_SYMBOL})\s*(?:->|→) | (?P<role>{_NAME})[:：] | (?P<symbol>{_SYMBOL})
    | (?P<literal>{_LITERAL}) | \[\s*(?P<weight>[\d.][\d.e-]*)\s*\]
    | (?P<repeat>[*+?]|\{{\d{{1,9}}(?:,\d{{1,9}})?\}})
    | (?P<open>[(（]) | (?P<close>[)）]) | (?P<bar>[|｜])""",
    re.VERBOSE,
)
_VALUE = rf"{_LITERAL}|\??\w+"
_CONSTRAINT = re.compile(rf"\s*({_NAME})\s*(!?=)\s*((?:{_VALUE})(?:\s*\|\s*(?:{_VALUE}))*)\s*[],]")
_REPEATS = {"": (1, 1), "*": (0, None), "+": (1, None), "?": (0, 1)}


class _Token(NamedTuple):
    kind: str
    text: str
    line: int


def grammar_error(line: int, problem: str) -> InvalidInput:
    return InvalidInput(f"line {line} of the grammar: {problem}")


def read_rules(text: str) -> list[Rule]:
    if len(text) > MAX_CHARACTERS:
        raise InvalidInput(f"a grammar may have {MAX_CHARACTERS:,} characters, not {len(text):,}")
    return _Parser(text).rules()


class _Parser:
    """A recursive-descent parser. `_rest` holds the remaining tokens, in reverse."""

    def __init__(self, text: str) -> None:
        tokens, at, line = [], 0, 1
        while at < len(text):
            if not (found := _TOKEN.match(text, at)):
                raise grammar_error(line, f"cannot read {text[at : at + 30].splitlines()[0]!r}")
            if found.lastgroup and found.lastgroup != "space":
                tokens.append(_Token(found.lastgroup, found[found.lastgroup], line))
            at, line = found.end(), line + found[0].count("\n")
        self._rest = [_Token("end", "the end", tokens[-1].line if tokens else 1), *tokens[::-1]]

    def rules(self) -> list[Rule]:
        rules: list[Rule] = []
        while not rules or self._rest[-1].kind != "end":
            line = self._rest[-1].line
            head = _reference(self._accept("head") or self._fail("a rule, as in A -> B C,"), line)
            while True:
                rules.append(Rule(head, self._parts(0), self._weight()))
                if not self._accept("bar"):
                    break
        return rules

    def _accept(self, kind: str) -> str:
        return self._rest.pop().text if self._rest[-1].kind == kind else ""

    def _fail(self, wanted: str) -> str:
        found = self._rest[-1]
        what = "the next rule" if found.kind == "head" else found.text[:30]
        raise grammar_error(found.line, f"expected {wanted} but found {what}")

    def _weight(self) -> float:
        line, written = self._rest[-1].line, self._accept("weight") or "1"
        if not re.fullmatch(r"(\d+\.?\d*|\.\d+)(e-\d+)?", written) or not 0 < float(written) <= 1:
            raise grammar_error(line, f"a weight is above 0 and at most 1, not {written[:30]}")
        return float(written)

    def _parts(self, depth: int) -> list[Part]:
        parts = [self._part(depth)]
        while self._rest[-1].kind in ("role", "symbol", "literal", "open"):
            parts.append(self._part(depth))
        return parts

    def _part(self, depth: int) -> Part:
        role, line = self._accept("role"), self._rest[-1].line
        content: Reference | list[list[Part]]
        if literal := self._accept("literal"):
            content = Reference('"' + literal[1:-1], (), line)
        elif self._accept("open"):
            if depth == MAX_DEPTH:
                raise grammar_error(line, f"brackets may nest {MAX_DEPTH} levels")
            content = [self._parts(depth + 1)]
            while self._accept("bar"):
                content.append(self._parts(depth + 1))
            _ = self._accept("close") or self._fail("a closing bracket")
        else:
            content = _reference(
                self._accept("symbol") or self._fail("a name or a quoted word"), line
            )
        if (repeat := self._accept("repeat")) in _REPEATS:
            return Part(content, role, *_REPEATS[repeat])
        counts = [int(count) for count in repeat[1:-1].split(",")]
        if not max(counts[0], 1) <= counts[-1] <= MAX_REPEATS:
            raise grammar_error(
                line, f"{repeat} must count upwards, to between 1 and {MAX_REPEATS}"
            )
        return Part(content, role, counts[0], counts[-1])


def _reference(written: str, line: int) -> Reference:
    name, _, rest = written.partition("[")
    constraints = []
    while rest:
        if not (found := _CONSTRAINT.match(rest)):
            raise grammar_error(line, f"features are written as in {name}[number=plural, case=?c]")
        values = [
            value[1:-1] if value[0] in "\"'“" else value for value in re.findall(_VALUE, found[3])
        ]
        constraints.append(Constraint(found[1], frozenset(values), found[2] == "!="))
        rest = rest[found.end() :]
    return Reference(name, tuple(constraints), line)
