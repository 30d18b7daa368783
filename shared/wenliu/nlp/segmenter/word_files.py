"""Dictionary files: a word a line, then perhaps a frequency, then perhaps a tag, as in jieba."""

import re
from pathlib import Path
from typing import NamedTuple

from wenliu.core.files import read_lines
from wenliu.errors import InvalidInput
from wenliu.nlp.segmenter.tags import PEKING_TAGS, standard_tag

MAX_WORD_LENGTH = 100

_FREQUENCY = re.compile(r"\d[\d,]*(?:\.\d+)?")
_LAST_FIELD = re.compile(r"(.*?[^\s,;])[\s,;]+([A-Za-z]\w*|\d+(?:\.\d+)?)")
_HEADER = re.compile(
    r"(?i)(words?|terms?|词语?|詞語?)\W+(freq\w*|count|tag|pos|type|词频|词性|类型)\b.*"
)


class WordFile(NamedTuple):
    words: list[tuple[str, str]]  # each with its standard tag, or with none
    notes: list[str]  # what was left out, and why


def read_word_file(path: Path, encoding: str | None = None) -> WordFile:
    words: list[tuple[str, str]] = []
    notes = []
    for number, line in read_lines(path, encoding):
        if not line.strip() or (not words and _HEADER.fullmatch(line.strip())):
            continue
        word, frequency, tag = _tabbed(line) if "\t" in line.lstrip() else _spaced(line.strip())
        if len(word) > MAX_WORD_LENGTH:
            raise InvalidInput(f"{path}:{number}: a word has at most {MAX_WORD_LENGTH} characters")
        if frequency == "0":
            notes.append(f"{path}:{number}: left out {word}, whose frequency is 0")
            continue
        if tag and not standard_tag(tag):
            notes.append(f"{path}:{number}: took {word} without its unknown tag {tag}")
        words.append((word, standard_tag(tag) or ""))
    return WordFile(words, notes)


def _tabbed(line: str) -> tuple[str, str, str]:
    word, *rest = (field.strip() for field in line.strip().split("\t"))
    frequency = next((field for field in rest if _FREQUENCY.fullmatch(field)), "")
    return word, frequency, next((field for field in rest if field and field != frequency), "")


def _spaced(line: str) -> tuple[str, str, str]:
    word, frequency, tag = line.rstrip(",; "), "", ""
    if (last := _LAST_FIELD.fullmatch(word)) and not last[2][0].isdigit():
        before = _LAST_FIELD.fullmatch(last[1])
        # A word may have spaces too: the X of "iPhone X" and the Max of "Pro 15 Max" are no tags.
        counted = before and before[2][0].isdigit() and (last[2].islower() or standard_tag(last[2]))
        known = last[2] in (*PEKING_TAGS, "PER", "LOC", "ORG")
        if counted or known or (standard_tag(last[2]) == last[2] != "X"):
            word, tag = last[1], last[2]
    if (last := _LAST_FIELD.fullmatch(word)) and last[2][0].isdigit():
        word, frequency = last[1], last[2]
    return word.removeprefix('"').removesuffix('"') or word, frequency, tag
