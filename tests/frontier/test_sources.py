import gzip
import threading

import pytest

from tests.support.site import Answer, article
from tests.support.waiting import eventually
from wenliu.errors import InvalidInput, NotFound, Overloaded
from wenliu.v1 import frontier_pb2 as pb

XML = {"Content-Type": "application/xml"}


def hub(size):
    pages = {f"/n/{n}": article(f"story {n}") for n in range(size)}
    return {"/": article("home", *pages), **pages}


def redirect(target):
    return Answer(status=301, headers={"Location": target})


def test_a_site_is_crawled_breadth_first_under_canonical_urls(crawl, serve):
    site = serve(
        {
            "/": article("home", "/a?utm_source=x", "/a#top", "/docs/b", "/moved", "/logo.png"),
            "/a": article("a", "/deep", "mailto:me@a.test"),
            "/docs/b": article("b", "c", head='<base href="/other/">'),
            "/other/c": article("c"),
            "/deep": article("deep", "/"),
            "/moved": redirect("/new"),
            "/new": article("new"),
        }
    )
    source = crawl(site.url, delay_seconds=0.001)
    assert set(site.paths[-2:]) <= {"/deep", "/other/c", "/new"}
    assert sorted(site.paths) == sorted(site.pages)
    assert set(crawl.documents) == set(site.pages) - {"/moved"}
    assert (source.state, source.healthy, source.pages) == (pb.Source.DONE, True, 6)
    assert (crawl.documents["/a"].source, crawl.documents["/a"].links) == (
        site.host,
        [f"{site.url}/deep"],
    )
    assert site.connections == 1


def test_rel_canonical_names_the_document_but_cannot_swallow_a_site(crawl, serve):
    other = serve(host="127.0.0.2")

    def names(url, title):
        return article(title, head=f'<link rel="canonical" href="{url}">')

    site = serve(
        {
            "/": article("home", "/s?view=print", "/s?view=amp", "/wrong", "/foreign", "/only"),
            "/s?view=print": names("/s", "print"),
            "/s?view=amp": names("/s", "amp"),
            "/s": names("/s", "story"),
            "/wrong": names("/", "wrong"),
            "/foreign": names(f"{other.url}/theirs", "foreign"),
            "/only": names("/missing", "only"),
        }
    )
    crawl(site.url)
    titles = {path: document.title for path, document in crawl.documents.items()}
    assert titles == {
        "/": "home",
        "/s": "story",
        "/wrong": "wrong",
        "/foreign": "foreign",
        "/missing": "only",
    }


def test_a_list_page_gives_only_what_it_links_to(crawl, serve):
    listing = '<a href="/about">About</a><ul class="news"><li><a href="/1">One</a></ul>'
    story = '<h2>Right</h2><p id="t">Body<i>Advert</i></p><p>Other</p><b>2024/3/5 8:00</b>'
    site = serve({"/list": listing, "/1": story + "<a href=/2>2</a>"})
    selectors = pb.PageSelectors(links=".news", title="h2", text="#t", published="b", remove="i")
    crawl(f"{site.url}/list", list_page=True, selectors=selectors, name="paper")
    assert site.paths == ["/list", "/1"]
    [document] = crawl.documents.values()
    assert (document.title, document.text, document.source) == ("Right", "Body", "paper")
    assert document.published == "2024-03-05T08:00:00Z"


def test_a_feed_gives_pages_or_else_its_own_summaries(crawl, serve):
    site = serve({"/1": article("甲", "/unlisted"), "/2": Answer(status=403)})
    feed = f"""<?xml version="1.0" encoding="gb2312"?><rss version="2.0"><channel>
        <item><guid>x</guid><title>甲</title><link>{site.url}/1</link>
              <pubDate>Tue, 05 Mar 2024 06:30:00 CST</pubDate></item>
        <item><guid>x</guid><title>喆园</title><link>/2</link><pubDate>2024年3月5日</pubDate>
              <description>&lt;p&gt;今天开幕&lt;/p&gt;</description></item>
        <item><title>快讯</title><guid>y</guid></item></channel></rss>"""
    site.pages["/feed"] = Answer(feed.encode("gbk"), headers=XML)
    crawl(f"{site.url}/feed")
    assert sorted(site.paths) == ["/1", "/2", "/feed"]
    assert {(one.title, one.published) for one in crawl.documents.values()} == {
        ("甲", "2024-03-05T06:30:00+08:00"),
        ("喆园", "2024-03-05T00:00:00+08:00"),
        ("快讯", ""),
    }
    assert crawl.documents["/2"].text == "今天开幕"


