"""Articles over several pages, and in PDF and Word files."""

import pytest

from tests.frontier.pages import BRIDGE, TIME, feed, item, story
from tests.reading.test_attachments import docx, paragraph
from tests.support.site import Answer, article

TITLE = "云栖大桥封闭检修"


def paged(paths, label="下一页"):
    pagers = [f'<div class="pages"><a href="{path}">{label}</a></div>' for path in paths[1:]]
    titles = [TITLE, f"{TITLE}(2)", f"{TITLE}（三）"]
    return {
        path: story(title, text, end=pager)
        for path, title, text, pager in zip(paths, titles, BRIDGE, [*pagers, ""], strict=True)
    }


@pytest.mark.parametrize(
    ("paths", "label"),
    [
        (["/n/77.html", "/n/77_2.html", "/n/77_3.html"], "下一页"),
        (["/n/t7.htm", "/n/t7_1.htm", "/n/t7_2.htm"], "下页 >"),
        (["/n/7-1.html", "/n/7-2.html", "/n/7-3.html"], "下一頁"),
        (["/news/77", "/news/77?page=2", "/news/77?page=3"], "Next page »"),
        (["/bridge/", "/bridge/2/", "/bridge/3/"], "Next"),
        (["/?id=7", "/?id=7&page=2", "/?id=7&page=3"], "»"),
    ],
)
def test_later_pages_join_the_first(crawl, serve, paths, label):
    site = serve({"/f": feed(item(TITLE, paths[0])), **paged(paths, label)})
    crawl(f"{site.url}/f")
    assert [(one.title, one.text) for one in crawl.documents.values()] == [
        (TITLE, "\n".join(BRIDGE))
    ]


def test_a_later_page_gives_no_document_and_its_loss_cuts_none_short(crawl, serve):
    site = serve(paged(["/a.html", "/a_2.html", "/a_3.html"]))
    site.pages["/"] = article("home", "/a_3.html")
    crawl(site.url)
    site.pages["/"] = article("home", "/a.html", "/a_2.html")
    crawl(site.url)
    site.pages["/a_3.html"] = Answer(status=403)
    crawl(site.url)
    assert set(crawl.documents) == {"/", "/a.html"}
    assert crawl.documents["/a.html"].text == "\n".join(BRIDGE)
    assert crawl.urls(site.url)["/a.html"].reason == "page 3: HTTP 403"


def test_the_next_article_is_no_later_page(crawl, serve):
    site = serve({"/n/1": story(end='<a rel="next" href="/n/2">下一页</a>')})
    site.pages["/n/2"] = story("港口复航", "港口今晨恢复通航，首班客轮已经出发。")
    assert crawl(f"{site.url}/n/1").pages == 2
    assert crawl.documents["/n/1"].text == "\n".join(BRIDGE)


def test_files_are_read_or_else_keep_their_links_text(crawl, serve):
    links = '<a href="/get?file=1">年度报告</a> <a href="/bad.pdf">停水通知全文</a>'
    pdf = {"Content-Type": "application/pdf"}
    site = serve({"/": story(end=links), "/bad.pdf": Answer("%PDF-1.7 cut", headers=pdf)})
    word = {"Content-Type": "application/octet-stream"}
    site.pages["/get?file=1"] = Answer(
        docx("".join(map(paragraph, (TITLE, *BRIDGE)))), headers=word
    )
    crawl(site.url)
    assert BRIDGE[2] in crawl.documents["/get?file=1"].text
    assert crawl.documents["/bad.pdf"].title == "停水通知全文"
    assert "PDF" in crawl.urls(site.url)["/bad.pdf"].reason


def test_the_files_of_a_feeds_article_are_read_and_not_those_of_its_footer(crawl, serve):
    links = '<a href="/get?id=1">方案.docx</a><footer><a href="/licence.pdf">执照</a></footer>'
    site = serve({"/f": feed(item(TITLE, "/a")), "/a": story(end=links)})
    word = {"Content-Type": "application/msword"}
    site.pages["/get?id=1"] = Answer(docx(paragraph("绕行方案")), headers=word)
    crawl(f"{site.url}/f")
    file = crawl.documents["/get?id=1"]
    assert (file.text, file.published, len(site.paths)) == ("绕行方案", TIME, 3)
