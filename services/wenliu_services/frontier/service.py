"""The Frontier RPCs, and the worker that crawls."""

import asyncio

from wenliu.native.hash_table import load_key_kernels
from wenliu.runtime.service import Context, Service
from wenliu.storage.reloadable import CHECK_SECONDS
from wenliu_services.frontier.queues import Queues
from wenliu_services.frontier.sources import Frontier


def build(context: Context) -> Service:
    load_key_kernels()
    queues = Queues(context.store)

    def work() -> None:
        while not queues.has_work():
            if context.stopping.wait(CHECK_SECONDS):
                return
        # Its libraries are slow to load, and many servers never crawl.
        from wenliu_services.frontier.crawler import crawl

        asyncio.run(crawl(context, queues))

    return Service(servicers={"Frontier": Frontier(context, queues)}, workers=[work])
