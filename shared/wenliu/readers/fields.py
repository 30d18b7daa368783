"""Which of a user's columns is which field of a document."""

import os
import re
from collections.abc import Collection, Iterable
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import xxhash

from wenliu.core.documents import SENT_FIELDS, TEXT_FIELDS
from wenliu.core.times import machine_zone, parse_time
from wenliu.errors import InvalidInput
from wenliu.readers.guesses import BODIES, SHORTEST_ID, STAND_INS, inner_text, longest_prose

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
_STAND_IN_FOR = {name: field for field, names in STAND_INS.items() for name in names}
# A date that has lost its format in a spreadsheet, from 1995 to 2036.
_EXCEL_DAYS = re.compile(r"(?:3[5-9]|4\d)\d{3}(?:\.\d+)?")
# As catalogues date their books. It stands for its first day.
_YEAR_OR_MONTH = re.compile(r"((?:1[5-9]|20)\d\d)(?:[-/年](0?[1-9]|1[0-2])月?|年)?", re.ASCII)
_EXCEL_EPOCH = datetime(1899, 12, 30)
_MAX_REMEMBERED_IDS = 500_000
_MAX_TIME_NOTICES = 10


class _Plan(NamedTuple):
    """What to do with every record that has the same names."""

    renames: dict[str, str]
    # For each field, the likeliest first.
    stand_ins: dict[str, list[str]]
    times: list[str]
    # The fields that must hold text, and the columns that a title or text may come from.
    texts: list[str]
    words: list[str]
    guesses_text: bool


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
        self._plan_for = lru_cache(maxsize=256)(self._plan)
        self._text_of_id: dict[int, int] = {}
        self._said: set[object] = set()
        # What the user should know, as a kind and a message: each choice of a column once, and
        # the first few times that were left out.
        self.notices: list[tuple[str, str]] = []
        self.undated = 0

    def field_of(self, name: str) -> tuple[int, str] | None:
        """The mapping's priority (lower wins), and the field."""
        if field := self._mapping.get(name.strip().casefold()):
            return 0, field
        if name in SENT_FIELDS:
            return 1, name
        if name.strip(" \t\xa0\u3000\ufeff").casefold() in SENT_FIELDS:
            return 2, _plain(name)
        return (3, _FIELD_OF[_plain(name)]) if _plain(name) in _FIELD_OF else None

    def fields_among(self, names: Iterable[str], guessing: bool = True) -> set[str]:
        fields = set()
        for name in names:
            if reading := self.field_of(name):
                fields.add(reading[1])
            elif guessing and _plain(name) in _STAND_IN_FOR:
                fields.add(_STAND_IN_FOR[_plain(name)])
        return fields

    def is_document(self, record: Record) -> bool:
        try:
            words = self._plan_for(tuple(record)).words
        except InvalidInput:
            return True
        for name in words:
            if not isinstance(record[name], dict | list) or inner_text(record[name]):
                return True
        return isinstance(links := record.get("links"), list) and any(type(x) is str for x in links)

    def renamed(self, record: Record, in_header: Collection[str] = ()) -> Record:
        """`in_header` has the fields that a table has columns for, even if empty in this row."""
        renames, stand_ins, times, texts, _, guesses_text = self._plan_for(tuple(record))
        if renames:
            record = {renames.get(name, name): value for name, value in record.items()}
            for name, field in renames.items():
                self._took(name, field)
        for field in texts:
            if type(record[field]) is not str:
                _flatten(record, field)
        if stand_ins:
            self._fill(record, {f: names for f, names in stand_ins.items() if f not in in_header})
        if guesses_text and "text" not in record and "text" not in in_header:
            self._guess_text(record)
        if record.get("published") not in (None, ""):
            self._read_time(record)
        elif times:
            self._find_time(record, times)
        return record

    def _say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self.notices.append(("column", message))

    def _took(self, name: str, field: str) -> None:
        if (name, field) not in self._said:
            self._said.add((name, field))
            self._say(f"took {name!r} for `{field}`")

    def _fill(self, record: Record, stand_ins: dict[str, list[str]]) -> None:
        """A column that stands in for a field stays in the record too, unless it is the body."""
        was_named = any(record.get(field) for field in ("id", "url"))
        for field in ("text", "title", "url") if was_named else ("text", "title", "url", "id"):
            for name in stand_ins.get(field, ()):
                value = inner_text(record[name]) or record[name]
                if field == "id":
                    fits = type(value) in (str, int) and (
                        name == "_id" or len(str(value)) >= SHORTEST_ID
                    )
                else:
                    fits = isinstance(value, str) and (field != "url" or value.startswith("http"))
                if fits and value:
                    record[field] = record.pop(name) if _plain(name) in BODIES else value
                    self._took(name, field)
                    break
        if not was_named and (guessed := record.get("id") or record.get("url")):
            # It may name what the record is about, as a post's id does in rows of comments.
            said = f"{record.get('title')}{record.get('text')}".encode(errors="replace")
            text = xxhash.xxh3_64_intdigest(said)
            if len(self._text_of_id) > _MAX_REMEMBERED_IDS:
                self._text_of_id.clear()
            if self._text_of_id.setdefault(hash(str(guessed)), text) != text:
                record["id"] = f"{guessed}:{text:016x}"

    def _guess_text(self, record: Record) -> None:
        if not record.get("title"):
            return
        if name := longest_prose(record):
            record["text"] = record[name]
            self._took(name, "text")
        elif record.keys() - SENT_FIELDS:
            self._say("no column was taken for `text`; name one with --map")

    def _read_time(self, record: Record) -> None:
        if _is_iso(written := record["published"]):
            return
        if _EXCEL_DAYS.fullmatch(days := str(written)):
            record["published"] = _EXCEL_EPOCH + timedelta(seconds=round(float(days) * 86400))
        elif period := _YEAR_OR_MONTH.fullmatch(days.strip()):
            record.setdefault("original_published", written)
            record["published"] = f"{period[1]}-{int(period[2] or 1):02}-01"
        else:
            try:
                record["published"] = _placed(written)
            except InvalidInput as error:
                self._left_undated(error)
                kept = "original_published"
                record["unread_published" if kept in record else kept] = record.pop("published")

    def _find_time(self, record: Record, names: list[str]) -> None:
        errors = []
        for name in names:
            if written := record[name]:
                try:
                    record["published"] = written if _is_iso(written) else _placed(written)
                except InvalidInput as error:
                    errors.append(error)
                else:
                    self._took(name, "published")
                    return
        if errors:
            self._left_undated(errors[0])

    def _left_undated(self, error: InvalidInput) -> None:
        self.undated += 1
        if self.undated <= _MAX_TIME_NOTICES:
            self.notices.append(("time", f"it goes in without a date: {error}"))

    def _plan(self, names: tuple[str, ...]) -> _Plan:
        readings = sorted((*reading, name) for name in names if (reading := self.field_of(name)))
        others: dict[str, list[str]] = {}
        for name in names:
            if not self.field_of(name):
                others.setdefault(_plain(name), []).append(name)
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
        stand_ins = {
            field: [name for known in likely for name in others.get(known, ())]
            for field, likely in STAND_INS.items()
            if field not in chosen
        }
        # An export is whole as it is.
        if "duplicate_group" in names and "spam_score" in names:
            stand_ins = {}
        times = stand_ins.pop("published", [])
        return _Plan(
            {name: field for name, field in renames.items() if name != field},
            {field: found for field, found in stand_ins.items() if found},
            times,
            [field for field in chosen if field in TEXT_FIELDS],
            [name for name in names if self.fields_among([name]) & {"title", "text"}],
            guesses_text="text" not in chosen and "spam_score" not in names,
        )


def _flatten(record: Record, field: str) -> None:
    value = record[field]
    if field == "source" and isinstance(value, dict):
        record["original_source"], record[field] = value, value.get("name") or value.get("title")
    elif value == []:
        record[field] = ""
    elif text := inner_text(value):
        record[field] = text if field == "text" else " ".join(text.split())


def _is_iso(value: Any) -> bool:
    """Most times are, and this is much quicker than trying every format."""
    try:
        return bool(value[4] == "-" and datetime.fromisoformat(value).year > 1)
    except (TypeError, ValueError, LookupError):
        return False


def _placed(value: Any) -> Any:
    """A time that any server can read."""
    if not isinstance(value, date):
        try:
            parse_time(str(value), UTC)
        except InvalidInput:
            # CST and 24-05-06 can be read only where the zone is known.
            zone = ZoneInfo(name) if (name := os.environ.get("WENLIU_TIMEZONE")) else machine_zone()
            return parse_time(str(value), zone).isoformat()
    return value
