"""Steps that the console's tests share."""

from playwright.sync_api import expect


def settled(page):
    expect(page.locator("main[data-page]")).to_be_visible()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def follow(scope, name):
    scope.get_by_role("link", name=name, exact=True).click()


def expect_matches(page, count):
    expect(page.locator("main[data-page=search] strong[role=status]")).to_have_text(
        f"{count} match{'es' * (count != 1)}"
    )
