"""Universal Dependencies' parts of speech, and how other tag sets map to them."""

POS_TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)

# Peking University's tags, which jieba uses too.
_PEKING = {
    "PER": "nr nrf nrg nrj nrt nrfg nr1 nr2",
    "LOC": "ns nsf",
    "ORG": "nt",
    "PROPN": "nz nw",
    "NOUN": "n ng nl an vn f g j l q qt qv s t tg",
    "VERB": "v vg vi vl vq vf vx vshi vyou i",
    "ADJ": "a ag al b bg bl z zg",
    "ADV": "d dg df dl ad vd",
    "PRON": "r rg rr ry rz",
    "NUM": "m mg mq",
    "ADP": "p pba pbei",
    "CCONJ": "c cc",
    "PART": "h k u ud ug uj ul uv uz y yg xc",
    "INTJ": "e o",
    "PUNCT": "w",
    "X": "x nx eng",
}
PEKING_TAGS = {tag: standard for standard, tags in _PEKING.items() for tag in tags.split()}
# CONJ is CCONJ before version 2 of Universal Dependencies.
_STANDARD = (
    {tag.lower(): tag for tag in POS_TAGS + tuple(_PEKING)} | {"conj": "CCONJ"} | PEKING_TAGS
)


def standard_tag(tag: str) -> str | None:
    """One of POS_TAGS, or PER, LOC or ORG. None if the tag is of no known set."""
    return _STANDARD.get(tag.lower())
