"""A feed's item is one document, and only news alerts."""

from datetime import UTC, datetime

import pytest

from tests.frontier.pages import BRIDGE, TIME, feed, item, redirect, story
from tests.support.site import Answer

NOTICES = {
    "柳湾片区周二停水": "因更换阀门，柳湾片区周二上午停水四小时。",
    "石桥街道水压偏低": "泵站检修期间，石桥街道高层住户水压偏低。",
    "北岭水厂恢复供水": "抢修已经结束，北岭水厂今晨恢复供水。",
}
SERVICE = story(
    "供水服务", "自来水公司负责全市的供水、抄表和管网维护，请到各区营业厅办理。", time=""
)
LATER = "2024-05-07T10:00:00+08:00"


@pytest.mark.parametrize(
    ("link", "guid"),
    [
        *(("/service", ""), ("/service", "n{}"), ("/service#{}", "x"), ("/go/{}", "x")),
        *(("/copy/{}", ""), ("", "x")),
    ],
)
@pytest.mark.parametrize("window", [1, 3])
def test_items_that_lead_to_one_page_stay_apart(crawl, serve, link, guid, window):
    items = [
        item(title, link.format(n), summary, f"2024-05-0{n + 1} 08:00", guid.format(n))
        for n, (title, summary) in enumerate(NOTICES.items())
    ]
    site = serve({"/service": SERVICE, "*": redirect("/service", 301)})
    site.pages |= {f"/copy/{n}": f'<link rel="canonical" href="/service">{SERVICE}' for n in "012"}
    for start in range(3):
        site.pages["/f"] = feed(*items[start : start + window])
        crawl(f"{site.url}/f")
    found = {one.title: one.text.partition("\n")[0] for one in crawl.documents.values()}
    assert (found, len(crawl.documents)) == (NOTICES, 3)


def test_an_item_that_names_a_section_gets_its_text(crawl, serve):
    sections = "".join(f"<h2>{title}</h2><p>{text}</p>" for title, text in NOTICES.items())
    site = serve({"/log": f"<h1>供水服务</h1>{sections}"})
    site.pages["/f"] = feed(*(item(title, f"/log#{n}") for n, title in enumerate(NOTICES)))
    crawl(f"{site.url}/f")
    assert {one.title: one.text for one in crawl.documents.values()} == NOTICES


@pytest.mark.parametrize(
    ("link", "guid", "time"),
    [
        ("/a?id=1&sig={}", "", ""),
        ("/a?k={}", "", TIME),
        ("/a?k={}", "7", ""),
        ("/{}/a", "{}", TIME),
    ],
)
def test_a_link_that_is_signed_anew_is_the_same_item(crawl, serve, link, guid, time):
    site = serve({"*": story()})
    for signature in ("abc", "def", "ghi"):
        entry = item("云栖大桥封闭检修", link.format(signature), "", time, guid.format(signature))
        site.pages["/f"] = feed(entry)
        crawl(f"{site.url}/f")
    assert len(crawl.writes) == 1
    assert site.paths[-1] == link.format("ghi")


@pytest.mark.parametrize(
    ("link", "guid", "time"), [("", "7", LATER), ("", "", TIME), ("/404", "", TIME)]
)
def test_a_correction_replaces_its_item(crawl, serve, link, guid, time):
    site = serve({"/f": feed(item("柳湾片区周二停水", link, "停水四小时。", TIME, guid))})
    crawl(f"{site.url}/f")
    site.pages["/f"] = feed(item("柳湾片区周三停水", link, "停水六小时。", time, guid))
    crawl(f"{site.url}/f")
    [document] = crawl.documents.values()
    assert (document.title, document.text) == ("柳湾片区周三停水", "停水六小时。")


@pytest.mark.parametrize("order", [("/f", "/list"), ("/list", "/f")])
@pytest.mark.parametrize(
    ("in_feed", "on_page"), [(TIME, ""), (TIME, "2024-05-06"), ("2024-05-06", "2024-05-06 09:30")]
)
def test_the_better_time_wins_between_sources(crawl, serve, order, in_feed, on_page):
    title = "云栖大桥封闭检修"
    site = serve({"/a": story(time=on_page), "/f": feed(item(title, "/a", time=in_feed))})
    site.pages["/list"] = f'<li><a href="/a">{title}</a> 2024-05-05</li>'
    for path in order:
        crawl(site.url + path, list_page=path == "/list")
    site.pages["/a"] = story(title, *BRIDGE, "完。", time=on_page)
    crawl(site.url + order[1])
    assert [(one.published, one.text[-2:]) for one in crawl.documents.values()] == [(TIME, "完。")]


def test_only_news_is_sent_to_alerts(crawl, serve):
    def loud():
        return sorted(one.document.title for one in crawl.writes if not (one.silent or one.delete))

    items = [
        item("旧闻", "/旧闻"),
        item("旧讯", time=""),
        item("今日", "/今日", time=datetime.now(UTC).isoformat()),
    ]
    site = serve(
        {"/f": feed(*items), "*": Answer(status=403), "/%E6%97%A7%E9%97%BB": story("旧闻")}
    )
    url = f"{site.url}/f"
    assert (crawl(url, delete_gone=True).pages, loud()) == (3, ["今日"])
    assert (crawl(url, name="临溪日报").sent, loud()) == (6, ["今日"])
    for page in (Answer(status=404), story("旧闻")):
        site.pages["/%E6%97%A7%E9%97%BB"] = page
        crawl(url)
    site.pages["/f"] = feed(item("新到", "/new", time=datetime.now(UTC).isoformat()), *items)
    assert (crawl(url).pages, loud()) == (4, ["今日", "新到"])


def test_an_old_article_that_is_linked_late_is_no_news(crawl, serve):
    times = {"first": TIME, "old": "2019-03-01", "late": "2024-05-03", "new": "2024-06-01"}
    items = [item(name, f"/{name}", time=time) for name, time in times.items()]
    site = serve({f"/{name}": story(name, time="") for name in times})
    for count in range(1, 5):
        site.pages["/f"] = feed(*items[:count])
        crawl(f"{site.url}/f")
    assert {write.document.title for write in crawl.writes if not write.silent} == {"late", "new"}
