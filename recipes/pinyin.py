"""Build the table of readings behind "did you mean", from CC-CEDICT."""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from recipes.lexicon import folded_lines
from wenliu.core.models.files import save_shipped

ENTRY = re.compile(r"\S+ ([\u3400-\u9fff]+) \[([a-z:\d ]+)\]")


def build(data: Path) -> dict[str, str]:
    words: dict[str, list[list[str]]] = defaultdict(list)
    heard: dict[str, Counter[str]] = defaultdict(Counter)
    for line in folded_lines(data / "dict_cedict/cedict_ts.u8.xz"):
        if entry := ENTRY.match(line):
            syllables = re.findall("[a-z]+", entry[2].replace("u:", "v"))
            if len(syllables) == len(entry[1]):
                words[entry[1]].append(syllables)
                for char, syllable in zip(entry[1], syllables, strict=True):
                    heard[char][syllable] += 1
    usual = {char: counts.most_common(1)[0][0] for char, counts in heard.items()}
    return usual | {
        word: "".join(readings[0])
        for word, readings in words.items()
        if len(word) > 1 and [usual[char] for char in word] not in readings
    }


if __name__ == "__main__":
    table = "\n".join(map("\t".join, sorted(build(Path(sys.argv[1])).items())))
    save_shipped("pinyin", {"readings": np.frombuffer(table.encode(), np.uint8)})
