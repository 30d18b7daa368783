"""Solr's synonyms format: `a, b, c` or `a, b => c, d` on each line, # comments and \\ escapes."""

import re
from pathlib import Path

from wenliu.core.files import read_lines
from wenliu.errors import InvalidInput
from wenliu.v1.synonyms_pb2 import SynonymRule

# A Chinese keyboard gives the full-width comma, and a spreadsheet tabs.
_PIECE = re.compile(r"\\(?P<escaped>.)|(?P<arrow>=>)|(?P<comma>[,，、\t])|.", re.DOTALL)
_SPECIAL = re.compile(r"[\\,，、]|=(?=>)|^#")


def read_rules(path: Path, encoding: str | None) -> list[SynonymRule]:
    rules = []
    for number, line in read_lines(path, encoding):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                rules.append(parse_rule(line))
            except InvalidInput as error:
                raise InvalidInput(f"{path}:{number}: {error}") from None
    if not rules:
        raise InvalidInput(f"{path} has no rules")
    return rules


def parse_rule(line: str) -> SynonymRule:
    sides = [[""]]
    for piece in _PIECE.finditer(line):
        if piece["arrow"]:
            sides.append([""])
        elif piece["comma"]:
            sides[-1].append("")
        else:
            sides[-1][-1] += piece["escaped"] or piece[0]
    words, *others = ([entry.strip() for entry in side if entry.strip()] for side in sides)
    if len(others) > 1 or not all([words, *others]) or not (others or words[1:]):
        raise InvalidInput(f"write `a, b` or `a => b`, not {line.strip()[:60]!r}")
    return SynonymRule(words=words, replacements=others[0] if others else ())


def format_rule(rule: SynonymRule) -> str:
    sides = filter(None, (rule.words, rule.replacements))
    return " => ".join(", ".join(_SPECIAL.sub(r"\\\g<0>", one) for one in side) for side in sides)
