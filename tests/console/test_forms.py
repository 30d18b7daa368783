"""Alerts, sources, the dictionary, synonyms and collections."""

import re

from playwright.sync_api import expect

from tests.support.console import expect_matches, follow, press, region, settled
from tests.support.endpoint import Endpoint
from tests.support.site import Site, article
from wenliu.v1 import alerts_pb2 as alerts
from wenliu.v1.backup_pb2 import BackupRequest, BackupResponse, RestoreRequest, RestoreResponse
from wenliu.v1.frontier_pb2 import GetSourceRequest, GetSourceResponse
from wenliu.v1.insights_pb2 import ProposeWordsRequest, ProposeWordsResponse
from wenliu.v1.segmenter_pb2 import DismissWordsRequest, DismissWordsResponse


def submit(page, verb):
    press(page.get_by_role("dialog"), verb)
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_search_becomes_an_alert_whose_failures_show(page, client):
    with Endpoint() as endpoint:
        endpoint.answer = lambda request: (503, "down for repairs")
        page.goto(client.at('live?q=bilby&f=source:"wildlife"'))
        press(page, "Save as alert")
        page.get_by_label("Send to").fill(f"{endpoint.url}/t0ken-in-the-url")
        press(page, "Save")
        expect(page.locator(".secret")).to_contain_text("whsec_")
        press(page, "Done")
        client.ingest({"title": "A chocolate bilby"})
        client.ingest({"title": "A bilby is born", "source": "wildlife"})
        expect(page.locator(".row .problem")).to_contain_text("HTTP 503 down for repairs")
        expect(page.locator(".hit h3")).to_have_text(["A bilby is born"])
        assert "t0ken" not in page.content()
        endpoint.answer = endpoint.hang
        with page.expect_response("**/get_alert"), page.expect_response("**/update_alert"):
            press(page, "Try now")
        settled(page)
        assert page.locator(".row .badge").inner_text() == "Failing"
        press(page, "Pause")
        expect(page.locator(".row")).to_contain_text("Paused")
        endpoint.released.set()
        press(page, "Resume")
        expect(page.locator(".row")).to_contain_text("1 sent")
    press(page, "Remove")
    submit(page, "Remove")
    expect(page.locator("main")).to_contain_text("No alerts yet")


def test_an_alert_keeps_and_changes_its_format_and_takes_surges_and_briefings(page, client):
    def edit(change):
        press(page, "Edit")
        change()
        submit(page, "Save")
        settled(page)
        return client.call(alerts.GetAlertRequest(alert="quenda"), alerts.GetAlertResponse).alert

    with Endpoint() as first, Endpoint() as second:
        request = alerts.AddAlertRequest(query="quenda", destination={"url": first.url})
        client.call(request, alerts.AddAlertResponse)
        page.goto(client.at("alerts"))
        saved = edit(lambda: page.get_by_label("Format").select_option("DingTalk"))
        assert saved.destination == alerts.Destination(url=first.url, format="DINGTALK")
        saved = edit(lambda: page.get_by_label("Send to").fill(second.url))
        assert saved.destination == alerts.Destination(url=second.url, format="DINGTALK")
        assert edit(page.get_by_label("Send surges").check).surge.ratio == 3
        assert edit(page.get_by_label("Send a daily briefing").check).briefing.time == "08:30"
        expect(page.locator(".row")).to_contain_text(re.compile("Surges of 3.*briefing at 08:30"))
        assert not edit(page.get_by_label("Send surges").uncheck).HasField("surge")


def test_a_source_is_previewed_edited_and_never_reset_by_adding_it_again(page, client):
    home = article("Dunnart sightings", "/a") + "<aside class=own>Only this part is wanted.</aside>"
    with Site({"/": home, "/a": article("Another")}) as site:
        page.goto(client.at("sources"))
        press(page, "Add a source")
        page.get_by_role("textbox", name="Address").fill(site.url)
        page.get_by_role("textbox", name="Name").fill("dunnarts")
        page.get_by_label("Most pages").fill("1")
        page.get_by_text("Selectors and patterns").click()
        page.get_by_label("Text", exact=True).fill(".own")
        press(page, "Preview")
        expect(region(page, "Preview")).to_contain_text("Only this part is wanted.")
        assert client.search("").total == 0
        submit(page, "Start crawling")
        follow(page, "dunnarts")
        row = page.locator(".row")
        expect(row).to_contain_text(re.compile("Last succeeded.*Next due.*its most pages"))
        expect(region(page, "Addresses").locator("tbody")).to_contain_text("Fetched")

        del site.pages["/"]
        press(row, "Fetch now")
        expect(row).to_contain_text(re.compile("Failing.*404"))
        expect(region(page, "Addresses").locator("tbody")).to_contain_text("404")

        press(row, "Pause")
        expect(row).to_contain_text("Paused")
        press(page, "Add a source")
        page.get_by_role("textbox", name="Address").fill(site.url)
        press(page, "Start crawling")
        expect(page.get_by_role("dialog")).to_contain_text("a source already")
        page.get_by_label("Most pages").fill("")
        submit(page, "Save")
        source = client.call(GetSourceRequest(id=site.url), GetSourceResponse).source
        assert source.state == source.PAUSED
        settings = source.settings
        assert (settings.name, settings.selectors.text, settings.max_pages) == (
            "dunnarts",
            ".own",
            0,
        )
        press(row, "Remove")
        submit(page, "Remove")
        expect(page.locator("main")).to_contain_text("No sources yet")


