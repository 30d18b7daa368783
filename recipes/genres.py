"""Honest text of many genres, for the models that must know what ordinary documents look like."""

import lzma
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import orjson

from wenliu.v1.document_pb2 import Document

Record = dict[str, Any]
Item = TypeVar("Item")

HELD_OUT_EVERY = 5  # of a set that has no dev file
LONGEST = 6000  # characters kept of an encyclopedia article


class Genre(NamedTuple):
    train: list[Document]
    dev: list[Document]


def read_text(path: Path) -> str:
    return lzma.decompress(path.read_bytes()).decode()


@cache
def read_set(data: Path, name: str, split: str) -> list[Record]:
    """Callers share the result, so do not modify it."""
    paths = sorted((data / name).glob(f"{split}*.jsonl.xz"))
    return [orjson.loads(line) for path in paths for line in read_text(path).split("\n") if line]


def table_rows(name: str) -> list[list[str]]:
    """The rows of a tab-separated file under `recipes/`."""
    lines = (Path(__file__).parent / name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def documents_of(records: Iterable[Record], label: str | None = None) -> list[Document]:
    """Each with its label as its `category`."""
    return [
        Document(
            id=record.get("id"),
            title=record.get("title"),
            text=record.get("text"),
            category=record["label"] if isinstance(record.get("label"), str) else "",
        )
        for record in records
        if label in (None, record.get("label"))
    ]


def split_set(data: Path, name: str, label: str | None = None) -> Genre:
    return Genre(*(documents_of(read_set(data, name, split), label) for split in Genre._fields))


def honest_genres(data: Path) -> dict[str, Genre]:
    def texts(pattern: str, parse: Any) -> Genre:
        files = (data / pattern.format(split) for split in Genre._fields)
        return Genre(*([Document(text=text) for text in parse(read_text(file))] for file in files))

    return {
        "zh news": split_set(data, "zh_news_thucnews"),
        "zh headlines": split_set(data, "zh_headlines_thucnews"),
        "zh People's Daily": texts("pd1998/{}.pos.xz", _untagged_lines),
        "zh news sentences": split_set(data, "ner_cluener"),
        "zh encyclopedia": _split(data, "zh_retrieval_cmrc2018", "corpus"),
        "zh Traditional encyclopedia": _split(data, "zh_retrieval_drcd", "corpus"),
        "zh captions": _split(data, "zh_retrieval_capretrieval", "corpus"),
        "zh microblog": texts("ner_weibo/{}.conll.xz", _tagged_characters),
        "zh addresses": texts("address_ncap/{}.bio.xz", _tagged_characters),
        "en BBC news": split_set(data, "en_news_bbc"),
        "en AG news": split_set(data, "en_news_ag"),
        "en Reuters news": _split(data, "en_stream_reuters", "all"),
        "en encyclopedia": _split(data, "graph_wikispeedia", "articles"),
        "en abstracts": _split(data, "en_retrieval_cranfield", "corpus"),
        "en web text": texts("ud_en_ewt/{}.conllu.xz", _paragraphs),
        "en mail": split_set(data, "en_spam_spamassassin", "ham"),
        "en text messages": split_set(data, "en_spam_sms", "ham"),
    }


def recent_genres(data: Path) -> dict[str, Genre]:
    """More honest text, most of it informal or from after 2015."""
    names = {
        "zh posts": "zh_sentiment_weibo",
        "zh posts of 2020": "zh_sentiment_weibo_covid",
        "zh stock forum": "zh_sentiment_finfe",
        "zh reviews": "zh_sentiment_reviews",
        "zh company news": "zh_sentiment_finnews",
        "zh Toutiao headlines": "zh_headlines_toutiao",
        "en tweets": "en_sentiment_tweets",
        "en HuffPost headlines": "en_headlines_huffpost",
        "en business headlines": "en_sentiment_sentfin",
        "en BBC news of 2022": "en_news_masakha",
    }
    streams = {"zh hot searches": "zh_stream_weibo_hot", "zh TV news": "zh_stream_xinwenlianbo"}
    genres = {genre: split_set(data, name) for genre, name in names.items()}
    for language in ("zh", "en"):
        splits = (read_set(data, "parallel_tatoeba", split) for split in Genre._fields)
        texts = ([Document(text=record[language]) for record in split] for split in splits)
        genres[f"{language} small talk"] = Genre(*texts)
    return genres | {genre: _split(data, name, "all") for genre, name in streams.items()}


def _split(data: Path, name: str, file: str) -> Genre:
    records = read_set(data, name, file)
    documents = documents_of(r | {"text": r.get("text", "")[:LONGEST]} for r in records)
    kept = [document for at, document in enumerate(documents) if at % HELD_OUT_EVERY]
    return Genre(kept, documents[::HELD_OUT_EVERY])


def everyday() -> dict[str, list[Document]]:
    """Notes, recipes, manuals and product pages, of which the public sets have none."""
    rows = sorted(table_rows("everyday.tsv"))
    return {
        genre: [Document(title=title, text=text) for _, title, text in group]
        for genre, group in groupby(rows, lambda row: row[0])
    }


def model_labelled(data: Path, file: str) -> dict[tuple[str, str], list[tuple[Record, str]]]:
    """The records that a file of `labels/` names, each with its label, by set and by our split."""
    found: dict[tuple[str, str], list[tuple[Record, str]]] = defaultdict(list)
    for name, split, label, ids in table_rows(f"labels/{file}"):
        records = _by_id(data, name)
        found[name, split] += [(records[id], label) for id in ids.split()]
    return found


@cache
def _by_id(data: Path, name: str) -> dict[str, Record]:
    splits = "train", "all", "articles"
    return {str(r["id"]): r for split in splits for r in read_set(data, name, split)}


def written(file: str) -> list[Document]:
    """The texts of a file of `written/`, each with its label as its `category`."""
    rows = table_rows(f"written/{file}")
    return [Document(text=text, category=label) for label, row in rows for text in row.split(" | ")]


def sentences(documents: Iterable[Document]) -> Iterator[Document]:
    """Each title and each sentence, as a document of its own."""
    for document in documents:
        for text in (document.title, *re.split(r"(?<=[。！？；])|(?<=[.!?])\s", document.text)):
            if len(text := text.strip()) > 3:
                yield Document(text=text, category=document.category)


def sample(items: Iterable[Item], most: int) -> list[Item]:
    pool = list(items)
    return random.Random(0).sample(pool, min(most, len(pool)))


def _tagged_characters(content: str) -> list[str]:
    blocks = content.strip().split("\n\n")
    return ["".join(line[:1] for line in block.split("\n")) for block in blocks]


def _untagged_lines(content: str) -> list[str]:
    return re.sub(r"/[A-Za-z]+ ?", "", content).splitlines()


def _paragraphs(conllu: str) -> list[str]:
    paragraphs = (re.findall(r"^# text = (.*)", part, re.M) for part in conllu.split("# newpar"))
    return [" ".join(paragraph) for paragraph in paragraphs if paragraph]
