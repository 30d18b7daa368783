"""Build the dictionary of Chinese words from jieba's, CC-CEDICT, THUOCL and our own lists."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from recipes.names.listed import listed, minority_names, whole_names
from wenliu.core.files import read_lines
from wenliu.core.text.folding import fold_text
from wenliu.nlp.segmenter import lexicon
from wenliu.nlp.segmenter.features import LONGEST_WORD

SIMILAR_TAGS = {
    **{"nrfg": "nr", "vn": "v", "vd": "v", "ad": "a", "an": "a", "z": "a", "b": "a"},
    **{"mq": "m", "q": "m", "s": "t", "f": "t", "c": "d", "p": "d"},
}
THUOCL_TAGS = {"chengyu": "i", "lishimingren": "nr", "diming": "ns", "caijing": "n", "IT": "n"}
THUOCL_TAGS |= {"food": "n", "medical": "n", "animal": "n", "car": "nz"}
THUOCL_MIN_COUNT = 50
# Long words that are rarer than this do not help, and would double the table.
RARE = 4
NAME_TAGS = ("nr", "nrt", "ns", "nt", "nz")
LISTED_TAGS = {"words": "n", "firms": "nt", "bodies": "nt", "people": "nr", "places": "ns"}
# A listed word is taken to be at least this common.
LISTED_COUNT = 150
COUNT_STEPS = (1, 4, 10, 40, 200, 1000, 8000)
WORD = re.compile(rf"[a-z]?[\u3400-\u9fff]{{1,{LONGEST_WORD}}}")


def folded_lines(path: Path) -> list[str]:
    return fold_text("\n".join(line for _, line in read_lines(path))).split("\n")


def cedict_entries(data: Path) -> Iterator[tuple[str, bool, str]]:
    """Each word, whether it is a name (its pinyin has a capital), and its definitions."""
    for _, line in read_lines(data / "dict_cedict/cedict_ts.u8.xz"):
        if entry := re.match(r"[^#]\S* (\S+) \[(.)[^]]*\] /(.*)/", line):
            yield entry[1], entry[2].isupper(), entry[3]


def build(data: Path) -> dict[str, int]:
    counts: Counter[str] = Counter()
    tags: dict[str, str] = {}
    for line in folded_lines(data / "dict_jieba/dict.txt.xz"):
        word, count, tag = line.split()
        if int(count) > counts[word]:
            counts[word], tags[word] = int(count), SIMILAR_TAGS.get(tag, tag)
    for name, tag in THUOCL_TAGS.items():
        for line in folded_lines(data / f"dict_thuocl/{name}.txt.xz"):
            entry = re.fullmatch(r"(\S{2,4})\s+(\d+)\s*", line)
            if entry and int(entry[2]) >= THUOCL_MIN_COUNT:
                tags.setdefault(entry[1], tag)
    senses: dict[str, int] = defaultdict(int)
    for word, is_name, _ in cedict_entries(data):
        senses[fold_text(word)] |= 2 if is_name else 1
    for file, tag in LISTED_TAGS.items():
        for word in map(fold_text, listed(file)):
            if counts[word] < LISTED_COUNT:
                counts[word], tags[word] = (
                    LISTED_COUNT,
                    tag if len(word) > 2 else tags.get(word, tag),
                )
    whole = {*whole_names(), *minority_names()}

    def word_class(word: str) -> int:
        if word in whole:
            return lexicon.WHOLE_NAME
        tag = lexicon.TAGS.index(tags[word]) if tags.get(word) in lexicon.TAGS else 0
        common = sum(counts[word] >= step for step in COUNT_STEPS)
        return common | tag << lexicon.TAG_SHIFT | senses[word] << lexicon.CEDICT_SHIFT

    def level(word: str) -> int:
        """jieba counts many a compound too seldom to beat its parts, as 植物人 must."""
        least = LISTED_COUNT if word in whole or (senses[word] and len(word) > 2) else 0
        return round(lexicon.LEVELS_PER_DOUBLING * math.log2(max(counts[word], least) + 2))

    def is_useful(word: str) -> bool:
        short = len(word) <= (3 if tags.get(word) in NAME_TAGS else 2)
        return short or senses[word] > 0 or not 0 < counts[word] < RARE

    return {
        word: word_class(word) | level(word) << lexicon.CLASS_BITS
        for word in {*tags, *senses, *whole}
        if WORD.fullmatch(word) and is_useful(word)
    }
