"""How Chinese words sound, in pinyin without tones."""

import re
from functools import cache

from wenliu.core.models.files import load_shipped

# Fuzzy pinyin: sounds that many speakers merge: zh/z, ch/c, sh/s, and -ng/-n.
_FUZZY = re.compile(r"(?<=[zcs])h|(?<=n)g")
_VOWEL = re.compile("[aeiouv]")
LONGEST_SYLLABLE = 6


@cache
def _readings() -> dict[str, str]:
    """Each character's usual reading, and the words that are read otherwise."""
    lines = load_shipped("pinyin")["readings"].tobytes().decode().splitlines()
    return dict(line.split("\t") for line in lines)


def pinyin(word: str) -> str:
    """Of a folded word. Empty if some character has no reading."""
    readings = _readings()
    if word in readings:
        return readings[word]
    syllables = [readings.get(char, "") for char in word]
    return "".join(syllables) if all(syllables) else ""


def fuzzy_pinyin(letters: str) -> str:
    return _FUZZY.sub("", letters.replace("v", "u"))


@cache
def syllables() -> dict[str, set[str]]:
    """Each character's readings: its usual one, and those that it has in some word."""
    readings = _readings()
    own = {c: {sound} for c, sound in readings.items() if len(c) == 1 and _VOWEL.search(sound)}
    known = set().union(*own.values())
    for word, sound in readings.items():
        for at, char in enumerate(word if len(word) > 1 else ""):
            before, after = pinyin(word[:at]), pinyin(word[at + 1 :])
            middle = sound[len(before) : len(sound) - len(after)]
            if char in own and middle in known and before + middle + after == sound:
                own[char].add(middle)
    return own
