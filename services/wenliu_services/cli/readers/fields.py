"""Which of a user's columns is which field of a document."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC
from functools import lru_cache
from typing import Any

from wenliu.core.documents import SENT_FIELDS
from wenliu.core.times import parse_time
from wenliu.errors import InvalidInput

Record = dict[str, Any]
# A record, or why there is none, with its line or row.
Numbered = tuple[int, Record | InvalidInput]

# `id` has no aliases: a row number used as an id would overwrite other files' documents.
_ALIASES = {
    "title": "headline subject 标题 標題 题目 題目 新闻标题 文章标题",
    "text": "content body 正文 内容 內容 内文 內文 新闻内容 文章内容",
    "url": "link 链接 連結 网址 網址 原文链接",
    "published": "date pubdate publishtime publishdate publishedat 日期 发布时间 發布時間 发布日期",
    "source": "来源 來源",
}
_FIELD_OF = {name: field for field, names in _ALIASES.items() for name in names.split()}
# These may hold anything. They stay as they are, and give `published` only if they hold a time.
_TIME_CANDIDATES = ("time", "timestamp", "时间", "時間")


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


class Columns:
    def __init__(self, mapping: Iterable[str] = ()) -> None:
        """Each `COLUMN=FIELD` of the mapping overrules every other reading."""
        self._mapping = {}
        for pair in mapping:
            column, _, field = pair.rpartition("=")
            # Where only one side is a field, the order can mean only one thing.
            if field not in SENT_FIELDS:
                field, _, column = pair.partition("=")
            if field not in SENT_FIELDS or not column:
                fields = ", ".join(sorted(SENT_FIELDS))
                raise InvalidInput(f"{pair!r} is not COLUMN=FIELD, with a field among: {fields}")
            self._mapping[column.strip().casefold()] = field
        self._renames = lru_cache(maxsize=256)(self._plan)

    def field_of(self, name: str) -> tuple[int, str] | None:
        """The mapping's priority (lower wins), and the field."""
        if field := self._mapping.get(name.strip().casefold()):
            return 0, field
        if name in SENT_FIELDS:
            return 1, name
        if name.strip(" \t\xa0\u3000\ufeff").casefold() in SENT_FIELDS:
            return 2, _plain(name)
        return (3, _FIELD_OF[_plain(name)]) if _plain(name) in _FIELD_OF else None

    def fields_among(self, names: Iterable[str]) -> set[str]:
        return {reading[1] for name in names if (reading := self.field_of(name))}

    def renamed(self, record: Record) -> Record:
        if renames := self._renames(tuple(record)):
            record = {renames.get(name, name): value for name, value in record.items()}
        for name in _TIME_CANDIDATES:
            if name in record and "published" not in record:
                with suppress(InvalidInput):
                    parse_time(str(record[name]), UTC)
                    record["published"] = record[name]
        return record

    def _plan(self, names: tuple[str, ...]) -> dict[str, str]:
        readings = sorted((*reading, name) for name in names if (reading := self.field_of(name)))
        chosen: dict[str, tuple[int, str]] = {}
        renames = {}
        for priority, field, name in readings:
            first_priority, first = chosen.setdefault(field, (priority, name))
            if first == name:
                renames[name] = field
            elif first_priority == priority:
                raise InvalidInput(
                    f"{first!r} and {name!r} could each be `{field}`; choose with --map"
                )
            elif name == field:
                renames[name] = f"original_{name}"
        return {name: field for name, field in renames.items() if name != field}
