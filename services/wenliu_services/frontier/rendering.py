"""Pages that a script builds, run in Chromium.

The browser has no network of its own. Each request of a page is answered by the guarded client.
"""

import asyncio
import os
import shutil
import time
from collections.abc import Container, Mapping
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING

from wenliu.core.urls import origin_of, resolve_url
from wenliu.web.client import (
    TIMEOUT_SECONDS,
    FetchError,
    GuardedClient,
    HttpResponse,
    PermanentFetchError,
)
from wenliu.web.decoding import MAX_PAGE_BYTES, decode_page
from wenliu_services.frontier.robots import Robots

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, Route

MAX_REQUESTS = 200
_MAX_CONCURRENT_PAGES = 4
# A page whose network never goes idle is read after this long.
_SETTLE_MILLISECONDS = 10_000
_IDLE_SECONDS = 30
_HTML = "text/html; charset=utf-8"
_NEEDED = ("script", "xhr", "fetch", "stylesheet")
# The client sets these itself, and hands on a body that is already inflated.
_OWN_HEADERS = (
    *("host", "connection", "content-length", "transfer-encoding"),
    *("accept-encoding", "content-encoding"),
)
_CHROMIUM_FLAGS = (
    # Requests that bypass routing, such as WebSockets and preconnects, cannot resolve any host.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    *("--disable-quic", "--disable-gpu", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--no-first-run"),
)


class Renderer:
    """It starts the browser when a page first needs it."""

    def __init__(self, client: GuardedClient, chromium: str, user_agent: str) -> None:
        self._client, self._chromium, self._user_agent = client, chromium, user_agent
        self._browser: Browser | None = None
        self._running = AsyncExitStack()
        self._starting = asyncio.Lock()
        self._slots = asyncio.Semaphore(_MAX_CONCURRENT_PAGES)
        self._last_used = 0.0

    async def render(
        self,
        reply: HttpResponse,
        trusted_hosts: Container[str],
        rules: Robots,
        headers: Mapping[str, str],
    ) -> HttpResponse:
        """The response, with its body replaced by the DOM after scripts have run.

        `headers` go with each request to the page's own origin.
        """
        try:
            from playwright.async_api import Error
        except ImportError:
            raise PermanentFetchError(
                "rendering needs Wenliu's `browser` extra, which adds Playwright"
            ) from None
        try:
            async with self._slots, AsyncExitStack() as stack:
                browser = await self._started()
                tab = await browser.new_context(
                    user_agent=self._user_agent, service_workers="block"
                )
                stack.push_async_callback(tab.close)
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    content = (await self._run(tab, reply, trusted_hosts, rules, headers)).encode(
                        errors="replace"
                    )
        except TimeoutError:
            raise PermanentFetchError(f"it did not render within {TIMEOUT_SECONDS:g} s") from None
        except Error as error:
            raise FetchError(f"Chromium: {error.message.splitlines()[0]}") from None
        finally:
            self._last_used = time.monotonic()
        fields = {name.lower(): value for name, value in reply.headers.items()}
        return reply._replace(
            headers=fields | {"content-type": _HTML},
            body=content[:MAX_PAGE_BYTES],
            truncated=len(content) > MAX_PAGE_BYTES,
        )

    async def close_if_idle(self) -> None:
        if self._browser and time.monotonic() > self._last_used + _IDLE_SECONDS:
            await self.close()

    async def close(self) -> None:
        self._browser = None
        await self._running.aclose()

    async def _started(self) -> "Browser":
        from playwright.async_api import async_playwright

        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                await self.close()
                if not (path := shutil.which(self._chromium)):
                    raise PermanentFetchError(
                        f"rendering needs {self._chromium} on PATH, or WENLIU_CHROMIUM"
                    )
                driver = await self._running.enter_async_context(async_playwright())
                # Chromium does not start as root with its sandbox.
                self._browser = await driver.chromium.launch(
                    executable_path=path, args=_CHROMIUM_FLAGS, chromium_sandbox=os.geteuid() != 0
                )
                self._running.push_async_callback(self._browser.close)
            return self._browser

    async def _run(
        self,
        tab: "BrowserContext",
        reply: HttpResponse,
        trusted_hosts: Container[str],
        rules: Robots,
        headers: Mapping[str, str],
    ) -> str:
        from playwright.async_api import Error

        requests = 0

        async def answer(route: "Route") -> None:
            nonlocal requests
            requests += 1
            # The page may close while a request is under way.
            with suppress(Error):
                if requests == 1:
                    html = decode_page(reply.body, reply.headers["content-type"])
                    await route.fulfill(body=html, content_type=_HTML)
                elif route.request.is_navigation_request():
                    # No content: the page stays where it is.
                    await route.fulfill(status=204)
                elif requests > MAX_REQUESTS or not await self._relay(
                    route, reply, trusted_hosts, rules, headers
                ):
                    await route.abort()

        await tab.route("**/*", answer)
        page = await tab.new_page()
        await page.goto(reply.url, wait_until="commit")
        with suppress(Error):
            await page.wait_for_load_state("networkidle", timeout=_SETTLE_MILLISECONDS)
        return await page.content()

    async def _relay(
        self,
        route: "Route",
        page: HttpResponse,
        trusted_hosts: Container[str],
        rules: Robots,
        own: Mapping[str, str],
    ) -> bool:
        request = route.request
        url = resolve_url(request.url)
        if not url or request.resource_type not in _NEEDED or request.method not in ("GET", "POST"):
            return False
        sent = {k: v for k, v in request.headers.items() if k not in _OWN_HEADERS}
        if origin_of(url) == origin_of(page.url):
            if not rules.allows(url):
                return False
            sent |= {name.lower(): value for name, value in own.items()}
        try:
            # Redirects are followed here, because the browser would not route them.
            reply = await self._client.request(
                url,
                trusted_hosts,
                method=request.method,
                headers=sent,
                body=request.post_data_buffer,
                redirects=5,
            )
        except FetchError:
            return False
        if reply.truncated or 300 <= reply.status < 400:
            return False
        headers = {k: v for k, v in reply.headers.items() if k.lower() not in _OWN_HEADERS}
        await route.fulfill(status=reply.status, headers=headers, body=reply.body)
        return True
