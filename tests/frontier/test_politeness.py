import threading
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from tests.support.site import Answer, article
from tests.support.waiting import eventually
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document
from wenliu.web.client import retry_after
from wenliu_services.frontier import policy, queues
from wenliu_services.frontier.robots import Robots, header_directives
from wenliu_services.pagerank.changes import Changes
from wenliu_services.pagerank.ranker import Ranker, links_journal

EVERY_PATH = {"*": lambda request: article(request.path)}


def gaps(site):
    return [later.time - earlier.time for earlier, later in pairwise(site.requests)]


@pytest.mark.parametrize(
    ("rules", "allowed", "disallowed"),
    [
        ("\ufeffUser-agent: *\nDisallow: /drafts/\n", ["/news/1"], ["/drafts/1"]),
        (
            "User-agent: *\nDisallow: /*sort=\n",
            ["/list", "/sort/"],
            ["/?sort=new", "/list?p=2&sort=old"],
        ),
        ("User-agent: Wenliu/0.1.0\nDisallow: /a", ["/"], ["/a"]),
        (
            "User-agent: *\nDisallow: /\nUser-agent: Wenliu\nDisallow: /a\nAllow: /a/b",
            ["/", "/a/b"],
            ["/a"],
        ),
    ],
)
def test_robots_rules(rules, allowed, disallowed):
    robots = Robots(rules.encode())
    assert [
        path for path in allowed + disallowed if robots.allows(f"http://a.test{path}")
    ] == allowed


def test_robots_noindex_and_nofollow_are_obeyed(crawl, serve):
    home = article("home", "/drafts/1", "/noindex", "/nofollow", "/header")
    site = serve(
        {
            "/robots.txt": Answer(status=302, headers={"Location": "/rules"}),
            "/rules": "User-agent: *\nDisallow: /drafts/",
            "/": home + '<a rel="ugc nofollow" href="/spam">x</a>',
            "/noindex": article("a", "/through", head='<meta name="ROBOTS" content="NOINDEX">'),
            "/nofollow": article("b", "/never", head='<meta name="wenliu" content="nofollow">'),
            "/header": Answer(article("c", "/never"), headers={"X-Robots-Tag": "none"}),
            **EVERY_PATH,
        }
    )
    crawl(site.url)
    assert set(crawl.documents) == {"/", "/nofollow", "/through"}
    assert not {"/drafts/1", "/spam", "/never"} & set(site.paths)
    site.pages["/through"] = site.pages["/header"]
    crawl(site.url)
    assert "/through" not in crawl.documents


def test_headers_that_address_robots():
    assert header_directives("otherbot: noindex\nwenliu: nofollow") == {"nofollow"}
    assert header_directives("max-image-preview: none, noarchive") == {"noarchive"}
    assert retry_after("120") == 120
    assert retry_after("Fri, 31 Dec 2100 23:59:59 GMT") == 86_400
    assert retry_after("soon") == retry_after("inf") == retry_after("") == 0


@pytest.mark.parametrize(("status", "pages"), [(403, 1), (404, 1), (429, 0), (500, 0), (503, 0)])
def test_missing_robots_allows_all_and_unreachable_robots_nothing(crawl, serve, status, pages):
    site = serve({"/robots.txt": Answer(status=status), **EVERY_PATH})
    source = crawl(site.url)
    assert (len(site.paths), source.healthy) == (pages, bool(pages))


@pytest.mark.parametrize(("delay", "robots"), [(0.2, ""), (0, "User-agent: *\nCrawl-delay: 0.2")])
def test_two_replicas_together_keep_the_delay(crawl, serve, delay, robots):
    site = serve({"/robots.txt": robots, "/": article("home", *"abcde"), **EVERY_PATH})
    crawl.start_replica()
    crawl.start_replica()
    crawl.add(f"{site.url}/z", delay_seconds=delay)
    crawl(site.url, delay_seconds=delay)
    crawl.finish(f"{site.url}/z")
    assert len(site.paths) == 7
    assert min(gaps(site)) >= 0.2


def test_the_delay_is_a_second_by_default():
    assert policy.delay_of(pb.SourceSettings()) == 1


def test_retry_after_rests_the_whole_host(crawl, serve):
    answers = iter([Answer(status=429, headers={"Retry-After": "1"})])
    site = serve({"/": article("home", "/a", "/b"), "*": lambda r: next(answers, article(r.path))})
    source = crawl(site.url, delay_seconds=0.001)
    assert (source.pages, source.failed, source.healthy) == (3, 0, True)
    assert gaps(site)[2] >= 1


def test_a_slow_host_holds_up_no_other(crawl, serve):
    go_on = threading.Event()
    slow = serve({"/": lambda _: go_on.wait() and article("slow")})
    crawl.add(slow.url)
    eventually(lambda: slow.paths)
    assert crawl(serve({"/": article("home", *"abc"), **EVERY_PATH}).url).pages == 4
    go_on.set()
    assert crawl.finish(slow.url).pages == 1


def test_the_host_of_a_dead_replica_is_taken_over(crawl, serve, store, monkeypatch):
    site, dead = serve(EVERY_PATH), queues.Queues(store)
    crawl.rpc.add_source(pb.AddSourceRequest(settings={"url": site.url, "delay_seconds": 0}))
    with monkeypatch.context() as patch:
        patch.setattr(queues, "LEASE_SECONDS", 0.3)
        [lease], _ = dead.lease("dead", 5)
    crawl.start_replica()
    assert crawl.finish(site.url).pages == 1
    assert not dead.renew(lease, 0)


def test_rank_orders_the_pages_of_one_depth(crawl, serve, store):
    site = serve({"/": article("home", *"abcdef"), **EVERY_PATH})
    cites = [Write(document=Document(id=n, links=[f"{site.url}/e"])) for n in "xyz"]
    links_journal(store).append(Changes.of(cites).encode())
    Ranker(store).catch_up()
    crawl(site.url, delay_seconds=0.001)
    assert site.paths[:2] == ["/", "/e"]


def test_fresh_goes_before_stale_and_shallow_before_both():
    today = datetime.now(UTC).isoformat()
    fresh, stale = (pb.StoredUrl(depth=2, updated=t) for t in (today, "2001-01-01T00:00:00Z"))
    shallow = policy.priority(pb.StoredUrl(depth=1), 1)
    assert (
        shallow
        < policy.priority(fresh, 1e6)
        < policy.priority(fresh, 1)
        < policy.priority(stale, 1)
    )


def test_revisits_follow_how_often_a_page_changes():
    settings, page = pb.SourceSettings(every_seconds=60), pb.StoredUrl(revisit_seconds=480)
    assert policy.next_revisit_interval(settings, page, changed=False) == 960
    assert policy.next_revisit_interval(settings, page, changed=True) == 120
    page.role = pb.StoredUrl.SEED
    assert policy.next_revisit_interval(settings, page, changed=False) == 240
