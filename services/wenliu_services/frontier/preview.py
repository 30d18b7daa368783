"""Shows what a source would give, and stores nothing."""

import asyncio
from datetime import tzinfo

from wenliu.core.urls import origin_of
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu.web.client import GuardedClient
from wenliu_services.frontier import items, policy
from wenliu_services.frontier.articles import as_listed, needs_stand_in
from wenliu_services.frontier.crawler import CrawlSettings
from wenliu_services.frontier.discovery import linked_from
from wenliu_services.frontier.reading import UrlReader
from wenliu_services.frontier.rendering import Renderer
from wenliu_services.frontier.results import FetchResult
from wenliu_services.frontier.robots import Robots

PREVIEW_DOCUMENTS = 3
PREVIEW_SECONDS = 25
_MAX_URLS = 100
_MAX_TRIES = 8
_MAX_TEXT = 20_000


async def preview(settings: pb.SourceSettings, zone: tzinfo) -> pb.PreviewSourceResponse:
    response, crawl = pb.PreviewSourceResponse(), CrawlSettings()
    async with GuardedClient(crawl.user_agent) as client:
        renderer = Renderer(client, crawl.chromium, crawl.user_agent)
        reader = UrlReader(client, renderer, pb.StoredSource(settings=settings), zone)
        try:
            async with asyncio.timeout(PREVIEW_SECONDS):
                await _fill(response, reader, settings)
        except TimeoutError:
            response.problems.append(f"the preview was stopped after {PREVIEW_SECONDS} s")
        finally:
            await renderer.close()
    return response


async def _fill(
    response: pb.PreviewSourceResponse, reader: UrlReader, settings: pb.SourceSettings
) -> None:
    waiting, rules = [StoredUrl(url=settings.url, role=StoredUrl.SEED)], dict[str, Robots]()
    for _ in range(_MAX_TRIES):
        if not waiting or len(response.documents) >= PREVIEW_DOCUMENTS:
            break
        record = waiting.pop(0)
        result = await _read(reader, record, rules)
        if result.state in (pb.URL_FAILED, pb.URL_SKIPPED):
            response.problems.append(f"{record.url}: {result.reason}")
        if needs_stand_in(result):
            result.documents.append(as_listed(settings, record))
        found = result.entries + [
            linked_from(result, url)
            for url in result.links
            if url != record.url and policy.may_fetch(settings, url, StoredUrl.LINK, record.site)
        ]
        for item in items.identify(result.items or [], [], record.url)[0]:
            if item.link:
                found.append(item)
            else:
                result.documents.append(as_listed(settings, item))
        if record.role == StoredUrl.SEED and (found or result.documents):
            listing = "sitemap" if result.items is None else "feed"
            page = "list" if settings.list_page else "site"
            response.kind = listing if record.is_listing else page
            response.url_count = len(found)
            response.urls.extend(one.link or one.url for one in found[:_MAX_URLS])
        if record.role in policy.LISTINGS or result.state == pb.URL_REDIRECTED:
            waiting[:0] = found
        for document in result.documents[: PREVIEW_DOCUMENTS - len(response.documents)]:
            document.text = document.text[:_MAX_TEXT]
            document.ClearField("links")
            response.documents.append(document)


async def _read(reader: UrlReader, record: StoredUrl, rules: dict[str, Robots]) -> FetchResult:
    while True:
        origin = origin_of(policy.fetch_url(record))
        if origin not in rules:
            if isinstance(content := await reader.robots_txt(record), FetchResult):
                return content
            rules[origin] = Robots(content)
            reader.delay = max(reader.delay, rules[origin].delay)
        result = await reader.read(record, rules[origin])
        if result.state != pb.URL_QUEUED:
            return result
