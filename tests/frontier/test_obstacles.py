"""Walls, temporary redirects and broken listings lose nothing, and show in the source."""

import pytest

from tests.frontier.pages import BRIDGE, feed, item, redirect, story
from tests.support.site import Answer, article
from wenliu.v1 import frontier_pb2 as pb

MAINTENANCE = "<title>系统维护</title><h1>系统维护</h1><p>网站正在升级，请稍后再来。</p>"
CHALLENGE = """<title>Just a moment...</title><meta name="robots" content="noindex,nofollow">
    <p>Verifying you are human. This may take a few seconds.</p>"""
TEASER = story("云栖大桥封闭检修", BRIDGE[0], end='<div class="subscribe">订阅后可阅读全文</div>')


def test_a_wall_never_replaces_a_stored_article(crawl, serve):
    site = serve(
        {"/a": story(), "/login": "<title>Hello</title><p>Who goes there?", "/m": MAINTENANCE}
    )
    site.pages["/"] = story("临溪日报首页", "今天天气晴朗，适合出行。" * 100)
    site.pages["/a"] = story(end='<a href="/dead">旧链接</a>')
    url = f"{site.url}/a"
    crawl(url, delete_gone=True)
    for wall, cause in [
        ("<html></html>", "empty"),
        (MAINTENANCE, "maintenance"),
        (CHALLENGE, "captcha"),
        (TEASER, "paywall"),
        ("<p>该内容已被发布者删除", "removed"),
        (
            "<title>Wartungsarbeiten</title><p>Wir sind in wenigen Minuten wieder da.",
            "Wartungsarbeiten",
        ),
        ("<title>云栖大桥封闭检修</title><p>加载中", "missing"),
        (redirect("/login"), "wall"),
        (redirect("/m", 301), "maintenance"),
        (redirect("/missing", 307), "404"),
    ]:
        site.pages["/a"] = wall
        source = crawl(url)
        assert not source.healthy
        assert cause in source.last_error
    site.pages["/a"] = story(end='<a href="/dead">旧链接</a>')
    source = crawl(url)
    assert (source.healthy, source.blocked, source.failed, len(crawl.writes)) == (True, 0, 1, 1)


def test_an_edited_article_is_no_wall_and_resend_takes_a_page_as_it_is(crawl, serve):
    site = serve({"/": story()})
    crawl(site.url)
    site.pages["/"] = story("更正：大桥暂不封闭", "检修计划已经取消，大桥照常通行。")
    assert crawl(site.url).healthy
    site.pages["/"] = "<title>留言</title><p>这一页从此改作留言板。"
    assert not crawl(site.url).healthy
    assert crawl(site.url, resend=True).healthy
    assert crawl.documents["/"].title == "留言"


def test_a_wall_never_replaces_what_a_feed_says(crawl, serve):
    walls = [MAINTENANCE, CHALLENGE, redirect("/"), story("消息3", BRIDGE[0], "订阅后可阅读全文。")]
    site = serve({f"/{n}": wall for n, wall in enumerate(walls)} | {"/": story()})
    site.pages["/feed"] = feed(*(item(f"消息{n}", f"/{n}", "摘要") for n in range(4)))
    source = crawl(f"{site.url}/feed")
    found = {path: (one.title, one.text) for path, one in crawl.documents.items()}
    assert found == {f"/{n}": (f"消息{n}", "摘要") for n in range(4)}
    assert (source.healthy, source.blocked) == (False, 4)
    site.pages["/0"] = story("消息0")
    crawl(f"{site.url}/feed")
    assert crawl.documents["/0"].text == "\n".join(BRIDGE)


def test_a_sites_own_login_page_is_passed_over(crawl, serve):
    site = serve({"/": article("home", "/in"), "/in": "<title>登录</title><p>用户名<p>密码"})
    source = crawl(site.url)
    assert (source.healthy, source.skipped, list(crawl.documents)) == (True, 1, ["/"])


@pytest.mark.parametrize("status", [302, 307])
def test_a_temporary_redirect_neither_removes_nor_doubles(crawl, serve, status):
    site = serve({"/": article("home", "/a"), "/a": story(), "/mirror": story()})
    site.pages["/other"] = story("另一篇报道", "今天天气晴朗，适合出行。")
    crawl(site.url, delete_gone=True)
    for target, failed in (("/mirror", 0), ("/other", 1)):
        site.pages["/a"] = redirect(target, status)
        assert crawl(site.url).failed == failed
    assert len(crawl.writes) == 2


def test_a_page_that_moves_for_good_takes_its_new_url(crawl, serve):
    site = serve({"/": article("home", "/a"), "/a": story(), "/b": story()})
    crawl(site.url, delete_gone=True)
    site.pages["/a"] = redirect("/b", 301)
    crawl(site.url)
    assert set(crawl.documents) == {"/", "/b"}
    assert all(write.silent for write in crawl.writes if not write.delete)


def test_the_target_of_a_temporary_redirect_does_not_stay_a_seed(crawl, serve):
    mirror = serve({"/f": feed(item("快讯"))}, host="127.0.0.2")
    site = serve({"/f": redirect(f"{mirror.url}/f")})
    assert crawl(f"{site.url}/f", hosts=[mirror.host]).pages == 1
    site.pages["/f"] = mirror.pages["/f"]
    assert crawl(f"{site.url}/f").pages == 1
    assert mirror.paths == ["/f"]


def test_a_feed_that_turns_into_something_else_is_failing(crawl, serve):
    whole = feed(item("甲"), item("乙", summary="很长的摘要"))
    site = serve({"/f": feed(), "/a": story()})
    assert crawl(f"{site.url}/f").healthy
    for broken, cause in [
        (article("home", "/a"), "should be a feed"),
        (whole._replace(body=whole.body.partition("的摘要")[0]), "cut off"),
    ]:
        site.pages["/f"] = broken
        source = crawl(f"{site.url}/f")
        assert not source.healthy
        assert cause in source.last_error
    assert [one.title for one in crawl.documents.values()] == ["甲"]


MENU = """<div class="top"><a href="/">临溪日报</a><a href="/about">About</a>
    <a href="/local/">本地</a><a href="/money/">财经</a></div><nav><a href="/7">体育</a></nav>"""


def test_a_list_gives_its_articles_and_fails_without_any(crawl, serve):
    rows = "".join(
        f'<li><a href="/{n}">大桥检修的第{n}篇报道</a><span>2024-05-0{n}</span></li>' for n in "12"
    )
    site = serve({"/list": f'{MENU}<ul>{rows}</ul><a href="?p=2">下一页</a>', "*": story(time="")})
    crawl(f"{site.url}/list", list_page=True)
    assert {path: one.published[:10] for path, one in crawl.documents.items()} == {
        "/1": "2024-05-01",
        "/2": "2024-05-02",
    }
    site.pages["/list"] = MENU
    source = crawl(f"{site.url}/list")
    assert (source.healthy, source.state, source.pages) == (False, pb.Source.DONE, 2)
    assert "no links" in source.last_error


def test_a_sitemap_may_take_50_mb_and_pad_its_urls(crawl, serve):
    site = serve({"/a": story()})
    xml = f"<urlset><url><loc><![CDATA[ {site.url}/a ]]></loc></url>{' ' * (21 << 20)}</urlset>"
    site.pages["/map"] = Answer(xml, headers={"Content-Type": "text/xml"})
    assert crawl(f"{site.url}/map").pages == 1
