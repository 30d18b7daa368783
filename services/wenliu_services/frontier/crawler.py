"""The crawl loop: leases the hosts that are due, and runs a fetcher for each."""

import asyncio
import uuid
from concurrent.futures import ThreadPoolExecutor

from wenliu.runtime.service import Context
from wenliu.runtime.settings import FromEnvironment
from wenliu.storage.reloadable import CHECK_SECONDS
from wenliu.web.client import USER_AGENT, GuardedClient
from wenliu_services.frontier.fetcher import FetchContext, HostFetcher
from wenliu_services.frontier.queues import Lease, Queues
from wenliu_services.frontier.rendering import Renderer

MAX_HOSTS = 128


class CrawlSettings(FromEnvironment):
    user_agent: str = USER_AGENT
    chromium: str = "chromium"


async def crawl(context: Context, queues: Queues) -> None:
    """Until the process stops."""
    # Threads start on demand. With enough of them, a slow DNS server holds up no other host.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(3 * MAX_HOSTS))
    settings = CrawlSettings()
    async with GuardedClient(settings.user_agent) as client:
        renderer = Renderer(client, settings.chromium, settings.user_agent)
        shared = FetchContext(context, queues, client, renderer)
        fetchers: set[asyncio.Task[None]] = set()
        try:
            while not context.stopping.is_set():
                leases, wait = await asyncio.to_thread(_lease, queues, MAX_HOSTS - len(fetchers))
                fetchers.update(
                    asyncio.create_task(HostFetcher(shared, lease).run()) for lease in leases
                )
                if not fetchers:
                    await renderer.close_if_idle()
                    await asyncio.sleep(wait)
                    continue
                done, fetchers = await asyncio.wait(
                    fetchers, timeout=wait, return_when="FIRST_COMPLETED"
                )
                await asyncio.gather(*done)
        finally:
            for fetcher in fetchers:
                fetcher.cancel()
            await asyncio.gather(*fetchers, return_exceptions=True)
            await renderer.close()


def _lease(queues: Queues, free_slots: int) -> tuple[list[Lease], float]:
    """The hosts to work on, and how long to wait before asking again."""
    queues.requeue_due()
    leases, wait = queues.lease(uuid.uuid4().hex, free_slots) if free_slots else ([], None)
    return leases, CHECK_SECONDS if wait is None else min(wait, CHECK_SECONDS)
