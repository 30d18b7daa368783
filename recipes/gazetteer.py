"""Build the taggers' lists of names, and their table of how English words are used."""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from recipes.lexicon import RARE, cedict_entries, folded_lines
from wenliu.core.files import read_lines
from wenliu.core.models.files import save_shipped
from wenliu.core.text.folding import fold_text
from wenliu.nlp.segmenter.phrases import phrase_arrays
from wenliu.nlp.segmenter.user_words import matching_forms
from wenliu.nlp.tagger.gazetteer import CLASS_BITS, NAME_BITS

PER, LOC, ORG, OTHER = range(4)
# A list's confidence. jieba's tags were guessed by a program, and its rare names are often wrong.
LOW, MEDIUM, HIGH = 1, 2, 3
JIEBA_TYPES = {"nr": PER, "nrt": PER, "nrfg": PER, "ns": LOC, "nt": ORG, "nz": OTHER}
JIEBA_MEDIUM_MIN_COUNT = 30
# Longer names of each type are mostly runs of shorter ones, and would double the table.
LONGEST = (5, 4, 6, 4)

# What a name is, by the words of its definition in CC-CEDICT. The first that fits decides.
DEFINITIONS = {
    OTHER: r"^surname|language|ethnic|festival|[Dd]ynasty \(|novel by|\bWar\b|Battle|constellation",
    PER: r"\(.{0,4}\d{2,4}(?: BC)?-.{0,12}\)|\(name\)|president of|prime minister|[pP]oet\b",
    ORG: r"Universit|[Cc]ompany|Corp|Ltd|Bank\b|Party|Ministry|Associat|[Oo]rganiz|Committee|Airl"
    r"|Agency|Commission|Council|Institute|Academy|team|club|manufacturer|Group|Union|brand|Army",
    LOC: r"(?i:city|county|district|province|capital|town|river|island|mountain|lake|state|region"
    r"|prefecture|country|republic|sea\b|ocean|airport|peninsula|strait|bay\b|temple|park\b|mt\b)",
}
ENGLISH_NAME = re.compile(r"(?:the )?([A-Z][\w.'-]+(?: (?:of |and )?[A-Z][\w.'-]+)*)(?=$|,| \(|/)")

JIEBA_TAGS = [
    "",
    *[
        "n",
        "v",
        "a",
        "d",
        "m",
        "r",
        "t",
        "i",
        "l",
        "nr",
        "nrt",
        "ns",
        "nt",
        "nz",
        "j",
        "vn",
        "b",
        "f",
        "s",
        "q",
        "p",
        "c",
        "z",
        "ad",
        "ng",
        "nrfg",
        "u",
        "an",
    ],
]
# In a word's definitions: a verb first, a verb later, a noun, an adjective, an adverb, no verb.
SENSES = (
    r"^to ",
    r"/to ",
    r"CL:|(?:tion|ment|ity|ness|er|ism|ist|ce)(?:/|$| \()",
    r"(?:^|/)[\w-]+(?:ful|ous|ive|able|ible|al|ic|ed|ant|ent|less|ish|[^lt]y)(?:/|$)",
    r"(?:^|/)\w+ly(?:/|$)",
    r"(?:^|/)(?!to |CL:)\w",
)

WORD = re.compile(r"[A-Za-z]+|[^\sA-Za-z]")
MIN_USES = 4
ARTICLES = {"the", "a", "an", "its", "their", "his"}
VERB_CUES = {"to", "will", "can", "would", "may", "not", "they", "could", "must"}


def listed_names(data: Path) -> Iterator[tuple[str, int, int]]:
    """Each name with its type and confidence."""
    for line in folded_lines(data / "dict_jieba/dict.txt.xz"):
        word, count, tag = line.split()
        if tag in JIEBA_TYPES:
            yield word, JIEBA_TYPES[tag], MEDIUM if int(count) >= JIEBA_MEDIUM_MIN_COUNT else LOW
    for name, kind in (("diming", LOC), ("lishimingren", PER)):
        for line in folded_lines(data / f"dict_thuocl/{name}.txt.xz"):
            yield line.partition("\t")[0], kind, MEDIUM
    for level in ("provinces", "cities", "areas"):
        for line in folded_lines(data / f"admin_divisions/{level}.csv.xz")[1:]:
            yield line.split('"')[1], LOC, HIGH
    for word, is_name, definition in cedict_entries(data):
        if is_name:
            kinds = (kind for kind, words in DEFINITIONS.items() if re.search(words, definition))
            typed = next(((kind, HIGH) for kind in kinds), (OTHER, MEDIUM))
            yield word, *typed
            if english := ENGLISH_NAME.match(definition):
                yield english[1], *typed


def name_values(data: Path) -> dict[str, int]:
    listed = list(listed_names(data))
    confidences: dict[str, list[int]] = defaultdict(lambda: [0] * 4)
    for form, (_, kind, confidence) in zip(
        matching_forms([n for n, *_ in listed]), listed, strict=True
    ):
        if len(form) > 1 and (confidence == HIGH or len(form) <= LONGEST[kind] or form.isascii()):
            confidences[form][kind] = max(confidences[form][kind], confidence)
    return {
        form: sum(confidence << 2 * kind for kind, confidence in enumerate(kinds))
        for form, kinds in confidences.items()
    }


def english_usage(data: Path) -> dict[str, int]:
    pairs: Counter[tuple[str, str]] = Counter()
    for _, line in read_lines(data / "graph_wikispeedia/articles.jsonl.xz"):
        pairs.update(pairwise(WORD.findall(json.loads(line)["text"][:12_000])))
    uses, capitals, after_article, after_cue = (Counter[str]() for _ in range(4))
    for (before, spelled), count in pairs.items():
        if (before.islower() or before == "," or spelled.islower()) and spelled.isalpha():
            word = spelled.lower()
            uses[word] += count
            capitals[word] += count * (spelled != word)
            after_article[word] += count * (before in ARTICLES)
            after_cue[word] += count * (before in VERB_CUES)

    def level(counts: Counter[str], word: str, *steps: float) -> int:
        return sum(counts[word] > step * uses[word] for step in steps)

    return {
        word: 1 + level(capitals, word, 0.03, 0.25, 0.7, 0.97)
        | level(after_article, word, 0.02, 0.12, 0.35) << 3
        | level(after_cue, word, 0.02, 0.1, 0.3) << 5
        | (word.removesuffix("e") + "ing" in uses) << 7
        | (word + "ly" in uses) << 8
        | (word + "s" in uses) << 9
        for word in matching_forms([word for word in uses if uses[word] >= MIN_USES])
    }


def chinese_usage(data: Path) -> dict[str, int]:
    values: dict[str, int] = defaultdict(int)
    for line in folded_lines(data / "dict_jieba/dict.txt.xz"):
        word, count, tag = line.split()
        if int(count) >= RARE or len(word) < 3:
            common = sum(int(count) >= step for step in (10, 100, 2000))
            kind = JIEBA_TAGS.index(tag) if tag in JIEBA_TAGS else len(JIEBA_TAGS)
            values[word] = max(values[word], common << 5 | kind)
    for word, is_name, definition in cedict_entries(data):
        for bit, pattern in enumerate(SENSES, CLASS_BITS):
            values[fold_text(word)] |= (not is_name and bool(re.search(pattern, definition))) << bit
    return values


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    known = name_values(folder)
    for phrase, usage in (chinese_usage(folder) | english_usage(folder)).items():
        if usage:
            known[phrase] = known.get(phrase, 0) | usage << NAME_BITS
    save_shipped("gazetteer", phrase_arrays(known))
