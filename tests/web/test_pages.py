from base64 import b64decode
from datetime import UTC

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wenliu.web.dates import CHINA, find_time
from wenliu.web.decoding import decode_page
from wenliu.web.pages import extract_page

STORY = [
    "青禾市地铁三号线今天上午正式开通运营。线路全长二十八公里，设车站二十一座。",
    "运营方表示，工作日高峰时段发车间隔为四分钟，开通首周乘客可享受半价优惠。",
]
TRADITIONAL = "青禾市地鐵三號線今天上午正式開通運營，沿線十二條公車路線也將同步調整，方便居民轉乘。"


def test_an_article_comes_without_the_furniture_around_it():
    page = extract_page(
        f"""<title>地铁三号线开通_本地新闻_青禾网</title><h1><a href="/">青禾网</a></h1>
        <div class="with-sidebar"><div class="title">地铁三号线开通</div>
        <span>2024-03-05 06:30:15 来源：青禾日报</span>
        <div><p>{STORY[0]}<script>track()</script></p><p>{STORY[1]}</p>
          <p style="display: none">隐藏的文字</p><h3>相关阅读</h3>
          <ul><li><a href="a.html#c">二号线延长段明年动工，沿线房价应声上涨</a></ul></div>
        <div id="commentList">
          <p>终于开通了，以后上班再也不用挤公交车了，真是太方便了。</p></div></div>""",
        "http://a.test/news/",
    )
    assert (page.title, page.text) == ("地铁三号线开通", "\n".join(STORY))
    assert page.published == "2024-03-05T06:30:15+08:00"
    assert page.links == ["http://a.test/", "http://a.test/news/a.html"]


def test_a_chinese_time_without_a_zone_is_in_china():
    page = extract_page(
        '<html lang="zh-CN"><title>港口复航</title><h1>港口复航</h1><div class="info">2024年3月5日 '
        "06:30 来源：青禾日报</div><p>港口今晨恢复通航。</p><footer>© 2001-2026</footer></html>"
    )
    assert page.published == "2024-03-05T06:30:00+08:00"
    assert page.text == "港口今晨恢复通航。"


def test_a_call_to_scan_a_code_is_no_part_of_the_text():
    html = f'<div><p>{STORY[0]}</p></div><div class="qr_code_pc"><p>扫码关注</p></div>'
    assert extract_page(html).text == STORY[0]


def test_a_date_in_the_story_is_not_its_time():
    assert extract_page("<h1>回顾</h1><p>2001年7月13日，申办成功。</p>").published == ""


@pytest.mark.parametrize(
    ("text", "zone", "expected"),
    [
        ("2024-03-05T06:30:00.123Z", CHINA, "2024-03-05T06:30:00+00:00"),
        ("2024-03-05T06:30:00+05:30", UTC, "2024-03-05T06:30:00+05:30"),
        ("Tue, 05 Mar 2024 06:30:00 -0500", CHINA, "2024-03-05T06:30:00-05:00"),
        ("Tue, 05 Mar 2024 06:30:00 CST", CHINA, "2024-03-05T06:30:00+08:00"),
        ("Tue, 05 Mar 2024 06:30:00 CST", UTC, "2024-03-05T06:30:00-06:00"),
        ("Posted March 5th, 2024 at 6:30 p.m. EST", UTC, "2024-03-05T18:30:00-05:00"),
        ("2024年3月5日 星期二 下午6:30", CHINA, "2024-03-05T18:30:00+08:00"),
        ("2024年03月05日06:30", CHINA, "2024-03-05T06:30:00+08:00"),
        ("5\xa0Mar\xa02024  06:30", UTC, "2024-03-05T06:30:00+00:00"),
        ("2024/3/5", CHINA, "2024-03-05T00:00:00+08:00"),
        ("2024-13-45", UTC, None),
        ("03/05/2024", UTC, None),
    ],
)
def test_times(text, zone, expected):
    found = find_time(text, zone)
    assert (found and found[0].isoformat()) == expected


def test_a_gb2312_label_covers_all_of_gbk():
    content = b64decode("PHRpdGxlPoa0iEDpX8S7PC90aXRsZT48cD6GtIhAvfHM7OlfxLuhozwvcD4=")
    assert extract_page(decode_page(content, "text/html; charset=gb2312")).title == "喆園開幕"


@pytest.mark.parametrize(
    ("text", "encoding", "label", "header"),
    [
        (TRADITIONAL, "big5", "big5", ""),
        (TRADITIONAL, "big5", "", ""),
        (STORY[0], "gbk", "", ""),
        (STORY[0], "gbk", "gbk", "text/html; charset=ISO-8859-1"),
        (STORY[0], "gbk", "utf-8", ""),
        (STORY[0], "utf-8", "gb2312", ""),
        (STORY[0], "utf-16", "", ""),
        ("The café’s crêpes are “très bon”, says André.", "cp1252", "iso-8859-1", ""),
        ("Die Straße ist schön.", "cp1252", "iso-8859-1", ""),
    ],
)
def test_encodings(text, encoding, label, header):
    html = f'<meta charset="{label}"><p>{text}</p>'
    assert decode_page(html.encode(encoding), header) == html


@pytest.mark.parametrize(
    ("content", "header", "text"),
    [
        ("联通".encode("gbk"), "gbk", "联通"),
        ("陆谢".encode("gbk"), "gb2312", "陆谢"),
        ('<meta charset="gbk">地鐵'.encode("big5"), "big5", "地鐵"),
        (f'<meta charset="gbk">{STORY[0]}'.encode()[:-1], "utf-8", STORY[0][:-1]),
        (f'<script charset="gbk"></script>{STORY[0]}'.encode()[:-1], "", STORY[0][:-1]),
        (STORY[0].encode(), "gbk", STORY[0]),
        ("喆园".encode("gbk") + b"\x80", "csgb2312", "喆园€"),
        ("地鐵".encode("big5"), "cn-big5", "地鐵"),
        ("地铁".encode("utf-16-le"), "utf-16", "地铁"),
        ("地下鉄".encode("iso2022_jp"), "iso-2022-jp", "地下鉄"),
    ],
)
def test_the_header_wins_unless_the_bytes_disprove_it(content, header, text):
    assert text in decode_page(content, f"text/html; charset={header}")


def test_a_query_is_encoded_as_its_page_is():
    page = extract_page('<a href="/文?q=中文&a=%20">x</a>', "http://a.test/", encoding="gbk")
    assert page.links == ["http://a.test/%E6%96%87?q=%D6%D0%CE%C4&a=%20"]


def test_the_value_of_a_robots_setting_is_no_directive():
    page = extract_page('<meta name="robots" content="max-image-preview: none, nofollow">')
    assert page.robots == {"nofollow"}


PIECES = "<p> </p> <div> </div> <a href=x> <h1> <table><td> <nav> <title> <frameset> <br> 文 word"


@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=5), max_size=25))
def test_any_markup_is_read(pieces):
    page = extract_page("".join(pieces), "http://a.test/")
    assert all(link.startswith("http") for link in page.links)
    assert page.text == page.text.strip()
