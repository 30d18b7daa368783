"""Build the dictionary of Chinese words from jieba's, CC-CEDICT and THUOCL."""

import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from wenliu.core.files import read_lines
from wenliu.core.models.files import save_shipped
from wenliu.core.text.folding import fold_text
from wenliu.nlp.segmenter import lexicon
from wenliu.nlp.segmenter.features import LONGEST_WORD
from wenliu.nlp.segmenter.phrases import phrase_arrays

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

    def is_useful(word: str) -> bool:
        short = len(word) <= (3 if tags.get(word) in NAME_TAGS else 2)
        return short or senses[word] > 0 or not 0 < counts[word] < RARE

    return {
        word: sum(counts[word] >= step for step in COUNT_STEPS)
        | (lexicon.TAGS.index(tags[word]) if tags.get(word) in lexicon.TAGS else 0)
        << lexicon.TAG_SHIFT
        | senses[word] << lexicon.CEDICT_SHIFT
        | round(lexicon.LEVELS_PER_DOUBLING * math.log2(counts[word] + 2)) << lexicon.CLASS_BITS
        for word in {*tags, *senses}
        if WORD.fullmatch(word) and is_useful(word)
    }


if __name__ == "__main__":
    save_shipped("lexicon", phrase_arrays(build(Path(sys.argv[1]))))
