import csv
import re

import pytest
from playwright.sync_api import expect

from tests.support.endpoint import Endpoint
from tests.support.http import fetch
from tests.support.servers import Up
from tests.support.site import Site, article
from tests.support.waiting import eventually
from wenliu.v1 import alerts_pb2
from wenliu_services.gateway.console import STATIC

PAGES = ["search", "live", "stories", "trends", "alerts", "sources", "dictionary", "pipeline"]
REPORT = (
    "𠮷😀雁荡缆车今天上午正式开通运营，姚明在杭州出席了仪式。线路全长二十八公里，设车站六座。"
    "运营方表示，高峰时段发车间隔为四分钟，开通首周乘客可享受半价优惠。沿线公交线路也将同步调整。"
)
HOSTILE = '<img src=x onerror="alert(1)"><script>alert(2)</script> quokka'
DOCUMENTS = [
    {"id": "ui/first", "title": "雁荡缆车开通", "text": REPORT, "source": "雁荡日报"},
    {
        "id": "ui/reprint",
        "title": "缆车来了",
        "text": f"来源：日报。{REPORT}",
        "source": "雁荡快报",
    },
    {
        "id": "ui/school",
        "title": "雁荡大学扩招",
        "text": "雁荡大学今年多录取三百名考生。",
        "source": "雁荡“校园”报",
        "published": "2021-05-09T10:00:00Z",
        "links": ["ui/first"],
    },
    {
        "id": f"ui/{HOSTILE}",
        "title": f"=1+1 {HOSTILE}",
        "text": f'@SUM(A1), "quoted"\n{HOSTILE}',
        "source": HOSTILE,
        "url": "javascript:alert(3)",
        "links": ["javascript:alert(4)", "data:text/html,x"],
        HOSTILE: HOSTILE,
    },
]


@pytest.fixture(scope="module", autouse=True)
def documents(server):
    for document in DOCUMENTS:
        server.client.ingest({"published": "2021-05-03T10:00:00Z"} | document)


def settled(page):
    expect(page.locator("main[data-page]")).to_be_visible()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def test_search_marks_folds_and_narrows_and_the_url_holds_it_all(page):
    page.goto("/#/search?q=雁荡")
    expect(page.get_by_text("3 matches")).to_be_visible()
    expect(page.locator(".hit")).to_have_count(2)
    assert set(page.locator(".hit mark").all_inner_texts()) == {"雁荡"}
    press(page, "1 more copy")
    expect(page.locator(".copies a")).to_have_text("缆车来了")

    region(page, "Source").get_by_text("雁荡“校园”报").click()
    expect(page.locator(".hit h3")).to_have_text(["雁荡大学扩招"])
    page.reload()
    expect(page.locator(".hit h3")).to_have_text(["雁荡大学扩招"])
    page.go_back()
    expect(page.get_by_text("3 matches")).to_be_visible()
    page.get_by_role("link", name="3 May 2021 · 2 documents").click()
    expect(page.get_by_text("2 matches")).to_be_visible()
    page.get_by_label("Show copies").check()
    expect(page.locator(".hit")).to_have_count(2)


def test_a_malformed_query_says_where(page):
    page.goto("/#/search?q=(雁荡")
    expect(page.get_by_role("alert")).to_contain_text("never closed")
    expect(page.get_by_label("Query")).to_have_value("(雁荡")


def test_the_keyboard_alone_leads_from_a_suggestion_to_a_document(page, server):
    server.client.ingest({"id": f"ui/wombat{n}", "title": f"Wombatology {n}"} for n in range(5))
    eventually(
        lambda: "ology" in fetch(f"{server.http}/v1/complete_query", {"query": "wombato"})[1]
    )
    page.goto("/#/sources")
    settled(page)
    page.keyboard.press("/")
    expect(page.get_by_label("Query")).to_be_focused()
    page.keyboard.type("wombato")
    expect(page.get_by_role("listbox")).to_contain_text(re.compile("wombatology", re.I))
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("5 matches")).to_be_visible()
    for key in ("Tab", "j", "j", "k"):
        page.keyboard.press(key)
    title = page.locator(".hit h3").first.inner_text()
    page.keyboard.press("Enter")
    expect(page.locator("article h1")).to_have_text(title)
    page.goto("/#/search?q=wombatolgy")
    expect(page.locator(".corrections")).to_contain_text(re.compile("wombatology", re.I))


