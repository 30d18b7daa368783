"""Reads a source's URLs on one host, politely. It stores nothing."""

import asyncio
import logging
import time
from dataclasses import replace
from datetime import tzinfo

from wenliu.core.urls import origin_of
from wenliu.errors import InvalidInput
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu.web import pagers
from wenliu.web.client import FetchError, GuardedClient, HttpResponse, PermanentFetchError
from wenliu.web.pages import Page
from wenliu.web.walls import find_wall
from wenliu_services.frontier import policy, robots
from wenliu_services.frontier.articles import page_result
from wenliu_services.frontier.parsing import ResponseParser, size_limit
from wenliu_services.frontier.rendering import Renderer
from wenliu_services.frontier.results import FetchResult, fetch_failure, http_failure
from wenliu_services.frontier.robots import Robots

logger = logging.getLogger("wenliu")

MAX_ARTICLE_PAGES = 50
# An article with a page that does not answer is tried so often, and then taken without it.
_ATTEMPTS_FOR_ALL_PAGES = 3
# Larger responses are parsed in a thread, so that they do not block the event loop.
_INLINE_BYTES = 1 << 18


class UrlReader:
    def __init__(
        self, client: GuardedClient, renderer: Renderer, source: pb.StoredSource, zone: tzinfo
    ) -> None:
        self._client, self._renderer, self._source, self._zone = client, renderer, source, zone
        self._settings = source.settings
        self._trusted_hosts = policy.trusted_hosts_of(source.settings)
        self._parser = ResponseParser(source.settings, zone)
        self.delay = policy.delay_of(source.settings)
        # Monotonic time at which the next request to the host is allowed.
        self.next_request_at = 0.0

    def defer(self, seconds: float) -> None:
        self.next_request_at = max(self.next_request_at, time.monotonic() + seconds)

    async def robots_txt(self, first: StoredUrl) -> bytes | FetchResult:
        """If it cannot be fetched, that counts as a failed fetch of `first`."""
        url = f"{origin_of(policy.fetch_url(first))}/robots.txt"
        try:
            reply = await self._client.request(
                url,
                self._trusted_hosts,
                headers=policy.headers_for(self._settings, url),
                redirects=robots.ROBOTS_REDIRECTS,
                max_bytes=robots.MAX_ROBOTS_BYTES,
            )
        except FetchError as error:
            return fetch_failure(first, error)
        finally:
            self.defer(self.delay)
        if reply.status >= 500 or reply.status == 429:
            return replace(http_failure(first, reply, "robots.txt answers HTTP"), host_error=True)
        content = reply.body if 200 <= reply.status < 300 else b""
        return content.rpartition(b"\n")[0] if reply.truncated else content

    async def read(self, record: StoredUrl, rules: Robots) -> FetchResult:
        if not policy.is_in_scope(self._settings, record):
            return FetchResult(record, pb.URL_SKIPPED, "out of bounds", out_of_scope=True)
        if not rules.allows(policy.fetch_url(record)):
            return FetchResult(record, pb.URL_SKIPPED, "robots.txt disallows it")
        if record.role == StoredUrl.SEED:
            record.site = policy.site_of(record.trail[-1]) if record.trail else ""
        if record.article.size and record.article.salt != self._source.salt:
            # After `resend`, a page is taken even if it is unlike what is stored.
            record.article.size = 0
        try:
            return await self._read(record, rules)
        except FetchError as error:
            return fetch_failure(record, error)
        except Exception as error:
            # One strange page must not stop the crawl, now or at each restart.
            logger.exception("cannot read %s", record.url)
            return FetchResult(record, pb.URL_FAILED, f"it cannot be read: {error!r:.200}")

    async def _read(self, record: StoredUrl, rules: Robots) -> FetchResult:
        headers = {}
        # A script may build another page from the same HTML.
        is_current = record.revision == self._source.revision and not self._settings.render
        if is_current and not record.temporary:
            headers = {"If-None-Match": record.etag, "If-Modified-Since": record.last_modified}
        reply = await self._get(record, policy.fetch_url(record), rules, headers)
        is_small_page = len(reply.body) < _INLINE_BYTES and b"<" in reply.body[:8]
        if is_small_page and record.role not in policy.LISTINGS:
            found = self._parser.read(record, reply)
        else:
            found = await asyncio.to_thread(self._parser.read, record, reply)
        if isinstance(found, Page):
            found = await self._whole_article(record, found, rules)
        if found.state == pb.URL_FETCHED and reply.status != 304:
            # They say nothing of an article's later pages, nor of the URL that redirected for now.
            found.validators = found.validators or (
                ("", "") if record.temporary else _validators(reply)
            )
        return found

    async def _get(
        self, record: StoredUrl, url: str, rules: Robots, headers: dict[str, str]
    ) -> HttpResponse:
        if (wait := self.next_request_at - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        own = policy.headers_for(self._settings, url)
        try:
            reply = await self._client.request(
                url,
                self._trusted_hosts,
                headers=own | {name: value for name, value in headers.items() if value},
                max_bytes=lambda content_type: size_limit(record, content_type),
            )
            if self._settings.render and _is_page(reply):
                reply = await self._renderer.render(reply, self._trusted_hosts, rules, own)
        finally:
            self.defer(self.delay)
        return reply

    async def _whole_article(self, record: StoredUrl, page: Page, rules: Robots) -> FetchResult:
        urls, last, failure = [policy.fetch_url(record)], page, None
        while len(urls) < MAX_ARTICLE_PAGES and (url := self._next_page(record, last, urls)):
            later = await self._later_page(record, url, rules)
            if isinstance(later, FetchResult):
                failure = later
                failure.reason = f"page {len(urls) + 1}: {later.reason}"
                break
            text = pagers.joined(page.text, later.text)
            if not pagers.is_same_title(page.title, later.title) or text in page.text:
                break
            page = replace(page, text=text, links=list(dict.fromkeys(page.links + later.links)))
            urls, last = [*urls, url], later
        if failure and (
            record.article.pages > len(urls)
            or (failure.retry and record.attempts + 1 < _ATTEMPTS_FOR_ALL_PAGES)
        ):
            return failure
        if parts := urls[1:]:
            page = replace(page, links=[link for link in page.links if link not in urls])
        result = page_result(self._settings, record, page, self._zone)
        if result.article:
            result.article.pages, result.parts = len(urls), parts
            result.reason = f"without {failure.reason}" if failure else result.reason
            result.validators = ("", "") if parts or failure else None
        return result

    def _next_page(self, record: StoredUrl, page: Page, urls: list[str]) -> str | None:
        is_list = self._settings.list_page and record.role == StoredUrl.SEED
        is_listed = self._settings.list_page or record.role in (StoredUrl.ITEM, StoredUrl.LISTED)
        if is_list or record.shared or not page.text:
            return None
        url = pagers.next_page(page.anchors, urls[-1], urls[0], len(urls))
        if not url or url in urls or not (is_listed or pagers.is_article(page.text, page.anchors)):
            return None
        return url

    async def _later_page(self, record: StoredUrl, url: str, rules: Robots) -> Page | FetchResult:
        try:
            reply = await self._get_allowed(record, url, rules)
            if reply.location and origin_of(reply.location) == origin_of(url):
                reply = await self._get_allowed(record, reply.location, rules)
            if reply.status != 200:
                return http_failure(record, reply)
            page = await asyncio.to_thread(self._parser.page, reply)
        except InvalidInput as error:
            return FetchResult(record, pb.URL_FAILED, str(error))
        except FetchError as error:
            return fetch_failure(record, error)
        if (wall := find_wall(page)) and wall.certain:
            return FetchResult(record, pb.URL_FAILED, f"it shows {wall.kind}", blocked=True)
        return page

    async def _get_allowed(self, record: StoredUrl, url: str, rules: Robots) -> HttpResponse:
        if not rules.allows(url):
            raise PermanentFetchError("robots.txt disallows it")
        if policy.is_excluded(self._settings, url):
            raise PermanentFetchError("out of bounds")
        return await self._get(record, url, rules, {})


def _is_page(reply: HttpResponse) -> bool:
    is_html = "html" in reply.headers.get("content-type", "")
    return reply.status == 200 and not reply.truncated and is_html


def _validators(reply: HttpResponse) -> tuple[str, str]:
    """ETag and Last-Modified, if they are safe to send back."""
    etag, modified = (
        value if value.isascii() and value.isprintable() and len(value) < 256 else ""
        for value in (reply.headers.get("etag", ""), reply.headers.get("last-modified", ""))
    )
    return etag, modified
