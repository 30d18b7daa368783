"""The Chinese and English texts that the translation table and the word vectors learn from."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from recipes.genres import read_set, read_text
from wenliu.core.text.folding import fold_text

# The sets in which words are counted. None is a retrieval set.
_CHINESE = {
    "zh_news_thucnews": "train-1",
    "zh_stream_xinwenlianbo": "all",
    "zh_stream_weibo_hot": "all",
    "zh_headlines_toutiao": "train",
    "zh_headlines_nlpcc2017": "train",
    "zh_sentiment_reviews": "train",
    "zh_sentiment_weibo": "train",
}
_ENGLISH = {
    "graph_wikispeedia": "articles",
    "en_news_ag": "train",
    "en_news_bbc": "train",
    "en_news_masakha": "train",
    "en_headlines_huffpost": "train",
    "en_sentiment_tweets": "train",
    "en_stream_reuters": "all",
}
_LONGEST = {"zh": 600, "en": 8000}  # characters kept of a text

HAN_WORD = re.compile(r"[\u3400-\u9fff]+")
# Definitions that point to another entry or describe a use, and so translate nothing.
_NO_GLOSS = re.compile(
    r"CL:|(old |archaic |erhua |Japanese )?variant of|see |used in|surname |also (pr|written)"
    r"|Taiwan pr|classifier|abbr\. |Kangxi radical|short name"
)
_REMARK = re.compile(r"\([^)]*\)|\S*\[[^]]*\]|\b(lit|fig|esp|etc|e\.g)\.|\b(sb|sth|one)'s\b")
_FILLER = re.compile(r"^((to|be|an?|the) )+|( (sb|sth))+\b")


class Pair(NamedTuple):
    chinese: str
    english: str


class Text(NamedTuple):
    title: str
    body: str


def sentence_pairs(data: Path) -> list[Pair]:
    records = read_set(data, "parallel_wmt", "train") + read_set(data, "parallel_tatoeba", "train")
    return [Pair(record["zh"], record["en"]) for record in records]


def dictionary_pairs(data: Path) -> Iterator[tuple[Pair, int]]:
    """Each word of CC-CEDICT with each of its glosses, and the gloss's place in the entry."""
    for line in read_text(data / "dict_cedict/cedict_ts.u8.xz").splitlines():
        if entry := re.match(r"[^#]\S* (\S+) \[(.)[^]]*\] /(.*)/", line):
            senses = (_REMARK.sub("", sense).strip() for sense in entry[3].split("/"))
            # After a name, a comma begins its description.
            separator = r";|,.*" if entry[2].isupper() else r"[;,]"
            parts = (
                part
                for sense in senses
                if not _NO_GLOSS.match(sense)
                for part in re.split(separator, sense)
            )
            glosses = (_FILLER.sub("", " ".join(part.split())).strip(" .!?") for part in parts)
            for place, gloss in enumerate(g for g in glosses if g and not HAN_WORD.search(g)):
                yield Pair(fold_text(entry[1]), gloss), place


def listed_pairs() -> list[Pair]:
    lines = Path(__file__).with_name("bilingual_terms.tsv").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return [
        Pair(zh, en) for left, right in rows for zh in left.split("|") for en in right.split("|")
    ]


def jieba_counts(data: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in fold_text(read_text(data / "dict_jieba/dict.txt.xz")).splitlines():
        word, count, _ = line.split()
        counts[word] += int(count)
    return counts


def monolingual(data: Path, language: str) -> list[Text]:
    return [
        Text(record.get("title") or "", (record.get("text") or "")[: _LONGEST[language]])
        for name, split in (_CHINESE if language == "zh" else _ENGLISH).items()
        for record in read_set(data, name, split)
    ]
