from playwright.sync_api import expect

from tests.console.test_health import gateway_of, hung
from tests.support.console import expect_matches, follow, press


def state(page):
    return page.locator("main .toolbar .badge")


def test_matches_wait_through_a_pause_and_survive_back_and_reload(page, client):
    titles = page.locator(".arriving h3")
    page.goto(client.at("live?q=numbat"))
    expect(state(page)).to_have_text("Listening")
    client.ingest({"title": "A numbat is seen"})
    follow(page, "A numbat is seen")
    expect(page.locator("article")).to_be_visible()
    client.ingest({"title": "Numbats return to the forest"})
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(titles).to_have_text(["Numbats return to the forest", "A numbat is seen"])

    press(page, "Pause")
    client.ingest({"title": f"numbat {n} of {n * 7919}"} for n in range(120))
    expect(page.locator(".notice")).to_contain_text("120 more came during the pause")
    expect(titles).to_have_count(2)
    press(page, "Resume")
    expect(titles).to_have_count(100)
    expect(page.locator(".notice")).to_contain_text("22 earlier ones are not")
    follow(page.locator(".notice"), "See them all in Search")
    expect_matches(page, 122)


def test_it_is_not_listening_with_a_bad_query_or_a_silent_connection(page, server):
    page.clock.install()
    page.goto("/#/live?q=(numbat")
    expect(state(page)).to_have_text("Stopped")
    expect(page.get_by_role("button", name="Pause")).to_be_disabled()
    page.goto("/#/live?q=dibbler")
    expect(state(page)).to_have_text("Listening")
    with hung(gateway_of(server)):
        page.clock.run_for(7000)
        expect(state(page)).to_have_text("Reconnecting")
    expect(state(page)).to_have_text("Listening")


def test_more_tabs_than_the_browser_has_connections_all_get_their_matches(page, client):
    tabs = [page, *(page.context.new_page() for _ in range(6))]
    for tab in tabs:
        tab.goto(client.at("live?q=potoroo"))
        expect(state(tab)).to_have_text("Listening")
    client.ingest({"title": "A potoroo digs"})
    for tab in tabs:
        expect(tab.locator(".arriving h3")).to_have_text(["A potoroo digs"])
    follow(page, "Search")
    expect_matches(page, 1)
