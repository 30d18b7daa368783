"""The sentiment lexicon: public dictionaries, overruled by `word_lists/sentiment.tsv`."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from recipes.genres import read_set, table_rows
from wenliu.core.models.files import Arrays
from wenliu.core.text.folding import fold_text
from wenliu_services.classifier.sentiment.cues import KINDS

WEAK, STRONG = 1.0, 2.5  # on the scales of VADER and AFINN, which reach 4 and 5
_WORD = re.compile(r"[a-z]{3,}|[\u4e00-\u9fff]{2,4}")


def listed_cues() -> Iterator[tuple[str, str]]:
    for kind, phrases in table_rows("word_lists/sentiment.tsv"):
        yield from ((phrase.replace("_", " "), kind) for phrase in phrases.split())


def inflections(phrase: str) -> Iterator[str]:
    """The regular forms of the first word or of the last. Most of those made are no words."""
    words = phrase.split()
    for at in {0, len(words) - 1}:
        word = words[at]
        if not re.fullmatch("[a-z]{3,}", word):
            continue
        stems = [word.removesuffix("e")]
        if re.search("[^aeiou][aeiou][bdglmnprt]$", word):
            stems.append(word + word[-1])
        forms = [stem + ending for stem in stems for ending in ("ed", "ing")]
        forms.append(word + ("es" if word.endswith(("s", "sh", "ch", "x")) else "s"))
        if word.endswith("y"):
            forms += [word[:-1] + "ies", word[:-1] + "ied"]
        yield from (" ".join([*words[:at], form, *words[at + 1 :]]) for form in forms)


def dictionary_cues(data: Path) -> Iterator[tuple[str, str]]:
    for record in read_set(data, "dict_sentiment_zh", "finance"):
        yield record["word"], f"finance_{record['label']}"
    for record in read_set(data, "dict_sentiment_zh", "ntusd_simplified"):
        yield record["word"], record["label"]
    for record in read_set(data, "dict_sentiment", "en"):
        if abs(record["score"]) >= WEAK:
            yield record["word"], "very_" * (abs(record["score"]) >= STRONG) + record["label"]


def lexicon_arrays(data: Path) -> Arrays:
    listed = list(listed_cues())
    cues = [cue for cue in dictionary_cues(data) if _WORD.fullmatch(cue[0])]
    for phrase, kind in listed:
        if kind not in ("plain", "negation"):
            cues += [(form, kind) for form in inflections(phrase)]
    kinds = {fold_text(phrase).replace("-", " "): kind for phrase, kind in cues + listed}
    phrases = sorted(kinds)
    return {
        "phrases": np.frombuffer("\n".join(phrases).encode(), np.uint8),
        "kinds": np.array([KINDS.index(kinds[phrase]) for phrase in phrases], np.uint8),
    }