def test_a_document_shows_its_reasons_and_takes_corrections(page, server):
    page.goto("/#/document?id=ui/first")
    expect(page.locator(".entity.PER")).to_contain_text(["姚明"])
    expect(region(page, "Copies")).to_contain_text("缆车来了")
    expect(region(page, "Category").locator(".chip").first).to_be_visible()
    page.get_by_label("The right category").select_option("lottery")
    press(page, "Correct")
    expect(region(page, "Category")).to_contain_text("Set by you")
    press(page, "This is spam")
    expect(region(page, "Spam filter")).to_contain_text("Set by you")
    stored = server.client.get("ui/first")
    assert (stored.category, stored.spam) == ("lottery", True)
    for name in ("Spam filter", "Category"):
        press(region(page, name), "Undo")
        expect(region(page, name)).not_to_contain_text("Set by you")
        settled(page)
    assert not server.client.get("ui/first").spam
    region(page, "Links to it").get_by_text("雁荡大学扩招").click()
    expect(region(page, "Links from it")).to_contain_text("雁荡缆车开通")


def test_crawled_text_stays_text_in_pages_links_and_cells(page):
    page.goto("/#/search?q=quokka")
    expect(page.locator(".hit h3")).to_have_text(f"=1+1 {HOSTILE}")
    with page.expect_download() as download:
        press(page, "Export CSV")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["title"], row["text"]) == ("'" + DOCUMENTS[3]["title"], "'" + DOCUMENTS[3]["text"])
    region(page, "Source").get_by_role("link").click()
    expect(page.locator(".removable")).to_contain_text(HOSTILE)
    page.locator(".hit h3 a").click()
    expect(region(page, "Links from it")).to_contain_text("javascript:alert(4)")
    expect(page.locator("article")).to_contain_text("javascript:alert(3)")
    expect(page.locator("main :is(img, script, a:not([href^='#/']))")).to_have_count(0)


def test_the_live_page_shows_arrivals_and_holds_them_while_paused(page, server):
    page.goto("/#/live?q=numbat")
    expect(page.get_by_text("Listening")).to_be_visible()
    server.client.ingest({"id": "ui/live1", "title": "A numbat is seen"})
    expect(page.locator(".arriving h3")).to_have_text(["A numbat is seen"])
    press(page, "Pause")
    server.client.ingest({"id": "ui/live2", "title": "Numbats return to the forest"})
    expect(page.get_by_text("2 matches")).to_be_visible()
    expect(page.locator(".arriving h3")).to_have_count(1)
    press(page, "Resume")
    expect(page.locator(".arriving h3")).to_contain_text(["forest", "seen"])


