"""The corpora's sentences, and labels for them that hold none of their text.

A line of a label file has a sentence's fingerprint, and then `start-end-TYPE` for each name. This
module needs nothing of Wenliu's, so that a teacher can run in an environment of its own.
"""

import hashlib
import json
import lzma
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

LABELS = Path(__file__).with_name("labels")
Name = tuple[int, int, str]

ENGLISH_END = re.compile(r"(?<=[a-z\d)]{3}[.!?])(?<!Corp\.)\s+(?=[A-Z\"])|\n\s+")
CHINESE_END = re.compile(r"(?<=[。！？])(?![”！？])|\n")
# No training, list or setting may draw on the two streams from these days on.
HOT_TOPICS_HELD_OUT, EVENING_NEWS_HELD_OUT = "2025-04", "2026"


def records(data: Path, name: str) -> Iterator[dict[str, Any]]:
    with lzma.open(data / f"{name}.jsonl.xz", "rt", encoding="utf-8", newline="\n") as lines:
        yield from map(json.loads, lines)


def english(data: Path, name: str, field: str = "text") -> list[str]:
    texts = (record[field].replace("\\", " ") for record in records(data, name))
    return _distinct((part for text in texts for part in ENGLISH_END.split(text)), 15, 260)


def chinese(texts: Iterable[str]) -> list[str]:
    return _distinct((part for text in texts for part in CHINESE_END.split(text)), 5, 120)


def _distinct(texts: Iterable[str], shortest: int, longest: int) -> list[str]:
    """In order of fingerprint, so that the first ones are a random sample."""
    plain = {" ".join(text.split()) for text in texts}
    return sorted((text for text in plain if shortest <= len(text) <= longest), key=fingerprint)


def chinese_genres(data: Path, held_out: bool = False) -> dict[str, list[str]]:
    """Sentences by genre: those to train on, or those of later days and of dev files."""
    split = "dev" if held_out else "train"

    def stream(name: str, cut: str, field: str) -> list[str]:
        items = [(item["published"] >= cut, item[field]) for item in records(data, f"{name}/all")]
        earlier = chinese(text for late, text in items if not late)
        if not held_out:
            return earlier
        seen = set(earlier)
        return [text for text in chinese(text for late, text in items if late) if text not in seen]

    def column(field: str, *names: str) -> list[str]:
        return chinese(row[field] for name in names for row in records(data, f"{name}/{split}"))

    return {
        "hot topics": stream("zh_stream_weibo_hot", HOT_TOPICS_HELD_OUT, "title"),
        "news titles": stream("zh_stream_xinwenlianbo", EVENING_NEWS_HELD_OUT, "title"),
        "news bodies": stream("zh_stream_xinwenlianbo", EVENING_NEWS_HELD_OUT, "text"),
        "headlines": column("title", "zh_headlines_toutiao", "zh_headlines_nlpcc2017"),
        "finance": column("title", "zh_sentiment_finnews"),
        "posts": column("text", "zh_sentiment_weibo_covid", "zh_sentiment_finfe"),
        "chat": column("text", "zh_sentiment_weibo"),
        "translations": column("zh", "parallel_wmt"),
    }


def fingerprint(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def label_line(text: str, names: Iterable[Name]) -> str:
    return " ".join([fingerprint(text), *("-".join(map(str, name)) for name in names)])


def read_labels(file: str) -> dict[str, list[Name]]:
    with lzma.open(LABELS / f"{file}.txt.xz", "rt", encoding="utf-8") as lines:
        rows = [line.split() for line in lines]
    return {
        key: [(int(a), int(b), kind) for a, b, kind in (name.split("-") for name in names)]
        for key, *names in rows
    }