def test_the_dictionary_finds_adds_removes_and_undoes(page):
    page.goto("/#/dictionary?text=我喜欢山间的风与云")
    new, words = page.get_by_label("New words"), region(page, "Your words").locator(".chip")
    split = region(page, "See how a text is split").locator(".chip")
    page.get_by_label("Find a word").fill("风与")
    page.keyboard.press("Enter")
    page.get_by_label("Type").select_option("Organisation")
    new.fill("风与云")
    page.keyboard.press("Enter")
    page.keyboard.type("next")
    expect(words).to_have_text(["风与云Organisation"])
    expect(split.last).to_have_text("风与云")
    expect(new).to_have_value("next")

    page.get_by_label("Type").select_option("Word")
    new.fill("风与云\n风与岚、风与霁 风与汐")
    press(page, "Add")
    expect(words).to_have_count(4)
    press(page, "Remove 风与云")
    expect(split.last).to_have_text("云")
    press(page, "Undo")
    expect(words.filter(has_text="风与云")).to_have_text("风与云Organisation")


def test_a_proposed_word_is_accepted_and_another_dismissed_for_good(page, server, client):
    sides = list(zip("买用看找谈修送借卖拆换搬", "吧时后呢的了前也就都又再", strict=True))
    client.ingest(
        {"text": f"{a}{word}{b}，不错"} for word in ("霁鸢舸", "珩翎玥") for a, b in sides
    )
    page.goto(client.at("dictionary"))
    press(page, "Dismiss 珩翎玥")
    expect(page.get_by_role("link", name="珩翎玥")).to_be_hidden()
    page.reload()
    press(page, "Accept 霁鸢舸")
    expect(region(page, "Your words")).to_contain_text("霁鸢舸")
    expect(region(page, "Proposed words")).not_to_contain_text("珩翎玥")

    parts = (answer.part for answer in server.client.stream(BackupRequest(), BackupResponse))
    saved = next(part for part in parts if part.lesson.name.startswith("dismissed"))
    for request, response, is_proposed in (
        (DismissWordsRequest(words=["珩翎玥"], undo=True), DismissWordsResponse, True),
        (RestoreRequest(part=saved), RestoreResponse, False),
    ):
        server.client.call(request, response)
        proposed = client.call(ProposeWordsRequest(), ProposeWordsResponse).words
        assert ("珩翎玥" in [one.word for one in proposed]) == is_proposed


def test_a_synonym_is_added_and_removed_alone(page, client):
    client.ingest({"title": "A green couch"})
    page.goto(client.at("synonyms"))
    page.get_by_label("New rules").fill("sofa，couch\nsofa, couch, settee")
    press(page, "Add")
    press(page, "Remove sofa, couch")
    expect(page.locator(".toast")).to_be_visible()
    expect(page.locator("tbody a")).to_have_text(["sofa, couch, settee"])
    page.locator("tbody a").click()
    expect_matches(page, 1)


def test_a_dropped_file_starts_a_collection_that_can_be_set_up_and_removed(page):
    page.goto("/#/collections")
    settled(page)
    rows = "标题,作者\n边城,沈从文\n围城,钱锺书\n".encode("gbk")
    dropped = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "书目.csv"));
            return transfer;
        }""",
        list(rows),
    )
    page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    page.get_by_role("dialog").get_by_label("Collection").fill("ui-books")
    press(page, "Load")
    expect(page.get_by_text("书目.csv: 2 documents went in")).to_be_visible()
    submit(page, "Done")
    expect(region(page, "作者")).to_contain_text("沈从文")

    follow(page, "Collections")
    row = page.locator(".row", has_text="ui-books")
    press(row, "Settings")
    page.get_by_label("Dedup").uncheck()
    page.get_by_label("作者").fill("2")
    submit(page, "Save")
    expect(row).to_contain_text("Without DedupAlso searches 作者")
    press(row, "Remove")
    page.get_by_label("Type its name").fill("ui-books")
    submit(page, "Remove")
    expect(row).to_have_count(0)
    expect(page).to_have_url(re.compile("#/collections$"))
