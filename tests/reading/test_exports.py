import json
from functools import partial

import brotli
import pytest
import zstandard

from tests.limits.bombs import warc_head
from tests.reading.test_attachments import docx, page, paragraph, pdf
from wenliu.core.documents import document_from
from wenliu.readers.fields import Columns
from wenliu.readers.records import records_of
from wenliu_services.cli.ingesting import Files

POSTS = [{"id": "1", "text": "地铁开通"}, {"id": "2", "text": "渡轮停航"}]
HITS = [{"_index": "a", "_id": post["id"], "_source": {"text": post["text"]}} for post in POSTS]


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        columns = Columns()
        files = Files([tmp_path / name], partial(records_of, columns=columns), columns)
        return [r if isinstance(r, Exception) else document_from(r) for _, r in files]

    return read


@pytest.mark.parametrize(
    "content",
    [
        {"code": 0, "message": "ok", "data": POSTS},
        {"data": {"total": 2, "content": POSTS}, "links": {"next": None}},
        {"user": {"description": "作者"}, "weibo": POSTS},
        {"data": {"children": [{"kind": "t3", "data": post} for post in POSTS]}},
        '{"data": [\n' + ",\n".join(map(json.dumps, POSTS)) + "\n]}",
        json.dumps({"took": 1, "hits": {"total": {"value": 2}, "hits": HITS}}, indent=2),
        "\n".join(map(json.dumps, HITS)),
        "".join(f'{{"index": {{"_id": {p["id"]}}}}}\n{{"text": "{p["text"]}"}}\n' for p in POSTS),
        [{"_id": {"$oid": post["id"]}, "text": post["text"]} for post in POSTS],
    ],
)
def test_wrapped_records(read, content):
    assert [{"id": one.id, "text": one.text} for one in read("a.json", content)] == POSTS


@pytest.mark.parametrize(
    "record",
    [
        {"title": ["停水"], "content": ["明天停水。", "\n ", "请储水。"], "url": []},
        {"title": {"rendered": "停水"}, "content": {"rendered": "<p>明天停水。<p>请储水。"}},
        {
            "title": "停水",
            "content": "明天停水。\n请储水。",
            "source": {"id": None, "name": "日报"},
        },
        {"title": "停水", "desc": ["明天停水。", "请储水。"]},
    ],
    ids=["Scrapy", "WordPress", "NewsAPI", "stand-in"],
)
def test_text_inside_a_list_or_an_object(read, record):
    [post] = read("a.json", {"articles": [record]})
    assert (post.title, post.text) == ("停水", "明天停水。\n请储水。")
    assert post.source == ("日报" if "source" in record else "")


def test_notices_outlast_their_record():
    columns = Columns()
    for record in ({"desc": "甲", "date": "昨天"}, {"desc": "乙"}, {"text": "丙"}):
        columns.renamed(record)
    assert [kind for kind, _ in columns.notices] == ["column", "column", "time"]


def test_a_post_with_comments_is_one_document(read):
    assert [one.text for one in read("a.json", {"desc": "探店", "data": POSTS})] == ["探店"]


def test_a_crawlers_columns_are_taken_and_named(read, capsys):
    note = {"note_id": "66a001", "title": "探店", "desc": "有异物", "create_time": 1714960800000}
    first, again = read("a.json", [note | {"likes": 1}, note | {"likes": 2}])
    assert (first.id, first.text, first.published) == ("66a001", "有异物", "1714960800000")
    assert again.id == first.id and json.loads(first.metadata)["desc"] == "有异物"
    assert capsys.readouterr().err.count("took 'desc' for `text`") == 1


def test_weibo_columns(read):
    [post] = read(
        "a.csv", "微博id,微博正文,头条文章url,发布时间\nOa1Bc2De3,夜跑,,2024-05-07 21:40\n"
    )
    assert (post.id, post.text, post.published) == ("Oa1Bc2De3", "夜跑", "2024-05-07 21:40")


@pytest.mark.parametrize("own", ["comment_id", "unknown"])
def test_comments_on_one_post_do_not_replace_each_other(read, own):
    rows = [{own: f"c0000{n}", "note_id": "66a001", "content": f"评论{n}"} for n in range(3)]
    assert len({one.id for one in read("a.json", rows)}) == 3


