import bz2
import csv
import gzip
import io
import json
import lzma
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from wenliu.core import files
from wenliu.core.documents import document_from
from wenliu.core.files import open_file
from wenliu.core.times import parse_time
from wenliu.errors import InvalidInput
from wenliu.readers import json_records
from wenliu.readers.fields import Columns
from wenliu.readers.records import records_of
from wenliu.runtime.stream.admission import prepare

CLEAN = [
    {"id": "1", "title": "地铁开通", "text": '三号线今天开通，市民说"很方便"。\n第二段; 完'},
    {"id": "2", "title": "渡轮停航", "text": "受台风影响, 港口的渡轮全部停航一天。"},
]
JSON_LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in CLEAN)
PAGE = "<title>港口复航</title><h1>港口复航</h1><p>大雾散去以后，港口今天早晨恢复通航。</p>"


def table(header=("id", "title", "text"), delimiter=",", above=""):
    text = io.StringIO(above)
    text.seek(0, io.SEEK_END)
    csv.writer(text, delimiter=delimiter).writerows([header, *(row.values() for row in CLEAN)])
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, content, mapping=()):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with open_file(path) as file:
            return list(records_of(file, Columns(mapping)))

    return read


SAVED = {
    "clean.jsonl": JSON_LINES,
    "windows.jsonl": "\ufeff" + JSON_LINES.replace("\n", "\r\n\r\n"),
    "gbk.jsonl": JSON_LINES.encode("gbk"),
    "utf16.jsonl": JSON_LINES.encode("utf-16"),
    "numbers.jsonl": JSON_LINES.replace('"1"', "1").replace('"2"', "2.0"),
    "names.jsonl": JSON_LINES.replace('"title"', '"Title"').replace('"text"', '"content"'),
    "a.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "a.jsonl.bz2": bz2.compress(JSON_LINES.encode()),
    "a.jsonl.xz": lzma.compress(JSON_LINES.encode()),
    "a.jsonl.zst": zstandard.compress(JSON_LINES.encode()),
    "misnamed.txt": gzip.compress(JSON_LINES.encode()),
    "array.json": json.dumps(CLEAN),
    "indented.json": json.dumps(CLEAN, indent=2),
    "from_jq.json": "\n".join(json.dumps(record, indent=2) for record in CLEAN),
    "clean.csv": table(),
    "tabs.tsv": table(delimiter="\t").encode("utf-16"),
    "semicolons.csv": table(delimiter=";", above="sep=;\n"),
    "chinese.csv": table(("ID", " 标题", "正文"), above="三月舆情,,\n,,\n").encode("gbk"),
    "spaced.csv": table().replace(",", ", ").replace(",  ", ", ").replace("2, ", "2.0, "),
    "empty_rows.csv": table() + ",,\n\n" + "id,title,text\n",
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, name):
    found = [document_from(record) for _, record in read(name, SAVED[name])]
    assert found == [document_from(record) for record in CLEAN]


def test_every_sheet_of_a_workbook_is_read(read):
    book = openpyxl.Workbook()
    for row in [["三月舆情"], [], ["ID", "标题", "发布时间"], [7, "开通", datetime(2024, 3, 5, 8)]]:
        book.active.append(row)
    book.create_sheet("notes").append(["nothing", "useful"])
    book.save(saved := io.BytesIO())
    (row, first), (_, second) = read("a.xlsx", saved.getvalue())
    expected = {"id": "7", "title": "开通", "published": "2024-03-05T08:00:00"}
    assert (row, document_from(first)) == (4, document_from(expected))
    assert "sheet notes: no column" in str(second)


def test_a_text_file_is_one_document_under_its_path(read, tmp_path):
    [(_, record)] = read("通知.txt", "明天上午全市停水，请居民提前储水。\r\n".encode("gbk"))
    assert record["title"] == "通知"
    assert record["text"] == "明天上午全市停水，请居民提前储水。\r\n"
    assert record["id"] == f"file://{tmp_path}/通知.txt"


def test_pages_are_read_singly_and_from_archives(read):
    writer = WARCWriter(archive := io.BytesIO())
    for path, status in [("1", "200 OK"), ("2", "404 Not Found")]:
        headers = StatusAndHeaders(status, [("Content-Type", "text/html; charset=gbk")], "HTTP/1.1")
        body = io.BytesIO(PAGE.encode("gbk"))
        url = f"http://a.test/{path}"
        writer.write_record(writer.create_warc_record(url, "response", body, http_headers=headers))
    [(_, archived)], [(_, saved)] = read("a.warc.gz", archive.getvalue()), read("a.html", PAGE)
    assert archived["url"] == "http://a.test/1"
    assert archived["title"] == saved["title"] == "港口复航"
    assert "恢复通航" in archived["text"] == saved["text"]


