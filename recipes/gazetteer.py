"""Build the taggers' lists of names, and their table of how English words are used."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from recipes.lexicon import RARE, cedict_entries, folded_lines
from recipes.names.listed import FILES, is_chinese, listed, minority_names, parts, stem_of
from recipes.names.texts import LABELS, records
from wenliu.core.columns import ENTITY_TYPES
from wenliu.core.files import read_lines
from wenliu.core.models.files import save_shipped
from wenliu.core.text.folding import fold_text
from wenliu.nlp.segmenter.phrases import phrase_arrays
from wenliu.nlp.segmenter.user_words import matching_forms
from wenliu.nlp.tagger.gazetteer import (
    CLASS_SHIFT,
    CLUSTER_SHIFT,
    COMMON,
    ENDING,
    MAYBE_FIRM,
    MAYBE_PERSON,
    NAME_BITS,
    SURE,
)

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

_TAGS = "n v a d m r t i l nr nrt ns nt nz j vn b f s q p c z ad ng nrfg u an"
JIEBA_TAGS = ["", *_TAGS.split()]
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


def dictionary_names(data: Path) -> Iterator[tuple[str, int, int]]:
    """Each name with its type and confidence."""
    for line in folded_lines(data / "dict_jieba/dict.txt.xz"):
        word, count, tag = line.split()
        if tag in JIEBA_TYPES:
            yield word, JIEBA_TYPES[tag], MEDIUM if int(count) >= JIEBA_MEDIUM_MIN_COUNT else LOW
    for name, kind in (("diming", LOC), ("lishimingren", PER)):
        for line in folded_lines(data / f"dict_thuocl/{name}.txt.xz"):
            yield line.partition(" ")[0], kind, MEDIUM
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
    found = list(dictionary_names(data))
    confidences: dict[str, list[int]] = defaultdict(lambda: [0] * 4)
    for form, (_, kind, confidence) in zip(
        matching_forms([n for n, *_ in found]), found, strict=True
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
    return values


def word_senses(data: Path) -> dict[str, int]:
    values: dict[str, int] = defaultdict(int)
    for word, is_name, definition in cedict_entries(data):
        for bit, pattern in enumerate(SENSES):
            if not is_name and re.search(pattern, definition):
                values[fold_text(word)] |= 1 << bit
    return values


def quoted_firms(data: Path) -> list[str]:
    """The short names of firms on China's stock exchanges."""
    names = {record["company"] for record in records(data, "zh_sentiment_finnews/train")}
    return sorted(name for name in names if is_chinese(name) and len(name) > 2)


def common_words(data: Path) -> Iterator[str]:
    """The listed words, and CC-CEDICT's longer ones that have a surname or an ambiguous name."""
    yield from matching_forms([*listed("words")])
    surnames = set(parts()["surname"])
    ambiguous = {name for file in FILES for name, sure in listed(file).items() if not sure}
    names = {word for word, is_name, _ in cedict_entries(data) if is_name}
    for word, *_ in cedict_entries(data):
        suspect = word[0] in surnames or not ambiguous.isdisjoint((word[:2], word[-2:]))
        if suspect and len(word) in (3, 4) and is_chinese(word) and word not in names:
            yield fold_text(word)


def listed_values(data: Path, words: set[str]) -> dict[str, int]:
    """A full name lists its short form too, unless that is one of the dictionaries' `words`."""
    firms = [*quoted_firms(data), *filter(is_chinese, listed("firms"))]
    values = dict.fromkeys(common_words(data), COMMON)
    values |= {stem: MAYBE_FIRM for stem in map(stem_of, firms) if stem not in words}
    values |= {name: MAYBE_FIRM if name in words else SURE + ORG for name in quoted_firms(data)}
    values |= dict.fromkeys(minority_names(), SURE + PER)
    values |= dict.fromkeys(matching_forms([*listed("endings")]), ENDING)
    for file, kind in FILES.items():
        for form, sure in zip(matching_forms([*listed(file)]), listed(file).values(), strict=True):
            doubtful = MAYBE_PERSON if kind == "PER" else MAYBE_FIRM
            values[form] = SURE + ENTITY_TYPES.index(kind) if sure else doubtful
    return values


def word_clusters(chinese: list[list[str]]) -> dict[str, int]:
    english = map(str.split, folded_lines(LABELS / "english_clusters.txt.xz"))
    return {word: number for number, words in enumerate([*chinese, *english], 1) for word in words}


def build(data: Path, chinese_clusters: list[list[str]]) -> None:
    names, usage = name_values(data), chinese_usage(data) | english_usage(data)
    values: dict[str, int] = defaultdict(int)
    for field, shift in (
        (names, 0),
        (listed_values(data, {*names, *usage}), NAME_BITS),
        (usage, CLASS_SHIFT),
        (word_clusters(chinese_clusters), CLUSTER_SHIFT),
    ):
        for phrase, value in field.items():
            values[phrase] |= value << shift
    save_shipped("gazetteer", phrase_arrays({k: value for k, value in values.items() if value}))
    save_shipped("senses", phrase_arrays(word_senses(data)))
