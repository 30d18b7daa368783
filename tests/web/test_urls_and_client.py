import asyncio
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.site import Answer, Site
from wenliu.core.urls import canonical_url, resolve_url
from wenliu.web.addresses import is_public, may_be_proxied
from wenliu.web.client import FetchError, GuardedClient


@pytest.mark.parametrize(
    ("url", "canonical"),
    [
        ("HTTP://News.Test:80/a/../b#top", "http://news.test/b"),
        ("https://a.test?utm_source=x&id=7&spm=1.2&fbclid=y", "https://a.test/?id=7"),
        ("https://a.test/?b=1&a=2&from=3", "https://a.test/?b=1&a=2&from=3"),
        ("https://me:secret@a.test/%7euser/%e4%b8%ad%2f?", "https://a.test/~user/%E4%B8%AD%2F"),
        ("http://例子.test/中;jsessionid=1A", "http://xn--fsqu00a.test/%E4%B8%AD"),
        ("javascript:alert(1)", None),
        ("story-7", None),
        ("http://", None),
    ],
)
def test_canonical_url(url, canonical):
    assert canonical_url(url) == canonical


@given(st.text("aA1.-", min_size=1, max_size=8), st.text("/.a~,+_-", max_size=8))
def test_the_shortcut_agrees_with_the_parser(host, path):
    url = f"http://{host}/{path}"
    assert canonical_url(url) == resolve_url(url)


def test_the_address_rule():
    """No connection is made."""
    private = """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1
        192.0.0.9 :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1
        64:ff9b::a00:1 2002:a00:1::"""
    public = ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"]
    assert list(filter(is_public, private.split() + public)) == public


def test_the_address_rule_behind_a_proxy():
    """No connection is made."""
    assert may_be_proxied("a.test", ["93.184.216.34"])
    assert may_be_proxied("a.test", ["198.18.0.7"])
    assert may_be_proxied("a.test", [])
    assert not may_be_proxied("a.test", ["93.184.216.34", "10.0.0.1"])
    assert not may_be_proxied("198.18.0.7", ["198.18.0.7"])
    assert not may_be_proxied("wiki", [])
    assert not may_be_proxied("wiki.internal.", ["198.18.0.7"])


async def get(url, trusted=()):
    async with GuardedClient() as client:
        return await client.request(url, trusted)


@pytest.fixture
def fake_dns(monkeypatch):
    """As under a desktop proxy. The guard refuses such an address before any socket is made."""
    real = socket.getaddrinfo

    def resolve(host, *rest, **options):
        return real("198.18.0.7" if host == "news.test" else host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)


def test_a_proxy_is_used_and_the_guard_still_holds(monkeypatch, fake_dns):
    with Site({"*": "proxied"}) as proxy, Site({"/": "direct"}, host="127.0.0.2") as inner:
        monkeypatch.setenv("WENLIU_PROXY", f"http://me:secret@{proxy.host}")
        monkeypatch.setenv("no_proxy", "")
        assert asyncio.run(get("http://news.test/a")).body == b"proxied"
        with pytest.raises(FetchError, match="private address"):
            asyncio.run(get(f"{inner.url}/"))
        with pytest.raises(FetchError, match=r"^the proxy answers HTTP 501$"):
            asyncio.run(get("https://news.test/"))
        monkeypatch.setenv("no_proxy", "127.0.0.2")
        assert asyncio.run(get(f"{inner.url}/", {inner.host})).body == b"direct"
        assert proxy.paths == ["http://news.test/a"]
        assert "Proxy-Authorization" in proxy.requests[0].headers


def test_a_made_up_address_says_what_to_set(fake_dns):
    with pytest.raises(FetchError, match="set WENLIU_PROXY"):
        asyncio.run(get("http://news.test/"))


def test_an_answer_that_never_ends_runs_out_of_time():
    async def fetch(site):
        async with GuardedClient() as client:
            await client.request(f"{site.url}/", {site.host}, seconds=0.2)

    half = Answer("half", headers={"Content-Length": 100})
    with Site({"/": half}) as site, pytest.raises(FetchError, match="no full answer within"):
        asyncio.run(fetch(site))
