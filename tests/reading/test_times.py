from datetime import UTC
from zoneinfo import ZoneInfo

import pytest

from wenliu.core.time_formats import CHINA
from wenliu.core.times import parse_time
from wenliu.errors import InvalidInput
from wenliu.readers.fields import Columns
from wenliu.storage import checks
from wenliu.web.dates import find_time
from wenliu.web.pages import extract_page

WRITTEN = {
    "May 6, 2024 9:05 a.m. ET": "2024-05-06T09:05:00-04:00",
    "Jan. 6, 2024, 9:05 a.m. ET": "2024-01-06T09:05:00-05:00",
    "9:05 AM EDT, Mon May 6, 2024": "2024-05-06T09:05:00-04:00",
    "May 6, 2024 at 3 pm": "2024-05-06T15:00:00+08:00",
    "Sept. 6, 2024 12am PT": "2024-09-06T00:00:00-07:00",
    "Mon 6 May 2024 14.30 BST": "2024-05-06T14:30:00+01:00",
    "Mon 6 Jan 2025 14.30 AEDT": "2025-01-06T14:30:00+11:00",
    "May 5, 2024 9:30 p.m. Eastern Time": "2024-05-05T21:30:00-04:00",
    "周一, 06 5月 2024 09:30:00 +0800": "2024-05-06T09:30:00+08:00",
    "星期三, 06 十一月 2024 09:30:00 GMT": "2024-11-06T09:30:00+00:00",
    "2024-05-06T09:30:00+09:00[Asia/Tokyo]": "2024-05-06T09:30:00+09:00",
    "6 May 2024 09:05 IST": "2024-05-06T09:05:00+05:30",
    "6th of March 2024, 9:05pm (AEDT)": "2024-03-06T21:05:00+11:00",
    "Mon, 06 May 24 09:05:00 GMT": "2024-05-06T09:05:00+00:00",
    "Mon, 06 May 2024 09:05:00 -0000": "2024-05-06T09:05:00+00:00",
    "06-May-99": "1999-05-06T00:00:00+08:00",
    "24-05-06 09:05": "2024-05-06T09:05:00+08:00",
    "24年5月6日 下午3点": "2024-05-06T15:00:00+08:00",
    "2024年5月6日 中午12:30": "2024-05-06T12:30:00+08:00",
    "Fri May 16 11:16:00 +0800 2025": "2025-05-16T11:16:00+08:00",
    "Fri May 16 11:16:00 CST 2025": "2025-05-16T11:16:00+08:00",
    "Fri May 16 2025 11:16:00 GMT+0900 (JST)": "2025-05-16T11:16:00+09:00",
    "2025-05-16 11:16:00 +0800 CST": "2025-05-16T11:16:00+08:00",
    "2025-05-16 11:16 GMT+7": "2025-05-16T11:16:00+07:00",
    "20250506111600": "2025-05-06T11:16:00+08:00",
    "25/12/2024 11:16": "2024-12-25T11:16:00+08:00",
    "1714960800.0": "2024-05-06T02:00:00+00:00",
}


@pytest.mark.parametrize("text", WRITTEN)
def test_records_and_pages_read_a_time_alike(text):
    assert parse_time(text, CHINA).isoformat() == WRITTEN[text]
    assert find_time(text, CHINA).moment.isoformat() == WRITTEN[text]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "昨天 12:30",
            "05-06",
            "May 6",
            "2024",
            "12:30",
            "5/6/24",
            "24-05-06 09:05",
            "2024-13-01",
        ),
        *("6 May 2024 09:05 XYZT", "6 May 2024 09:05 CST", "2024-05", "9" * 30),
    ],
)
def test_a_time_that_cannot_be_placed_is_refused(text):
    with pytest.raises(InvalidInput):
        parse_time(text, UTC)


def test_an_unknown_zone_gives_only_the_day():
    assert not find_time("6 May 2024 09:05 XYZT", UTC).has_clock


def test_the_local_zone_settles_a_shared_name():
    time = parse_time("6 May 2024 09:05 IST", ZoneInfo("Europe/Dublin"))
    assert time.isoformat() == "2024-05-06T09:05:00+01:00"


def test_a_reading_time_is_no_time_of_day():
    assert not find_time("May 6, 2024 · 5 min read", UTC).has_clock


@pytest.mark.parametrize(
    "byline",
    [
        "<div>Updated May 7, 2024 8:00 am | Published May 6, 2024 9:05 am</div>",
        "<div>Last updated: May 7, 2024 8:00 am</div><div>May 6, 2024 9:05 am</div>",
        "<dl><dt>Updated</dt><dd>May 7, 2024</dd><dt>Published</dt><dd>6 May 2024 9:05</dd></dl>",
        '<p>Updated <time datetime="2024-05-07T08:00Z"></time> <time datetime="2024-05-06T09:05Z">',
        "<div>更新时间：2024-05-07 08:00 发布时间：2024-05-06 09:05</div>",
        "<div>Updated 9:05 AM, Mon May 6, 2024</div>",
        '<script>var ct = "1714986300";</script>',
        "<script>var createTime = '2024-05-06 09:05';</script>",
    ],
)
def test_when_a_page_was_published(byline):
    text = "<p>The harbour opened again this morning, after three days of fog and wind.</p>" * 5
    page = extract_page(f"<title>Port opens</title><article><h1>Port opens</h1>{byline}{text}")
    assert page.published == "2024-05-06T09:05:00+00:00"


def test_the_first_start_records_the_machines_zone(store, monkeypatch):
    monkeypatch.setattr(checks, "machine_zone", lambda: ZoneInfo("Asia/Shanghai"))
    assert checks.recorded_timezone(store, None).key == "Asia/Shanghai"
    monkeypatch.undo()
    assert checks.recorded_timezone(store, ZoneInfo("Europe/Paris")).key == "Europe/Paris"
    assert checks.recorded_timezone(store, None).key == "Asia/Shanghai"


@pytest.mark.parametrize(
    ("written", "day"),
    [(2007, "2007-01-01"), ("2011-07", "2011-07-01"), ("2011年7月", "2011-07-01")],
)
def test_a_files_year_or_month_stands_for_its_first_day(written, day):
    book = {"title": "荒原狼", "publisher": "上海译文出版社，三联书店", "published": written}
    assert Columns().renamed(dict(book)) == book | {"published": day, "original_published": written}


def test_wechats_time_in_an_object_of_a_script():
    script = "<script>window.cgiDataNew = {create_time: JsDecode('2024-04-18 20:45')}</script>"
    assert extract_page(f"<p>修表铺还开着。{script}").published == "2024-04-18T20:45:00+08:00"


def test_neither_of_two_bylines_is_text():
    text = "The bridge will be closed for forty days while its cables are replaced."
    bylines = "<p>Updated May 7, 2024, 3 pm ET<p>Published May 6, 2024, 9:05 a.m. ET"
    page = extract_page(f"<h1>Bridge</h1>{bylines}<p>{text}")
    assert (page.published[:10], page.text) == ("2024-05-06", text)
