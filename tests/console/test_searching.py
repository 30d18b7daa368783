"""Periods, facets, pages, opened hits and exports."""

import re
from datetime import datetime

import openpyxl
from playwright.sync_api import expect

from tests.support.console import expect_matches, follow, press, region, settled
from wenliu.v1.segmenter_pb2 import AddWordsRequest, AddWordsResponse

LONG_ID = 4987654321098765432


def exported(page):
    with page.expect_download() as download:
        press(page, "Export to Excel")
    with download.value.path().open("rb") as file:
        heads, *rows = openpyxl.load_workbook(file).active.values
    return [dict(zip(heads, row, strict=True)) for row in rows]


def test_the_readers_zone_holds_for_hits_bars_periods_and_exports(open_console, server, client):
    times = ["01T03:00", "05T03:00", "05T08:00", "05T20:00", "12T03:00"]
    client.ingest({"title": f"Tide {time}", "published": f"2024-03-{time}Z"} for time in times)
    with open_console(server.http, timezone_id="Asia/Shanghai") as page:
        page.goto(client.at("search"))
        follow(page, "6 Mar 2024 · 1 document")
        expect(page.locator(".hit time")).to_have_text(["6 Mar 2024, 04:00"])
        assert [row["published"] for row in exported(page)] == [datetime(2024, 3, 6, 4)]

        page.get_by_label("Period").select_option("Pick dates…")
        page.get_by_label("First day").fill("2024-03-05")
        page.get_by_label("Time (optional)").first.fill("12:00")
        page.get_by_label("Last day").fill("2024-03-12")
        press(page, "Apply")
        expect_matches(page, 3)
        for name in ("Trends", "Alerts", "Search"):
            follow(page.get_by_role("navigation"), name)
            expect(page.locator(f"main[data-page={name.lower()}]")).to_be_visible()
        expect_matches(page, 3)
        # The day began before the period, and has another document then.
        follow(page, "5 Mar 2024 · 1 document")
        expect(page.locator(".hit time")).to_have_text(["5 Mar 2024, 16:00"])


def test_own_fields_are_facets_ranges_and_sorts_and_lists_go_on(page, client):
    client.ingest(
        {"id": str(n), "title": f"Kettle {n}", "brand": f"Make {n % 9}", "price": n, "kind": "pot"}
        for n in range(45)
    )
    page.goto(client.at("search?unfold=1"))
    expect(region(page, "brand").get_by_role("link")).to_have_count(6)
    press(region(page, "brand"), "Show more")
    expect(region(page, "brand").get_by_role("link")).to_have_count(9)
    page.get_by_label("Order").select_option("price, highest first")
    first = page.locator(".hit h3").first
    expect(first).to_have_text("Kettle 44")
    for step, number in (("Next", 24), ("Next", 4), ("Previous", 24), ("Previous", 44)):
        follow(page, f"{step} page")
        expect(first).to_have_text(f"Kettle {number}")
    page.get_by_label("At least").fill("10")
    page.get_by_label("At most").fill("19")
    press(page, "Apply")
    expect_matches(page, 10)
    region(page, "brand").get_by_text("Make 1").click()
    expect(page.locator(".hit h3")).to_have_text(["Kettle 19", "Kettle 10"])
    page.get_by_label("Query").fill("kett")
    expect(page.get_by_role("listbox").get_by_role("option").first).to_have_text(
        re.compile("kettle2$", re.I)
    )
    page.keyboard.press("Enter")
    expect(page.locator(".notice")).to_contain_text("near matches")
    expect_matches(page, 2)


def test_an_export_has_typed_cells_within_excels_limits(page, client):
    own = {"post": LONG_ID, "likes": "12", "zip": "007", "day": "2024-03-05", "tags": ["a", "b"]}
    text = "\x01" + "😀" * 20_000
    client.ingest({"id": str(LONG_ID), "title": "#N/A", "text": text, "by": {"name": "Li"}} | own)
    page.goto(client.at("search"))
    (row,) = exported(page)
    arrived = datetime.fromisoformat(client.get(str(LONG_ID)).ingested).replace(tzinfo=None)
    assert abs(row["published"] - arrived).total_seconds() < 1
    assert 32_760 < len(row["text"].encode("utf-16-le")) / 2 <= 32_767 and row["text"][-1] == "…"
    assert (
        row.items()
        >= {
            **{"id": str(LONG_ID), "post": str(LONG_ID), "likes": 12, "zip": "007", "tags": "a; b"},
            **{"day": datetime(2024, 3, 5), "by.name": "Li", "title": "#N/A"},
        }.items()
    )
    page.locator(".hit h3 a").click()
    expect(region(page, "Labels").locator("dt:text-is('post') + dd")).to_have_text(str(LONG_ID))


def test_an_opened_hit_jumps_to_a_match_far_down(page, client):
    client.ingest(
        {"title": "Annals", "text": "𠮷 Nothing happened that day.\n" * 900 + "Two quolls."}
    )
    page.goto(client.at("search?q=quoll"))
    follow(page, "Annals")
    expect(page.locator(".prose mark")).to_have_text("quolls")
    expect(page.locator(".prose mark")).to_be_in_viewport()


def test_every_marked_name_finds_its_document_and_a_later_word_offers_a_relabel(page, client):
    client.ingest({"id": "a", "text": "中美双方代表都说慢慢喝很好，姚明也在。"})
    client.call(AddWordsRequest(words=[{"text": "慢慢喝", "tag": "ORG"}]), AddWordsResponse)
    page.goto(client.at("document?id=a"))
    expect(page.locator("article .notice")).to_contain_text("慢慢喝")
    for href in [name.get_attribute("href") for name in page.locator(".entity").all()]:
        page.goto(f"/{href}")
        page.reload()
        expect_matches(page, 1)
    page.goto(client.at("document?id=a"))
    press(page, "Relabel")
    expect(page.locator("article .notice")).to_have_count(0)
    follow(page.locator("article"), "慢慢喝")
    expect(page.locator(".removable")).to_have_text("Names慢慢喝")
    expect_matches(page, 1)


def test_meaning_sentiment_share_of_voice_and_the_briefing(page, client):
    texts = [
        "青禾酸奶变质，太难喝了，非常失望",
        "青禾酸奶很好喝，非常喜欢",
        "青禾发布年报",
        "白鹭牛奶涨价",
    ]
    client.ingest(
        {"id": str(n), "title": text, "published": "2024-03-05"} for n, text in enumerate(texts)
    )
    page.goto(client.at("search?q=milk"))
    expect_matches(page, 0)
    page.get_by_label("Match", exact=True).select_option("By meaning")
    follow(page, "白鹭牛奶涨价")
    expect(page.locator("article mark").first).to_contain_text("奶")
    page.get_by_label("The right sentiment").select_option("Negative")
    press(region(page, "Sentiment"), "Correct")
    expect(region(page, "Sentiment")).to_contain_text("Set by you")

    follow(page, "Share of voice")
    page.get_by_label("Query 1").fill("青禾")
    page.get_by_label("Query 2").fill("白鹭")
    press(page, "Compare")
    expect(page.locator("tbody tr")).to_have_text([re.compile("青禾75%3"), "白鹭25%11"])
    page.locator("tbody a").last.click()
    expect(page.locator(".hit h3")).to_have_text(["白鹭牛奶涨价"])

    page.goto(client.at("briefing?q=青禾"))
    settled(page)
    with page.expect_download() as download:
        press(page, "Save as HTML")
    assert texts[0] in download.value.path().read_text("utf-8")
    page.locator(".tile a").first.click()
    expect_matches(page, 3)
