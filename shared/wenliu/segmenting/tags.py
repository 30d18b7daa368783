"""Universal Dependencies' parts of speech, and how other tag sets map to them."""

from wenliu.stream.columns import ENTITY_TYPES

POS_TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)

# Peking University's tags, which jieba uses too. The longest beginning that is listed decides.
_PEKING = {
    **{"nr": "PER", "ns": "LOC", "nt": "ORG"},
    **dict.fromkeys(("a", "b", "z"), "ADJ"),
    **dict.fromkeys(("n", "an", "vn", "f", "g", "j", "l", "q", "s", "t"), "NOUN"),
    **dict.fromkeys(("d", "ad", "vd"), "ADV"),
    **dict.fromkeys(("h", "k", "u", "y"), "PART"),
    **dict.fromkeys(("x", "nx", "eng"), "X"),
    **dict.fromkeys(("e", "o"), "INTJ"),
    **{"nz": "PROPN", "c": "CCONJ", "i": "VERB", "m": "NUM", "p": "ADP"},
    **{"r": "PRON", "v": "VERB", "w": "PUNCT"},
}


def standard_tag(tag: str) -> str | None:
    """One of POS_TAGS or ENTITY_TYPES, or None if the tag is of no known set."""
    if tag.upper() in POS_TAGS or tag.upper() in ENTITY_TYPES:
        return tag.upper()
    if tag == "CONJ":  # before version 2 of Universal Dependencies
        return "CCONJ"
    if len(tag) > 4 or not (tag.isascii() and (tag.islower() or tag[1:] == "g")):
        return None
    known = (_PEKING.get(tag[:size].lower()) for size in range(len(tag), 0, -1))
    return next(filter(None, known), None)
