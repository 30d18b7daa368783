"""Editing, previewing and fetching a source, its headers, and its collection."""

import pytest

from tests.frontier.pages import BRIDGE, feed, item, redirect, story
from tests.support.site import Answer, article
from tests.support.waiting import eventually
from wenliu.errors import InvalidInput, NotFound
from wenliu.v1 import frontier_pb2 as pb
from wenliu_services.frontier import policy


def test_adding_again_keeps_settings_and_pause_and_editing_clears_them(crawl):
    url, rpc = "https://a.test/", crawl.rpc
    first = {"url": url, "name": "A", "exclude": ["*x"], "selectors": {"text": "p"}, "max_depth": 2}
    rpc.add_source(pb.AddSourceRequest(settings=first, paused=True))
    again = {"url": url, "exclude": ["*y"], "selectors": {"title": "h2"}}
    source = rpc.add_source(pb.AddSourceRequest(settings=again)).source
    merged = first | again | {"selectors": {"text": "p", "title": "h2"}}
    assert (source.state, source.settings) == (pb.Source.PAUSED, pb.SourceSettings(**merged))

    fields = ["name", "exclude", "max_depth", "selectors.text"]
    source = rpc.update_source(pb.UpdateSourceRequest(id=url, fields=fields)).source
    assert source.settings == pb.SourceSettings(url=url, selectors={"title": "h2"})
    assert source.state == pb.Source.PAUSED
    for wrong in (
        {"fields": ["colour"]},
        {"settings": {"url": "b.test"}},
        {"settings": {"selectors": {"text": "p["}}},
        {"settings": {"headers": {"Cookie": "a\r\nHost: b"}}},
        {"settings": {"headers": {"Host": "b"}}},
    ):
        with pytest.raises(InvalidInput):
            rpc.update_source(pb.UpdateSourceRequest(id=url, **wrong))
    with pytest.raises(InvalidInput, match="paused"):
        rpc.fetch_source(pb.FetchSourceRequest(id=url))


def test_a_source_says_when_it_was_read_is_due_and_is_full(crawl, serve):
    site = serve({"/f": feed(item("甲", "/a")), "*": story()})
    url = f"{site.url}/f"
    first = crawl(url, every_seconds=3600, max_pages=2)
    assert first.next_fetch_time > first.last_success_time > ""
    assert not first.at_max_pages
    site.pages["/f"] = feed(item("乙", "/b"))
    crawl.rpc.fetch_source(pb.FetchSourceRequest(id=url))
    second = crawl.finish(url)
    assert (second.at_max_pages, site.paths) == (True, ["/f", "/a", "/f", "/b"])
    site.pages["/f"] = Answer(status=403)
    assert crawl(url).last_success_time == second.last_success_time


def test_a_preview_shows_documents_and_stores_nothing(crawl, serve, store):
    site = serve({"/old": redirect("/f"), "/a": story(), "/b": "<p>该内容已被发布者删除"})
    site.pages["/f"] = feed(item("云栖大桥封闭检修", "/a"), item("乙", "/b", "摘要"))
    settings = {
        "url": f"{site.url}/old",
        "delay_seconds": 0,
        "selectors": {"text": ".content p:first-child"},
    }
    found = crawl.rpc.preview_source(pb.PreviewSourceRequest(settings=settings))
    assert (found.kind, found.url_count) == ("feed", 2)
    assert [one.text for one in found.documents] == [BRIDGE[0], "摘要"]
    assert found.problems == [f"{site.url}/b: it shows a notice that it was removed"]
    assert not (store.keys("*frontier*") or crawl.writes)


def test_headers_go_only_to_its_own_host_and_are_never_shown(crawl, serve):
    site = serve({"/": article("home", "/a"), "/a": story()})
    source = crawl(site.url, headers={"Cookie": "id=7"})
    assert dict(source.settings.headers) == {"Cookie": "***"}
    source.settings.name = "renamed"
    crawl.rpc.update_source(pb.UpdateSourceRequest(id=site.url, settings=source.settings))
    crawl.finish(site.url)
    assert {request.headers["Cookie"] for request in site.requests} == {"id=7"}
    [exported] = crawl.rpc.export_sources(pb.ExportSourcesRequest()).sources
    assert exported.settings.headers["Cookie"] == "id=7"
    assert not policy.headers_for(exported.settings, "https://elsewhere.test/")


def test_one_url_is_a_source_of_its_own_in_each_collection(crawl, serve):
    site, rpc = serve({"/": story()}), crawl.rpc
    settings = {"url": site.url, "delay_seconds": 0}
    added = rpc.add_source(pb.AddSourceRequest(settings=settings, collection="shop")).source
    assert crawl(site.url).id != added.id
    eventually(lambda: sorted(write.document.collection for write in crawl.writes) == ["", "shop"])
    with pytest.raises(NotFound):
        crawl.source(added.id)
    [listed] = rpc.list_sources(pb.ListSourcesRequest(collection="shop")).sources
    rpc.remove_source(pb.RemoveSourceRequest(id=listed.id, collection="shop"))
    assert not rpc.list_sources(pb.ListSourcesRequest(collection="shop")).sources
    assert crawl.source(site.url).pages == 1
