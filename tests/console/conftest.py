import os
import shutil
import zlib
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from wenliu import Client
from wenliu.v1.collections_pb2 import (
    ConfigureCollectionRequest,
    ConfigureCollectionResponse,
    DropCollectionRequest,
    DropCollectionResponse,
)

PATIENCE_MILLISECONDS = 120_000
# So that Chromium calls no host of its own.
SWITCHES = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright runs, this thread can start no event loop."""
    path = shutil.which(os.environ.get("WENLIU_CHROMIUM", "chromium"))
    if not path:
        pytest.skip("the console's tests need chromium on PATH, or WENLIU_CHROMIUM")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=SWITCHES)


@pytest.fixture
def open_console(browser):
    """A page that fails its test if a script fails, a policy is broken or another host is asked."""

    @contextmanager
    def opened(base_url, locale="en-GB", **options):
        faults = []
        with browser.new_context(base_url=base_url, locale=locale, **options) as context:
            context.set_default_timeout(PATIENCE_MILLISECONDS)
            page = context.new_page()
            page.on("pageerror", faults.append)
            page.on("dialog", faults.append)
            page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
            context.route(
                lambda url: urlsplit(url).netloc != urlsplit(base_url).netloc,
                lambda route: (faults.append(route.request.url), route.abort()),
            )
            yield page
        assert faults == []

    return opened


@pytest.fixture
def page(open_console, server):
    with open_console(server.http) as page:
        yield page


@pytest.fixture
def client(server, request):
    """Of a collection that only this test uses. `client.at(route)` is a page of it."""
    name = f"ui-{zlib.crc32(request.node.name.encode())}"
    with Client(server.address, collection=name) as client:
        client.call(ConfigureCollectionRequest(), ConfigureCollectionResponse)
        client.at = lambda route: f"/#/{route}{'&' if '?' in route else '?'}c={name}"
        yield client
        client.call(DropCollectionRequest(), DropCollectionResponse)