def test_a_search_becomes_an_alert_whose_failures_show(page, server):
    with Endpoint() as endpoint:
        endpoint.answer = lambda request: (503, "down for repairs")
        page.goto('/#/search?q=bilby&f=source:"wildlife"')
        press(page, "Save as alert")
        page.get_by_label("Send to").fill(f"{endpoint.url}/t0ken-in-the-url")
        press(page, "Save")
        expect(page.locator(".secret")).to_contain_text("whsec_")
        press(page, "Done")
        server.client.ingest({"id": "ui/chocolate", "title": "A chocolate bilby"})
        server.client.ingest({"id": "ui/bilby", "title": "A bilby is born", "source": "wildlife"})
        expect(page.locator(".row .problem")).to_contain_text("HTTP 503 down for repairs")
        expect(page.locator(".hit h3")).to_have_text(["A bilby is born"])
        assert "t0ken" not in page.content()
        press(page, "Pause")
        expect(page.locator(".row")).to_contain_text("Paused")
        endpoint.answer = lambda request: (200, "")
        press(page, "Resume")
        expect(page.locator(".row")).to_contain_text("1 sent")
    press(page, "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(page).to_have_url(re.compile("#/alerts$"))
    expect(page.locator("main")).not_to_contain_text("bilby")


def test_sources_are_added_and_show_their_health(page):
    with Site({"/": article("Dunnart sightings")}) as site:
        page.goto("/#/sources")
        for path, name in (("/", "dunnarts"), ("/missing", "nowhere")):
            press(page, "Add a source")
            page.get_by_label("Address").fill(site.url + path)
            page.get_by_role("textbox", name="Name").fill(name)
            press(page, "Start crawling")
            expect(page.get_by_role("dialog")).to_have_count(0)
        good, bad = (page.locator(".row", has_text=name) for name in ("dunnarts", "nowhere"))
        expect(good).to_contain_text("1 document")
        expect(bad).to_contain_text(re.compile("Failing.*404"))
        press(good, "Pause")
        expect(good).to_contain_text("Paused")
        for row in (good, bad):
            press(row, "Remove")
            press(page.get_by_role("dialog"), "Remove")
            expect(row).to_have_count(0)


def test_the_dictionary_changes_how_text_is_split(page):
    page.goto("/#/dictionary?text=我喜欢山间的风与云")
    page.get_by_placeholder("Add or find a word").fill("风与云")
    press(page, "Add")
    split = region(page, "See how a text is split").locator(".chip")
    expect(split.last).to_have_text("风与云")
    press(page, "Remove 风与云")
    expect(split.last).to_have_text("云")


def test_a_proposed_word_is_accepted(page, server):
    sides = zip("买用看找谈修送借卖拆换搬", "吧时后呢的了前也就都又再", strict=True)
    server.client.ingest({"id": f"ui/{a}", "text": f"{a}霁鸢舸{b}，不错"} for a, b in sides)
    eventually(lambda: "霁鸢舸" in fetch(f"{server.http}/v1/propose_words", {"limit": 30})[1])
    page.goto("/#/dictionary")
    press(page, "Accept 霁鸢舸")
    expect(region(page, "Your words")).to_contain_text("霁鸢舸")


def test_stories_and_trends_lead_to_their_documents(page):
    page.goto("/#/stories?q=雁荡&after=2021-05-01")
    page.locator(".story h3 a").first.click()
    expect(page.get_by_role("group", name="Timeline")).to_be_visible()
    expect(page.locator(".hit", has_text="雁荡缆车开通")).to_contain_text("1 more copy")
    page.goto("/#/trends?q=雁荡&after=2021-05-01")
    expect(region(page, "Rising words").locator(".sparkline").first).to_be_visible()
    region(page, "Rising words").get_by_role("link").first.click()
    expect(page.locator(".hit mark").first).to_be_visible()


def test_the_pipeline_shows_each_stage_with_its_rate(page, server):
    page.goto("/#/pipeline")
    indexer = page.locator("[data-service=indexer]")
    expect(indexer).to_contain_text("Lag 0")

    def rate_shows():
        server.client.ingest({"id": f"ui/flow{n}", "text": f"flow {n}"} for n in range(50))
        return indexer.locator(".rate").text_content() != "0/s"

    eventually(rate_shows)


def test_every_page_fits_a_phone_in_chinese(open_console, server):
    with open_console(server.http, "zh-CN", viewport={"width": 360, "height": 700}) as page:
        for route in [*PAGES, f"document?id=ui/{HOSTILE}"]:
            page.goto(f"/#/{route}")
            expect(page.locator(f"main[data-page={route.partition('?')[0]}]")).to_be_visible()
            settled(page)
            assert page.locator("html").evaluate("root => root.scrollWidth <= innerWidth"), route
        expect(page.get_by_role("navigation")).to_contain_text("搜索")
        press(page, "English")
        expect(page.get_by_role("navigation")).to_contain_text("Search")


def test_every_phrase_has_its_chinese_and_no_other_is_kept():
    sources = "".join(file.read_text(encoding="utf-8") for file in STATIC.glob("*.js"))
    chinese = dict(re.findall(r'^  "(.+)": "(.+)",$', (STATIC / "zh.js").read_text("utf-8"), re.M))
    assert set(re.findall(r'\bt\(\s*"([^"]+)"', sources)) == chinese.keys()
    for phrase, translation in chinese.items():
        assert set(re.findall(r"{\w+}", phrase)) == set(re.findall(r"{\w+}", translation))


def test_another_site_can_neither_change_anything_nor_frame_the_console(browser, server):
    target = f"{server.http}/v1/add_alert"
    form = f"""<form method=post enctype=text/plain action="{target}">
        <input name='{{"query": "forged", "name": "' value='"}}'><button>Send</button></form>"""
    with Site({"/": f'{form}<iframe src="{server.http}/"></iframe>'}) as site:
        page = browser.new_page()
        page.goto(site.url)
        assert page.frames[1].locator("#sidebar").count() == 0
        page.evaluate(
            "url => fetch(url, {method: 'POST', mode: 'no-cors', body: '{\"query\": \"forged\"}'})",
            target,
        )
        press(page, "Send")
        expect(page.locator("body")).to_contain_text("not allowed")
        page.close()
    listed = server.client.call(alerts_pb2.ListAlertsRequest(), alerts_pb2.ListAlertsResponse)
    assert "forged" not in [alert.query for alert in listed.alerts]


def test_an_empty_install_with_a_token_and_few_services(open_console, tmp_path):
    without = "tagger,dedup,spam,classifier,stories,alerts,pagerank,frontier,insights"
    with Up(tmp_path, token="sesame", without=without) as up, open_console(up.http) as page:
        page.goto("/")
        for token, said in (("wrong", "was not accepted"), ("sesame", "wenliu ingest")):
            page.locator("input[name=token]").fill(token)
            page.keyboard.press("Enter")
            expect(page.locator("body")).to_contain_text(said)
        sent = up.run("ingest", "-", input='{"id": "a", "text": "A lone text"}', token="sesame")
        assert sent.returncode == 0
        for route in ("live", "stories", "trends", "alerts", "sources", "document?id=a"):
            page.goto(f"/#/{route}")
            main = page.locator(f"main[data-page={route.partition('?')[0]}]")
            expect(main).to_contain_text("switched off")
        expect(page.locator("article")).to_contain_text("A lone text")
        page.goto("/#/pipeline")
        expect(page.locator("[data-service=spam]")).to_contain_text("Switched off")