def test_sitemaps_nest_and_may_be_zipped_in_either_way(crawl, serve):
    site = serve({"*": lambda request: article(request.path)})

    def urlset(*entries):
        urls = "".join(
            f"<url><loc>{site.url}{p}</loc><lastmod>{t}</lastmod></url>" for p, t in entries
        )
        return gzip.compress(f"<urlset>{urls}</urlset>".encode())

    index = "".join(f"<sitemap><loc>{site.url}/{name}.xml.gz</loc></sitemap>" for name in "ab")
    zipped = {"Content-Type": "application/x-gzip"}
    site.pages |= {
        "/map.xml": Answer(f"<sitemapindex>{index}</sitemapindex>", headers=XML),
        "/a.xml.gz": Answer(urlset(("/old?a=1&amp;b=2", "2001-01-01")), headers=zipped),
        "/b.xml.gz": Answer(
            urlset(("/new", "2024-01-01")), headers=zipped | {"Content-Encoding": "gzip"}
        ),
    }
    crawl(f"{site.url}/map.xml")
    assert set(crawl.documents) == {"/old?a=1&b=2", "/new"}


def test_max_pages_is_exact_and_can_be_raised(crawl, serve):
    site = serve(hub(30))
    site.pages["/"] = article("home", "/dead/1", "/dead/2", *site.pages)
    assert crawl(site.url, max_pages=10).pages == len(crawl.documents) == 10
    assert len(site.paths) <= 12
    assert crawl(site.url, max_pages=15).pages == len(crawl.writes) == 15


def test_depth_and_patterns_bound_a_crawl(crawl, serve):
    site = serve({"*": lambda r: article(r.path, f"{r.path}a", f"{r.path}?print=1")})
    crawl(site.url, max_depth=2, exclude=["*?print=*"])
    assert site.paths == ["/", "/a", "/aa"]


def test_only_changed_pages_are_sent_again(crawl, serve):
    def tagged(request):
        if request.headers.get("If-None-Match") == '"v1"':
            return Answer(status=304)
        return Answer(article("tagged"), headers={"ETag": '"v1"'})

    stamp = "Tue, 05 Mar 2024 06:30:00 GMT"
    dated = Answer(article("dated"), headers={"Last-Modified": stamp})
    site = serve(
        {"/": article("home", "/t", "/d", "/e"), "/t": tagged, "/d": dated, "/e": article("e")}
    )
    crawl(site.url)
    site.pages["/e"] = article("edited")
    assert crawl(site.url).sent == len(crawl.writes) == 5
    assert crawl.documents["/e"].title == "edited"
    last = {request.path: request.headers for request in site.requests}
    assert (last["/t"]["If-None-Match"], last["/d"]["If-Modified-Since"]) == ('"v1"', stamp)
    assert crawl(site.url, resend=True).sent == 9


def test_a_standing_source_finds_new_pages_and_deletes_gone_ones(crawl, serve):
    site = serve(hub(2))
    assert crawl(site.url, every_seconds=0.05, delete_gone=True).pages == 3
    site.pages |= {"/": article("home", "/n/0", "/fresh"), "/fresh": article("fresh")}
    site.pages["/n/1"] = Answer(status=410)
    eventually(lambda: set(crawl.documents) == {"/", "/n/0", "/fresh"})
    eventually(lambda: crawl.source(site.url).gone == 1)
    assert crawl.urls(site.url)["/n/1"].state == pb.URL_GONE
    assert sum(write.document.id.endswith("/n/0") for write in crawl.writes) == 1


