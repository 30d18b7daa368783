"""Walls in words that no rule knows, and the short articles that must not pass for them."""

import pytest

from tests.frontier.pages import feed, item, redirect, story
from wenliu_services.frontier import fetcher

HEADLINES = [f"云栖大桥检修的第{n}篇报道" for n in range(5)]
HOME = "<title>临溪日报</title>" + "".join(
    f'<li><a href="/n/{n}.html">{title}</a>' for n, title in enumerate(HEADLINES)
)


def wall(request):
    code = f"{hash(request.path) % 16**12:012x}0"
    return f"<title>访问提示</title><p>非工作时间本站仅限校内访问。<p>编号 {code}"


@pytest.mark.parametrize("a_round", [1, 64])
@pytest.mark.parametrize("answer", [wall, redirect("/tip")], ids=["in place", "redirect"])
def test_one_text_at_many_urls_is_a_wall(crawl, serve, monkeypatch, a_round, answer):
    monkeypatch.setattr(fetcher, "MAX_URLS_PER_ROUND", a_round)
    site = serve({"/": HOME, "/tip": wall, "*": answer})
    source = crawl(site.url)
    assert (list(crawl.documents), source.pages) == (["/"], 1)
    assert (source.healthy, source.blocked) == (False, 5)
    assert "访问提示" in source.last_error
    site.pages |= {f"/n/{n}.html": story(title) for n, title in enumerate(HEADLINES)}
    source = crawl(site.url)
    assert (source.healthy, source.blocked, len(crawl.documents)) == (True, 0, 6)


def test_a_feeds_titles_take_the_place_of_a_wall_that_was_stored(crawl, serve, monkeypatch):
    monkeypatch.setattr(fetcher, "MAX_URLS_PER_ROUND", 1)
    site = serve({"/f": feed(*(item(f"消息{n}", f"/{n}") for n in range(4))), "*": wall})
    assert crawl(f"{site.url}/f").blocked == 4
    found = {path: (one.title, one.text) for path, one in crawl.documents.items()}
    assert found == {f"/{n}": (f"消息{n}", "") for n in range(4)}


def test_a_notice_is_not_the_article_that_a_list_names(crawl, serve):
    site = serve({"/": HOME, "/n/0.html": wall, "*": story()})
    assert crawl(site.url, list_page=True).blocked == 1
    assert "/n/0.html" not in crawl.documents


def test_a_captcha_before_a_sites_new_articles_makes_it_failing(crawl, serve):
    site = serve({"/": HOME, "*": "<title>Just a moment...</title>"})
    assert not crawl(site.url).healthy


def test_short_articles_stay_under_several_urls_or_with_other_figures(crawl, serve):
    pages = {f"/{n}/notice": story("停水通知", "明天停水。", time="") for n in range(3)}
    links = "".join(f'<a href="{path}">停水通知</a>' for path in pages)
    others = dict.fromkeys(["/us", "/us/", "/us.html?from=a"], story("本报", "创刊已久。", time=""))
    others |= {f"/p{n}": story("菜价", f"白菜每斤{n}.5元。", time="") for n in range(3)}
    links += "".join(f'<a href="{path}">看</a>' for path in others)
    site = serve({"/": links, **pages, **others})
    assert (crawl(site.url).blocked, len(crawl.documents)) == (0, 10)
