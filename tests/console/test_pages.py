import re
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support.console import expect_matches, press, region, settled
from tests.support.http import fetch
from tests.support.site import Site
from tests.support.waiting import eventually
from wenliu.v1 import alerts_pb2
from wenliu_services.gateway.console import STATIC

PAGES = ["search", "live", "stories", "trends", "alerts", "sources", "dictionary", "pipeline"]
PAGES += ["compare?v=雁荡&v=缆车", "briefing?q=雁荡&after=2021-05-01", "synonyms", "collections"]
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
    region(page, "Category").get_by_label("Also its copy").uncheck()
    press(region(page, "Category"), "Correct")
    expect(region(page, "Category")).to_contain_text("Set by you")
    press(page, "This is spam")
    expect(region(page, "Spam filter")).to_contain_text("Set by you")
    stored = server.client.get("ui/first")
    assert (stored.category, stored.spam) == ("lottery", True)
    copy = server.client.get("ui/reprint")
    assert copy.spam and copy.category != "lottery"
    for name in ("Spam filter", "Category"):
        press(region(page, name), "Undo")
        expect(region(page, name)).not_to_contain_text("Set by you")
        settled(page)
    assert not any(server.client.get(id_).spam for id_ in ("ui/first", "ui/reprint"))
    region(page, "Links to it").get_by_text("雁荡大学扩招").click()
    expect(region(page, "Links from it")).to_contain_text("雁荡缆车开通")


def test_crawled_text_stays_text_in_pages_links_and_cells(page):
    page.goto("/#/search?q=quokka")
    expect(page.locator(".hit h3")).to_have_text(f"=1+1 {HOSTILE}")
    with page.expect_download() as download:
        press(page, "Export to Excel")
    with download.value.path().open("rb") as file:
        heads, cells = openpyxl.load_workbook(file).active.rows
    row = {
        head.value: (cell.value, cell.data_type) for head, cell in zip(heads, cells, strict=True)
    }
    assert [row["title"], row["text"]] == [(DOCUMENTS[3][name], "s") for name in ("title", "text")]
    region(page, "Source").get_by_role("link").click()
    expect(page.locator(".removable")).to_contain_text(HOSTILE)
    page.locator(".hit h3 a").click()
    expect(region(page, "Links from it")).to_contain_text("javascript:alert(4)")
    expect(page.locator("article")).to_contain_text("javascript:alert(3)")
    expect(page.locator("main :is(img, script, a:not([href^='#/']))")).to_have_count(0)


def test_a_story_leads_to_its_documents(page):
    page.goto("/#/stories?q=雁荡&after=2021-05-01")
    page.locator(".story h3 a").first.click()
    expect(page.get_by_role("group", name="Timeline")).to_be_visible()
    expect(page.locator(".hit", has_text="雁荡缆车开通")).to_contain_text("1 more copy")


def test_a_rising_word_leads_to_as_many_documents_as_it_says(page, client):
    things = ["port", "bank", "farm", "bridge", "museum", "mill", "park", "market", "inn", "zoo"]
    client.ingest(
        {"text": f"The {thing} {news}", "published": day}
        for day, news in {"2021-05-01": "reopened", "2021-05-02": "has a quokka"}.items()
        for thing in things
    )
    page.goto(client.at("trends?after=2021-05-02"))
    row = region(page, "Rising words").locator("tr", has_text="quokka")
    expect(row.locator(".figure")).to_have_text(["10", "0"])
    expect(row.locator(".sparkline")).to_be_visible()
    row.get_by_role("link").click()
    expect_matches(page, 10)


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


def test_every_translated_message_is_one_that_the_server_has():
    root = Path(__file__).parents[2]
    files = [file for part in ("shared", "services") for file in (root / part).rglob("*.py")]
    code = re.sub(r'"\s+f?"', "", "".join(file.read_text("utf-8") for file in files))
    for template in re.findall(
        r'^  "(.+?)": "', (STATIC / "zh-errors.js").read_text("utf-8"), re.M
    ):
        longest = max(re.split(r"{\w+}", template), key=len)
        assert longest.strip(" ,:;.") in code, template


def test_the_chinese_console_explains_errors_and_takes_its_own_label_names(open_console, server):
    with open_console(server.http, "zh-CN") as page:
        for route, said in {
            "search?q=(雁荡": "括号没有闭合",
            "search?q=nosuchfield:x": "没有名为 nosuchfield 的字段",
            "search?q=after:never": "无法识别时间",
            "document?id=ui/none": "它可能已被删除",
            "search?q=雁荡&page=x": "请回到第一页",
        }.items():
            page.goto(f"/#/{route}")
            expect(page.get_by_role("alert")).to_contain_text(said)
        page.goto("/#/search?q=雁荡大学扩招")
        names = [
            region(page, label).locator("a span").first.inner_text() for label in ("类别", "情感")
        ]
        page.goto("/#/search?q=雁荡大学 category:{} sentiment:{} lang:中文".format(*names))
        page.reload()
        expect(page.locator(".hit h3")).to_have_text(["雁荡大学扩招"])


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
