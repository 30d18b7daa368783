import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.site import Answer, Site
from wenliu.core.urls import canonical_url, resolve_url
from wenliu.web.addresses import is_public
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


def test_an_answer_that_never_ends_runs_out_of_time():
    async def fetch(site):
        async with GuardedClient() as client:
            await client.request(f"{site.url}/", {site.host}, seconds=0.2)

    half = Answer("half", headers={"Content-Length": 100})
    with Site({"/": half}) as site, pytest.raises(FetchError, match="no full answer within"):
        asyncio.run(fetch(site))
