"""Where a crawl ends. Every address in these pages is a server of the test's own."""

import select
import socket
from string import ascii_lowercase

import pytest

from tests.support.site import Answer, article
from wenliu.v1 import frontier_pb2 as pb
from wenliu_services.frontier import policy, rendering


def test_a_growing_path_ends(crawl, serve):
    site = serve({"*": '<p>关于我们</p><a href="partner/terms/">条款</a>'})
    crawl(f"{site.url}/about/")
    assert len(site.requests) <= 10


def test_many_wrong_relative_links_do_not_multiply_even_on_revisits(crawl, serve):
    site = serve({"*": article("home", "news/", "about/", "jobs/", "help/", "shop/")})
    for _ in range(2):
        assert crawl(site.url).pages == 1 + 5 + 25


def test_a_calendar_ends(crawl, serve):
    def calendar(request):
        if "day" in request.path:
            return article("Events", text=f"Nothing is planned for {request.path[5:]} yet.")
        year, month = map(int, request.path.partition("=")[2].split("-"))
        around = (divmod(12 * year + month - 1 + step, 12) for step in (-1, 1))
        links = [f"/cal?m={y}-{m + 1:02}" for y, m in around]
        days = [f"/day/{year}-{month:02}-{day:02}" for day in (1, 2)]
        return article(f"{year}年{month}月", *links, *days, text="本月没有活动。")

    site = serve({"*": calendar})
    crawl(f"{site.url}/cal?m=2024-03")
    assert len(site.paths) < 70


def test_a_long_archive_of_link_pages_is_no_trap(crawl, serve):
    def archive(request):
        if request.path.startswith("/story"):
            return article(request.path[7:] * 3)
        number = int(request.path[6:])
        older = f'<a href="/page/{number + 1}">older</a>' * (number < 25)
        return f'<title>News</title><a href="/story/{ascii_lowercase[number]}">story</a>{older}'

    site = serve({"*": archive})
    crawl(f"{site.url}/page/0")
    assert "/story/z" in crawl.documents


def test_pages_that_differ_only_in_numbers_are_no_trap(crawl, serve):
    site = serve({f"/{n}": article(f"Table {n}", f"/{n + 1}") for n in range(30)})
    assert crawl(f"{site.url}/0").pages == 30


@pytest.mark.parametrize(
    ("url", "inside"),
    [
        ("http://paper.test/a", True),
        ("https://news.paper.test/", True),
        ("https://notpaper.test/", False),
        ("https://paper.test.other.test/", False),
        ("https://paper.test:8443/", False),
    ],
)
def test_a_site_is_its_host_and_those_under_it(url, inside):
    settings = pb.SourceSettings(url="https://www.paper.test/")
    assert policy.may_fetch(settings, url, pb.StoredUrl.LINK, "") == inside


@pytest.mark.parametrize("any_site", [False, True])
def test_a_private_host_that_was_not_named_is_never_reached(crawl, serve, any_site):
    unnamed, neighbour = serve(host="127.0.0.2"), serve()
    away = Answer(status=302, headers={"Location": f"{unnamed.url}/b"})
    by_name = f"http://localhost:{neighbour.server_port}/"
    feed = f"<rss><channel><item><link>{unnamed.url}/c</link></item></channel></rss>"
    site = serve(
        {
            "/": article("home", f"{unnamed.url}/a", neighbour.url, by_name, "/away"),
            "/away": away,
            "/feed": feed,
        }
    )
    assert crawl(site.url, any_site=any_site).pages == 1
    assert "private address" in crawl(f"{site.url}/away").last_error
    assert "private address" in crawl(f"{site.url}/feed").last_error
    assert "private address" in crawl(serve({"/robots.txt": away}).url).last_error
    assert unnamed.connections == neighbour.connections == 0


def test_a_further_host_can_be_named(crawl, serve):
    other = serve({"/far": article("far")}, host="127.0.0.2")
    crawl(serve({"/": article("home", f"{other.url}/far")}).url, hosts=[other.host])
    assert set(crawl.documents) == {"/", "/far"}


def test_a_rendered_page_runs_its_scripts_behind_the_same_guard(crawl, serve):
    unnamed = serve(host="127.0.0.2")
    script = f"""
        for (const url of ["{unnamed.url}/fetch", "/away", "/secret"]) fetch(url).catch(() => {{}});
        new WebSocket("ws://{unnamed.host}/socket");
        navigator.sendBeacon("{unnamed.url}/beacon");
        new Worker(URL.createObjectURL(new Blob(["fetch('{unnamed.url}/worker')"])));
        const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:{unnamed.host}"}}]}});
        peer.createDataChannel("x");
        peer.setLocalDescription();
        new Image().src = "{unnamed.url}/image";
        fetch("/story").then(reply => reply.text()).then(text => {{
            document.querySelector("p").textContent = text;
        }});"""
    shell = f"""<meta charset="gbk"><link rel="preconnect" href="{unnamed.url}"><h1>港口复航</h1>
        <iframe src="{unnamed.url}/frame"></iframe><p>载入</p><script src="/app.js"></script>"""
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /secret",
            "/": shell.encode("gbk"),
            "/app.js": Answer(script, headers={"Content-Type": "text/javascript; charset=utf-8"}),
            "/story": "港口今晨恢复通航，首班客轮已经出发。",
            "/away": Answer(status=302, headers={"Location": f"{unnamed.url}/redirected"}),
        }
    )
    with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(unnamed.server_address)
        assert crawl(site.url, render=True).last_error == ""
        assert not select.select([datagrams], [], [], 0)[0]
    document = crawl.documents["/"]
    assert (document.title, document.text) == ("港口复航", site.pages["/story"])
    assert sorted(site.paths) == ["/", "/app.js", "/away", "/story"]
    assert unnamed.connections == 0


def test_a_script_that_never_ends_fails_only_its_page(crawl, serve, monkeypatch):
    monkeypatch.setattr(rendering, "TIMEOUT_SECONDS", 1)
    site = serve({"/": "<script>for (;;);</script>"})
    assert "did not render" in crawl(site.url, render=True).last_error


def test_rendering_without_a_browser_says_so(crawl, serve, monkeypatch):
    monkeypatch.setenv("WENLIU_CHROMIUM", "no-such-browser")
    assert "on PATH" in crawl(serve({"/": article("a")}).url, render=True).last_error