def test_pausing_keeps_the_queue_and_removing_frees_it(crawl, serve, store):
    site, reached, go_on = serve(hub(5)), threading.Event(), threading.Event()
    home = site.pages["/"]
    site.pages["/"] = lambda _: (reached.set(), go_on.wait(), home)[-1]
    crawl.add(site.url)
    reached.wait()
    crawl.rpc.pause_source(pb.PauseSourceRequest(id=site.url))
    go_on.set()
    eventually(lambda: crawl.source(site.url).queued == 5 and not store.keys("*frontier*:hosts"))
    assert (crawl.source(site.url).state, site.paths) == (pb.Source.PAUSED, ["/"])
    crawl.rpc.resume_source(pb.ResumeSourceRequest(id=crawl.source(site.url).id))
    assert crawl.finish(site.url).pages == 6

    crawl.add(site.url, every_seconds=0.01)
    crawl.rpc.remove_source(pb.RemoveSourceRequest(id=site.url))
    eventually(lambda: all(b":robots:" in key for key in store.keys("*{frontier}*")))
    with pytest.raises(NotFound):
        crawl.source(site.url)


def test_pushback_stops_the_fetching_and_loses_nothing(crawl, serve, context, monkeypatch):
    site, admit, refusals = serve(hub(3)), context.intake.admit, []

    def push_back(documents, **options):
        if len(refusals) < 2:
            refusals.append(list(site.paths))
            raise Overloaded("behind")
        return admit(documents, **options)

    monkeypatch.setattr(context.intake, "admit", push_back)
    assert crawl(site.url).pages == len(crawl.writes) == 4
    assert refusals == [["/"], ["/"]]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer(status=404), "HTTP 404"),
        (Answer("<div id=app></div>"), "render it"),
        (Answer(status=500), "HTTP 500"),
        (redirect("/"), "redirects more than"),
        (Answer("%PDF", headers={"Content-Type": "application/pdf"}), "PDF"),
        (Answer(gzip.compress(b" " * (21 << 20)), headers={"Content-Encoding": "gzip"}), "20 MB"),
        (Answer("<p>" + "word " * 1_000_000), "4 MB"),
        (Answer("<div>" * 100_000), "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failing_source_names_the_cause(crawl, serve, answer, cause):
    source = crawl(serve({"/": answer}).url)
    assert (source.healthy, source.failed, source.pages) == (False, 1, 0)
    assert cause in source.last_error


def test_redirects_end(crawl, serve):
    site = serve(
        {"/a": redirect("/b"), "/b": redirect("/a"), "*": lambda r: redirect(r.path + "x")}
    )
    assert "circle" in crawl(f"{site.url}/a").last_error
    assert "more than 10" in crawl(f"{site.url}/x").last_error


@pytest.mark.parametrize(
    "settings",
    [
        {"url": "file:///notes.txt"},
        {"url": ""},
        {"url": "http://me:secret@a.test/"},
        {"url": "http://me:secret@a.test/?next=http://a.test/"},
        {"url": "a.test", "delay_seconds": float("nan")},
        {"url": "a.test", "every_seconds": -1},
        {"url": "a.test", "selectors": {"text": "div["}},
        {"url": "a.test", "exclude": ["/tags/"]},
    ],
)
def test_bad_settings_are_refused(crawl, settings):
    with pytest.raises(InvalidInput):
        crawl.rpc.add_source(pb.AddSourceRequest(settings=settings))
    assert not crawl.rpc.list_sources(pb.ListSourcesRequest()).sources


def test_an_at_sign_in_a_query_is_no_password(crawl):
    settings = pb.SourceSettings(url="a.test?author=me@a.test")
    added = crawl.rpc.add_source(pb.AddSourceRequest(settings=settings, paused=True))
    assert added.source.settings.url == "https://a.test/?author=me@a.test"