def test_bad_lines_are_named_and_the_others_are_read(read):
    lines = JSON_LINES.encode().splitlines()
    found = read("a.jsonl", b"\n".join([b'{"id": ', lines[0], b"[1]", b'{"id": "\xff"}', lines[1]]))
    assert [record for _, record in found if isinstance(record, dict)] == CLEAN
    reasons = {line: str(record) for line, record in found if isinstance(record, InvalidInput)}
    assert {line: reason[:9] for line, reason in reasons.items()} == {
        1: "not JSON:",
        3: "not a JSO",
        4: "not utf-8",
    }


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,remark\n1,x\n", "--map"),
        ("a.csv", "title,content,body\nx,y,z\n", "could each be `text`"),
        ("a.csv", "title,text,text\nx,y,z\n", "two columns"),
        ("a.csv", "id,text\n1,one, two\n", "3 cells under 2 columns"),
        ("a.csv", 'id,text\n1,"never closed\n2,x\n', "bad quoting in lines 2 to 3"),
        ("a.csv", "id,text\n1.23457E+17,x\n", "rounded the id"),
        ("a.json", json.dumps(CLEAN)[:-9], "nothing after this"),
        ("a.json", json.dumps(CLEAN)[:-1], "never closed"),
    ],
)
def test_what_is_ambiguous_or_broken_names_its_cause(read, name, content, cause):
    assert cause in str(read(name, content)[-1][1])


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_a_cut_archive_is_an_error(read, compress):
    with pytest.raises(InvalidInput, match="cut short"):
        read("a.jsonl.gz", compress(JSON_LINES.encode())[:-12])


def test_a_mapping_overrules_and_loses_no_column(read):
    [(_, record)] = read("a.csv", "text,summary\nlong,short\n", ["summary=text"])
    assert record == {"text": "short", "original_text": "long"}


def test_a_line_past_the_limit_is_refused_and_the_next_is_read(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_CHARS", 200)
    found = read("a.jsonl", JSON_LINES + '{"text": "' + "x" * 1000 + '"}\n' + JSON_LINES)
    assert [isinstance(record, dict) for _, record in found] == [True, True, False, True, True]


@settings(deadline=None)
@given(
    st.lists(st.dictionaries(st.text(max_size=3), st.text() | st.integers(), max_size=3)),
    st.sampled_from([None, 1]),
)
def test_an_array_reads_the_same_wherever_its_chunks_end(records, indent):
    text = io.TextIOWrapper(io.BytesIO(json.dumps(records, indent=indent).encode()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_records, "_CHUNK_CHARS", 7)
        assert [record for _, record in json_records.read_json(text)] == records


def test_other_fields_are_kept_exactly():
    record = {"text": "x", "category": "mine", "n": 2**70, "metadata": {"a": [1.5, None]}}
    assert json.loads(document_from(record).metadata) == {
        "category": "mine",
        "n": 2**70,
        "a": [1.5, None],
    }


def test_an_export_keeps_its_metadata_and_drops_its_labels():
    record = {"text": "x", "metadata": {"a": 1}, "duplicate_group": "g", "spam_score": 0.1}
    assert document_from(record) == document_from({"text": "x", "a": 1})


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-05T08:30:00+08:00",
        "2024-03-05t00:30:00z",
        "2024/3/5 8:30",
        "2024年3月5日 08:30",
        "2024年03月05日8时30分",
        "Tue, 05 Mar 2024 00:30:00 GMT",
        "March 5, 2024 08:30",
        "1709598600",
        "1709598600000",
    ],
)
def test_times_as_people_write_them(written):
    assert parse_time(written, ZoneInfo("Asia/Shanghai")) == datetime(2024, 3, 5, 0, 30, tzinfo=UTC)


@pytest.mark.parametrize("written", ["01/02/2024", "2024-13-01", "soon", "0001-01-01T00:00+08:00"])
def test_a_time_that_is_unclear_is_refused(written):
    with pytest.raises(InvalidInput, match="write the year first"):
        parse_time(written, UTC)


def test_a_missing_id_is_the_canonical_url_or_else_a_fingerprint():
    records = [
        {"url": "HTTP://A.test/x#top", "text": "a"},
        {"text": "a"},
        {"text": "a"},
        {"text": "b"},
    ]
    documents = [document_from(record) for record in records]
    for document in documents:
        prepare(document, UTC)
    by_url, first, again, other = (document.id for document in documents)
    assert by_url == "http://a.test/x"
    assert first == again != other