def test_a_guess_never_displaces_a_field(read):
    sent = {
        "url": "http://a.test/",
        "text": "",
        "title": "题",
        "summary": "摘",
        "note_id": "66a001",
    }
    assert read("a.json", sent) == [document_from(sent)]


def test_an_export_reads_back_unchanged(read):
    sent = {"id": "1", "title": "题", "metadata": {"summary": "摘", "created_at": "2024-05-06"}}
    exported = sent | {"duplicate_group": "g", "spam_score": 0, "ingested": "2024-05-07"}
    assert read("a.json", exported) == [document_from(sent)]


def test_an_unknown_body_column_is_found_or_missed_aloud(read, capsys):
    found, missed = read("a.csv", "title,zw,n\n停水,明天全市停水，请储水。,1\n停电,无,2\n")
    assert (found.text, missed.text) == ("明天全市停水，请储水。", "")
    said = capsys.readouterr().err
    assert "took 'zw' for `text`" in said and "no column was taken for `text`" in said


def test_a_spreadsheets_count_of_days_is_a_date(read):
    assert read("a.csv", "正文,日期\n夜跑,45356.5\n")[0].published == "2024-03-05T12:00:00"


def test_a_time_that_cannot_be_placed_costs_only_the_date(read, capsys):
    [post] = read("a.csv", "正文,发布时间\n夜跑,昨天 12:30\n")
    assert post == document_from({"text": "夜跑", "original_published": "昨天 12:30"})
    assert "a.csv:2: it goes in without a date" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("written", "texts"),
    [
        (['"好"是他说的', "末行"], None),
        (['"没有合上', "中间", '这里合上"'], None),
        (["首行", '"没有合上'], None),
        (['"两\n行""字"""', '"有\t格"'], ['两\n行"字"', "有\t格"]),
    ],
)
@pytest.mark.parametrize("row", ["{}\t{}\n", "{}\t{}\tx\r\n"])
def test_quotes_in_tsv(read, written, texts, row):
    rows = [row.format(*one) for one in [("id", "text"), *enumerate(written)]]
    assert [one.text for one in read("a.tsv", "".join(rows))] == (texts or written)


@pytest.mark.parametrize("price", ["€5", "5€", "€欧"])
def test_the_euro_sign_in_gbk(read, price):
    text = f"受台风影响，港口的渡轮全部停航一天，退票{price}"
    content = b"\x80".join(part.encode("gbk") for part in f"text\n{text}".split("€"))
    assert read("a.csv", content)[0].text == text


@pytest.mark.parametrize(
    ("name", "pack"), [(b"br", partial(brotli.compress, quality=1)), (b"zstd", zstandard.compress)]
)
def test_compressed_pages_in_a_warc(read, name, pack):
    html = "<p>港口今天早晨恢复通航。</p>".encode()
    bodies = [pack(html), html, b"\xff" * 20, pack(html)[:-9], pack(b"a" * (21 << 20))]
    header = b"Content-Encoding: %b\r\n" % name
    warc = b"".join(warc_head(header, len(body)) + body + b"\r\n\r\n" for body in bodies)
    packed, plain, damaged, cut, large = read("a.warc", warc)
    assert packed.text == plain.text == "港口今天早晨恢复通航。"
    assert "damaged" in str(damaged) and "cut short" in str(cut) and "20 MB" in str(large)


def test_pdf_and_word_files_are_a_document_each(read, tmp_path):
    files = {"通知.pdf": pdf(page((12, "明天停水。"))), "通知.docx": docx(paragraph("明天停水。"))}
    for name, content in files.items():
        expected = {"id": f"file://{tmp_path / name}", "title": "通知", "text": "明天停水。"}
        assert read(name, content) == [document_from(expected)]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("header", ["title,text", "标题,正文"])
def test_a_stray_nul_does_not_change_the_encoding(read, encoding, header):
    content = f"{header}\n港口\0复航,受台风影响，港口的渡轮全部停航一天。\n".encode(encoding)
    assert read("a.csv", content)[0].text == "受台风影响，港口的渡轮全部停航一天。"
