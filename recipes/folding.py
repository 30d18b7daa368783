"""Build the folding table from Unicode's data and OpenCC's. A change is a new stored format."""

import subprocess
import sys
import tempfile
import unicodedata
from pathlib import Path

import numpy as np
import opencc

from wenliu.core.models.files import save_shipped
from wenliu.core.text import kinds
from wenliu.core.text.folding import CODE_BITS, COUNT_SHIFT, LETTER_BITS

HAN = [(0x3005, 0x3007), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF)]
UNSPACED = [
    *[(0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1100, 0x11FF), (0x1780, 0x17FF)],
    *[(0x3040, 0x31FF), (0xAC00, 0xD7FF)],
]
EMOJI = [(0x2600, 0x27BF), (0x2B50, 0x2B55), (0x1F000, 0x1FAFF)]
# Accents, the keycap, variation selectors and Hangul fillers, beside Unicode's format characters.
INVISIBLE = [
    (0x300, 0x36F),
    (0x20E3, 0x20E3),
    (0xFE00, 0xFE0F),
    (0xE0100, 0xE01EF),
    (0x3164, 0x3164),
]
# Forms that Unicode does not decompose, but that people type for one another.
ALIKE = dict(zip("“”„‘’‐‑−•・‧øłđıς", '"""\'\'---···oldiσ', strict=True)) | {"æ": "ae", "œ": "oe"}
# Which of two characters these stand for depends on the word, so the two fold to one.
SAME_HAN = {"著": "着", "瞭": "了", "藉": "借", "妳": "你", "麽": "么", "么": "么"}
# Forms common in Taiwan that OpenCC's tables lack.
SAME_HAN |= dict(zip("砲姪甦瞇彞暱揹瑯傚勦", "炮侄苏眯彝昵背琅效剿", strict=True))
# The CJK Radicals Supplement, from U+2E80, which PDFs hold in place of the characters that they
# look like. These are Unicode's Equivalent_Unified_Ideograph values, which Python does not carry.
RADICALS = (
    "\u2e80厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑彐忄心扌攵\u2e9a旡日月歺母民氵氺灬爫爫丬"
    "牛犭王𤴔目示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂肀聿肉𦥑艹艹艹虎衤覀西见角𧢲讠贝𧾷车辶辶"
    "辶邑钅長镸长门𨸏阝雨青韦页风飞食𩙿飠饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟"
)
ALIKE |= {chr(code): char for code, char in enumerate(RADICALS, 0x2E80)}
# Combining, spacing and half-width, with the row of `folding.VOICED` that each applies.
VOICING_MARKS = dict.fromkeys("\u3099\u309b\uff9e", 1) | dict.fromkeys("\u309a\u309c\uff9f", 2)


def within(char: str, ranges: list[tuple[int, int]]) -> bool:
    code = ord(char)
    return any(first <= code <= last for first, last in ranges)


def opencc_pairs(name: str) -> dict[str, str]:
    """Each character with its usual counterpart."""
    home = Path(opencc.__file__).with_name("clib")
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as text:
        source = home / f"share/opencc/{name}.ocd2"
        arguments = ["-i", str(source), "-o", text.name, "-f", "ocd2", "-t", "text"]
        subprocess.run([home / "bin/opencc_dict", *arguments], check=True)
        rows = [line.split() for line in text]
    return {char: form for char, form, *_ in rows if form != char}


def simplifications() -> dict[str, str]:
    regional = opencc_pairs("HKVariantsRev") | opencc_pairs("TWVariantsRev")
    # A regional variant that is also an everyday Simplified character stays itself.
    pairs = {char: form for char, form in regional.items() if not char.encode("gb2312", "ignore")}
    return pairs | opencc_pairs("TSCharacters") | SAME_HAN


def fold_once(char: str, simplified: dict[str, str]) -> str:
    category = unicodedata.category(char)
    if char in "\n\r\v\f\x85\u2028\u2029":
        return "\n"
    if char.isspace() or category == "Cc":
        return " "
    if category == "Cf" or within(char, INVISIBLE):
        return ""
    if char in simplified or char in ALIKE:
        return simplified.get(char) or ALIKE[char]
    # ① and ² are not digits: they would join the number beside them.
    if category == "No":
        return char
    parts = unicodedata.normalize("NFKD", char).casefold()
    plain = unicodedata.normalize("NFC", "".join(p for p in parts if not within(p, INVISIBLE)))
    ligature = category[0] in "LN" and len(plain) <= 3 and plain.isascii() and plain.isalpha()
    return plain if (len(plain) == 1 and not plain.isspace()) or ligature else char


def kind_of(stored: str, folded: str) -> int:
    category = unicodedata.category(folded)
    if folded.isspace():
        return kinds.SPACE
    if within(folded, HAN):
        return kinds.HAN
    if within(folded, EMOJI):
        return kinds.EMOJI
    if category == "Nd":
        return kinds.DIGIT
    if category[0] in "LM" and within(folded, UNSPACED):
        return kinds.UNSPACED
    if category[0] in "LM":
        return kinds.UPPER if stored.isupper() else kinds.LOWER
    return kinds.PUNCTUATION if category[0] == "P" else kinds.SYMBOL


def entry_of(char: str, simplified: dict[str, str]) -> int:
    if char in VOICING_MARKS:
        return VOICING_MARKS[char]
    folded = char
    for _ in range(4):  # variant, to standard Traditional, to Simplified
        folded = "".join(fold_once(part, simplified) for part in folded)
    if not folded:
        return 0
    codes = sum(ord(part) << (LETTER_BITS * place) for place, part in enumerate(folded))
    return codes | kind_of(char, folded[0]) << CODE_BITS | len(folded) << COUNT_SHIFT


if __name__ == "__main__":
    pairs = simplifications()
    changes = [entry_of(chr(code), pairs) ^ code for code in range(sys.maxunicode + 1)]
    save_shipped("folding", {"changes": np.array(changes, np.uint32)})
