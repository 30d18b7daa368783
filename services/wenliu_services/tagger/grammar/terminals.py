"""What a grammar can ask of the text itself: given words, parts of speech, names and shapes."""

from typing import NamedTuple

from wenliu.core.columns import ENTITY_TYPES
from wenliu.core.text import kinds
from wenliu.nlp.segmenter.tags import POS_TAGS
from wenliu.nlp.segmenter.user_words import matching_forms
from wenliu_services.tagger.grammar.language import Constraint, Reference, grammar_error

ANY_WORD = "WORD"
# By a word's first character.
SHAPES = {
    "han": (kinds.HAN,),
    "lower": (kinds.LOWER, kinds.UNSPACED),
    "capital": (kinds.UPPER,),
    "number": (kinds.DIGIT,),
    "mark": (kinds.PUNCTUATION, kinds.SYMBOL, kinds.EMOJI),
}


class Terminal(NamedTuple):
    # ANY_WORD, one of ENTITY_TYPES, or a quote and then a folded literal.
    base: str
    # Of its first word: `pos`, `shape` or `text`.
    tests: frozenset[Constraint]


def terminal_of(reference: Reference) -> Terminal:
    name, line = reference.name, reference.line
    if name.startswith('"'):
        return Terminal(_literal(name[1:], line), frozenset())
    tests = {_checked(constraint, line) for constraint in reference.constraints}
    if name.upper() in POS_TAGS:
        tests.add(Constraint("pos", frozenset([name.upper()]), False))
        return Terminal(ANY_WORD, frozenset(tests))
    if name.upper() in (ANY_WORD, *ENTITY_TYPES):
        return Terminal(name.upper(), frozenset(tests))
    built_in = " ".join((ANY_WORD, *ENTITY_TYPES, *POS_TAGS))
    raise grammar_error(
        line, f"{name[:30]} has no rule and is none of {built_in}; a word needs quotes"
    )


def _literal(text: str, line: int) -> str:
    (form,) = matching_forms([text])
    if not 0 < len(form) <= 100:
        raise grammar_error(line, "quotes hold 1 to 100 characters")
    return f'"{form}'


def _checked(constraint: Constraint, line: int) -> Constraint:
    feature, values, _ = constraint
    if feature == "text":
        return constraint._replace(values=frozenset(_literal(value, line) for value in values))
    if feature not in ("pos", "shape"):
        raise grammar_error(
            line, f"the features of a word are pos, shape and text, not {feature[:30]}"
        )
    values = frozenset(map(str.upper if feature == "pos" else str.lower, values))
    known = POS_TAGS if feature == "pos" else SHAPES
    if unknown := values.difference(known):
        raise grammar_error(line, f"{feature} is one of {' '.join(known)}, not {min(unknown)[:30]}")
    return constraint._replace(values=values)
