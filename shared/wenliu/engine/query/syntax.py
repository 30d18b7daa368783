"""The query language, from text to a tree.

query  := either*               all must match
either := both (OR both)*
both   := unary (AND unary)*
unary  := (NOT | -) unary | [field:] ( "(" query ")" | phrase [~N] | text )

Any other name before a colon is one of the user's own fields: see `field_syntax`.
"""

import re
from dataclasses import dataclass
from datetime import tzinfo
from typing import NamedTuple

from wenliu.core.times import parse_time
from wenliu.engine.index.labels import FILTERS
from wenliu.engine.query.field_clauses import FieldClause, own_clause
from wenliu.engine.query.field_syntax import QUOTES, Mention, bare_value, read_mention
from wenliu.engine.query.relative_times import is_relative
from wenliu.errors import InvalidInput
from wenliu.native.jit import I64

MAX_CHARACTERS = 16_384
MAX_CLAUSES = 1024
MAX_LEVELS = 32
FOREVER = 1 << 62


@dataclass(slots=True)
class Text:
    text: str
    in_title: bool = False
    quoted: bool = False
    # How many other tokens may stand among its words.
    slop: int | None = None
    # From an expansion: more flags for `codegen`, and a number that its alternatives share.
    flags: int = 0
    choice: int = 0


@dataclass(slots=True)
class Terms:
    """Any of these keys, as from a prefix. They match, and do not score."""

    keys: I64
    in_title: bool
    flags: int
    written: str


@dataclass(slots=True)
class Label:
    field: str
    value: str


@dataclass(slots=True)
class TimeRange:
    """In milliseconds. The end is exclusive."""

    start: int
    end: int
    written: str
    # Such as 24h. An expansion resolves it, and clears this.
    relative: str = ""


@dataclass(slots=True)
class Not:
    child: "Node"


@dataclass(slots=True)
class Group:
    children: list["Node"]
    either: bool = False


Node = Text | Terms | Label | FieldClause | TimeRange | Not | Group

_FIELDS = "|".join([*FILTERS, "language", "title", "after", "before"])
SENTIMENTS = "negative", "neutral", "positive"
# In place of a field's name, while the values of an own field are read.
_OWN = ":"
_LEXEME = re.compile(
    rf"""\s*(?:
      (?P<open>[(（]) | (?P<close>[)）])
    | (?P<phrase>[{QUOTES}][^{QUOTES}]*[{QUOTES}]|「[^」]*」|『[^』]*』)(?P<slop>[~～]\d*)?
    | (?P<unclosed>[{QUOTES}「『])
    | (?P<operator>OR|AND|NOT)(?![^\s(（)）{QUOTES}])
    | (?P<minus>[-－])(?=[^\s)）-])
    | (?P<field>(?i:{_FIELDS}))[:：]
    | (?P<text>[^\s(（)）{QUOTES}「『]+)
    )""",
    re.VERBOSE,
)
_MAY_HAVE_SYNTAX = re.compile(rf"[-－:：(（)）{QUOTES}「『]|OR|AND|NOT")
_MONTH_OR_YEAR = re.compile(r"(\d{4})(?:[-/.年](\d\d?)月?|年)?")


class _Lexeme(NamedTuple):
    kind: str
    text: str
    start: int
    slop: str = ""


