"""Rewrites a query that was saved in format 1, so that what was text then stays text."""

import re

from wenliu.engine.query.field_syntax import read_mention

_QUOTES = '"“”＂„'
# The lexemes of format 1. They must not follow later changes to the language.
_LEXEME = re.compile(
    rf"""\s*(?:
      (?P<open>[(（]) | (?P<close>[)）])
    | (?P<phrase>(?:[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]|「[^」]*」|『[^』]*』)(?:[~～]\d*)?)
    | (?P<operator>(?:OR|AND|NOT)(?![^\s(（)）{_QUOTES}]) | [-－](?=[^\s)）-]))
    | (?P<title>(?i:title)[:：])
    | (?P<label>(?i:group|id|story|category|source|lang|language|is|entity|place|event|after|before)
                [:：])
    | (?P<text>[^\s(（)）{_QUOTES}「『]+)
    )""",
    re.VERBOSE,
)
_NEW_LABEL = re.compile("sentiment(?=[:：])", re.IGNORECASE)


def upgraded_query(query: str) -> str:
    """A name before a colon was text, and a star was punctuation. It is idempotent."""
    # For each open bracket, and then for the next value: whether it is a label's.
    of_label, edits = [False, False], {}
    for found in _LEXEME.finditer(query):
        kind = found.lastgroup or ""
        start, end = found.span(kind)
        if kind == "open":
            of_label.append(of_label[-1])
        elif kind == "label":
            of_label[-1] = True
        elif kind in ("close", "phrase", "text"):
            new_label = _NEW_LABEL.match(query, start)
            if kind == "close":
                del of_label[max(len(of_label) - 1, 2) :]
            elif of_label[-1]:
                if new_label:
                    edits[start], edits[end] = '"', '"'
            else:
                if mention := read_mention(query, start):
                    edits[mention.colon] = "\\"
                elif new_label:
                    edits[new_label.end()] = "\\"
                if kind == "text" and 0 < len(found[kind].rstrip("*＊")) < end - start:
                    edits[end] = "\\"
            of_label[-1] = of_label[-2]
    for at in sorted(edits, reverse=True):
        query = query[:at] + edits[at] + query[at:]
    return query
