"""A source as format 1 stored it goes on with the same documents."""

from unittest.mock import Mock

import xxhash

from tests.frontier.pages import TIME, feed, item, redirect, story
from tests.support.site import article
from wenliu.errors import Unavailable
from wenliu.storage.connection import key
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu.v1.search_pb2 import GetDocumentResponse


def fingerprint(text):
    return xxhash.xxh3_128_digest(text.encode())


def save_source(store, url, records, documents):
    """`documents` maps each id to the URL that gave it."""
    source_id = fingerprint(url).hex()[:12]
    source = pb.StoredSource(id=source_id, settings={"url": url, "delay_seconds": 0}, revision=7)
    store.hset(key("frontier", "sources"), source_id, source.SerializeToString())
    urls, held = (key("frontier", "source", source_id, name) for name in ("urls", "documents"))
    for record in records:
        record.fetch_time, record.revision = "2024-05-07T00:00:00Z", 7
        store.hset(urls, fingerprint(record.url), record.SerializeToString())
    for name, owner in documents.items():
        store.hset(held, fingerprint(name), b"digested" + fingerprint(owner))


def read(url, role, **fields):
    return StoredUrl(
        url=url, role=role, state="URL_FETCHED", document_id=url, text_digest=1, **fields
    )


def moved(url, role, target, **fields):
    return StoredUrl(url=url, role=role, state="URL_REDIRECTED", reason=f"to {target}", **fields)


def test_a_wall_waits_until_search_can_give_the_stored_article(crawl, serve, store, monkeypatch):
    site = serve({"/": "<title>Wartung</title><p>Wir sind in wenigen Minuten wieder da."})
    url = f"{site.url}/"
    save_source(store, url, [read(url, "SEED")], {url: url})
    stored = GetDocumentResponse(document={"title": "大桥", "text": "封闭。", "published": TIME})
    monkeypatch.setattr(crawl, "get_document", Mock(side_effect=[Unavailable("starting"), stored]))
    assert (crawl(url).blocked, crawl.writes) == (1, [])


def test_a_feeds_documents_keep_their_ids_and_alert_nobody(crawl, serve, store):
    site = serve({"/old": redirect("/f"), "/go": redirect("/b"), "*": story()})
    site.pages["/f"] = feed(
        item("甲", "/a?sig=new"), item("乙", "/go"), item("丙", "/c#rss"), item("快讯", guid="7")
    )
    at = site.url
    unlinked = f"{at}/f#{fingerprint(f'{TIME} 快讯').hex()[:16]}"
    records = [
        moved(f"{at}/old", "SEED", f"{at}/f"),
        StoredUrl(url=f"{at}/f", role="SEED", state="URL_FETCHED", redirects=1),
        read(f"{at}/a?sig=old", "ITEM", title="甲", published=TIME),
        moved(f"{at}/go", "ITEM", f"{at}/b", title="乙", published=TIME),
        read(f"{at}/b", "ITEM", title="乙", published=TIME, redirects=1),
        read(f"{at}/c", "ITEM", title="丙", published=TIME),
    ]
    documents = {one.url: one.url for one in records if one.document_id} | {unlinked: f"{at}/f"}
    save_source(store, f"{at}/old", records, documents)
    assert crawl(f"{at}/old").pages == 4
    assert {write.document.id for write in crawl.writes} == set(documents)
    assert all(write.silent for write in crawl.writes)
    assert site.paths.count("/f") == 1


def test_a_feed_is_known_for_one_and_a_wall_for_a_wall(crawl, serve, store):
    site = serve({"/f": article("home", "/x"), "/a": "<p>该内容已被发布者删除"})
    seed = StoredUrl(url=f"{site.url}/f", role="SEED", state="URL_FETCHED")
    page = read(f"{site.url}/a", "ITEM", title="甲")
    save_source(store, seed.url, [seed, page], {page.url: page.url})
    source = crawl(seed.url)
    assert (source.healthy, source.failed, crawl.writes) == (False, 2, [])