def check_length(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InvalidInput(f"a query may have {MAX_CHARACTERS:,} characters, not {len(text):,}")
    return text


def parse(text: str, zone: tzinfo) -> Node:
    if not _MAY_HAVE_SYNTAX.search(check_length(text)):
        return Text(text) if text.strip() else Group([])
    return _Parser(text, zone).whole()


def own_fields_in(text: str, zone: tzinfo) -> tuple[list[Mention], set[str]]:
    """Where the query names own fields, and which of them must exist."""
    parser = _Parser(check_length(text), zone)
    parser.whole()
    return parser.mentions, parser.required - {""}


class _Parser:
    def __init__(self, text: str, zone: tzinfo) -> None:
        self._text = text
        self._zone = zone
        self._end = len(text.rstrip())
        self._after = 0
        self.mentions: list[Mention] = []
        self.required: set[str] = set()
        self._next = self._scan()

    def whole(self) -> Node:
        node = self._query("", 0)
        if self._next.kind == "close":
            raise self._error("this bracket closes nothing", self._next)
        return node

    def _scan(self) -> _Lexeme:
        found = _LEXEME.match(self._text, self._after, self._end)
        if not found or not found.lastgroup:
            return _Lexeme("end", "", self._end)
        self._after = found.end()
        name = "phrase" if found.lastgroup == "slop" else found.lastgroup
        kind = found[name] if name == "operator" else name
        return _Lexeme(kind, found[name], found.start(name), found["slop"] or "")

    def _take(self) -> _Lexeme:
        taken, self._next = self._next, self._scan()
        return taken

    def _skip_to(self, start: int) -> None:
        """A value without quotes is taken as it is, also if it looks like -5, OR or title:a."""
        if value := bare_value(self._text, start):
            self._after, self._next = value.end(), _Lexeme("text", value[1], value.start(1))
        else:
            self._after = start
            self._next = self._scan()

    def _query(self, field: str, level: int) -> Node:
        children = []
        while self._next.kind not in ("end", "close"):
            children.append(self._joined("OR", field, level))
        return children[0] if len(children) == 1 else Group(children)

    def _joined(self, operator: str, field: str, level: int) -> Node:
        children = []
        while True:
            either = operator == "OR"
            children.append(
                self._joined("AND", field, level) if either else self._unary(field, level)
            )
            if self._next.kind != operator:
                return children[0] if len(children) == 1 else Group(children, either)
            self._expect_operand(self._take())

    def _unary(self, field: str, level: int) -> Node:
        lexeme = self._take()
        if level > MAX_LEVELS:
            raise self._error(f"a query may nest {MAX_LEVELS} levels", lexeme)
        if not field and lexeme.kind in ("text", "phrase"):
            if mention := read_mention(self._text, lexeme.start):
                self.mentions.append(mention)
                self._skip_to(mention.colon + 1)
                return self._unary(_OWN, level)
        elif field == _OWN and lexeme.kind == "minus" and self._next.text[:1].isdigit():
            self._skip_to(lexeme.start)
            lexeme = self._take()
        match lexeme.kind:
            case "NOT" | "minus":
                self._expect_operand(lexeme)
                return Not(self._unary(field, level + 1))
            case "field" if not field or field == "title":
                self._expect_operand(lexeme)
                return self._unary(lexeme.text.lower(), level + (field == "title"))
            case "open":
                self._expect_operand(lexeme)
                node = self._query(field, level + 1)
                if self._take().kind != "close":
                    raise self._error("this bracket is never closed", lexeme)
                return node
            case "phrase" | "text":
                return self._value(field, lexeme)
            case "unclosed":
                raise self._error("this quote is never closed", lexeme)
            case "field" if field == _OWN:
                raise self._error("put this value in quotes, or outside the brackets", lexeme)
            case "field":
                raise self._error(f"{field}: needs a value, not another field", lexeme)
        raise self._error(f"{lexeme.text} needs something on its left", lexeme)

    def _expect_operand(self, before: _Lexeme) -> None:
        if self._next.kind in ("end", "close", "OR", "AND"):
            colon = ":" * (before.kind == "field")
            raise self._error(f"{before.text}{colon} needs something on its right", before)

    def _value(self, field: str, lexeme: _Lexeme) -> Node:
        quoted = lexeme.kind == "phrase"
        value = lexeme.text[1:-1].strip() if quoted else lexeme.text
        if not value:
            raise self._error("these quotes are empty", lexeme)
        if field in ("", "title"):
            if lexeme.slop and not 2 <= len(lexeme.slop) <= 7:
                raise self._error('~ needs a distance below a million, as in "a b"~5', lexeme)
            return Text(value, bool(field), quoted, int(lexeme.slop[1:]) if lexeme.slop else None)
        if field == _OWN:
            try:
                clause = own_clause(self.mentions[-1].written, value, quoted, self._zone)
            except InvalidInput as error:
                raise self._error(str(error), lexeme) from None
            self.required.add(clause.required)
            return clause
        if field == "sentiment" and value.lower() not in SENTIMENTS:
            problem = "sentiment: is negative, neutral or positive; yours is metadata.sentiment:"
            raise self._error(problem, lexeme)
        if field in ("after", "before"):
            relative = value * is_relative(value)
            time = 0 if relative else self._time(value, lexeme)
            start, end = (time, FOREVER) if field == "after" else (-FOREVER, time)
            return TimeRange(start, end, f"{field}:{value}", relative)
        if field == "is" and value.lower() != "spam":
            raise self._error("the only value of is: is spam", lexeme)
        return Label("lang" if field == "language" else field, value)

    def _time(self, value: str, lexeme: _Lexeme) -> int:
        if whole := _MONTH_OR_YEAR.fullmatch(value):
            value = f"{whole[1]}-{whole[2] or 1}-1"
        try:
            return round(parse_time(value, self._zone).timestamp() * 1000)
        except InvalidInput as error:
            raise self._error(f"{error}, or write 24h, 7d or today", lexeme) from None

    def _error(self, problem: str, lexeme: _Lexeme) -> InvalidInput:
        at = lexeme.start
        context = f"{self._text[max(at - 30, 0) : at]}▶{self._text[at : at + 30]}"
        return InvalidInput(f"{problem}, at character {at + 1} of the query: {context}")
