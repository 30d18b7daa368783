"""A real site on loopback, crawled beside Scrapy: python -m tests.benchmarks.crawl [HELP_FOLDER]

The folder is usr/share/libreoffice/help of Debian's libreoffice-help-zh-cn. If the one given is
something else, the package is fetched with `apt-get download`.
"""

import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from tests.support.processes import Process, free_port
from tests.support.redis_servers import RedisServer
from tests.support.waiting import eventually
from wenliu.runtime.host import open_context
from wenliu.runtime.settings import Settings
from wenliu.runtime.stream.embedded import Embedded
from wenliu.v1 import frontier_pb2 as pb
from wenliu_services.frontier.service import build

START = "zh-CN/text/swriter/main0000.html"
SERVE = """import sys; from aiohttp import web; app = web.Application()
app.router.add_static("/", sys.argv[1])
web.run_app(app, host="127.0.0.1", port=int(sys.argv[2]))"""


def help_folder(scratch):
    if sys.argv[1:] and (Path(sys.argv[1]) / START).exists():
        return Path(sys.argv[1])
    for command in ("apt-get -qq download libreoffice-help-zh-cn", "dpkg -x *.deb ."):
        subprocess.run(command, shell=True, cwd=scratch, check=True, capture_output=True)
    return scratch / "usr/share/libreoffice/help"


def wenliu(url, redis):
    """Pages, and CPU seconds of the frontier and of Redis, up to durable documents."""
    # Nothing reads `documents` here.
    context, _ = open_context(Settings(redis_url=redis.url, max_backlog=10**6), Embedded)
    service = build(context)
    frontier, worker = service.servicers["Frontier"], threading.Thread(target=service.workers[0])

    def crawl(**settings):
        request = pb.AddSourceRequest(settings=pb.SourceSettings(delay_seconds=0, **settings))
        source = frontier.add_source(request).source
        while source.state == pb.Source.CRAWLING:
            time.sleep(0.1)
            source = frontier.get_source(pb.GetSourceRequest(id=source.id)).source
        return source

    def spent():
        used = redis.client.info("cpu")
        return time.process_time() + used["used_cpu_sys"] + used["used_cpu_user"]

    worker.start()
    try:
        # As for Scrapy, imports are not counted.
        crawl(url=f"{url}?first", max_depth=0)
        before = spent()
        source = crawl(url=url)
        return source.pages, spent() - before
    finally:
        context.stopping.set()
        worker.join()


def scrapy(url):
    command = [sys.executable, "-m", "tests.benchmarks.scrapy_peer", url]
    pages, seconds = subprocess.check_output(command, text=True).split()
    return int(pages), float(seconds)


if __name__ == "__main__":
    with ExitStack() as stack:
        scratch, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
        command = [sys.executable, "-u", "-c", SERVE, help_folder(scratch), port]
        site, redis = Process(command, scratch / "site.log"), RedisServer(scratch / "redis")
        stack.callback(site.kill)
        stack.callback(redis.kill)
        eventually(lambda: site.has_said("Running on"))
        url = f"http://127.0.0.1:{port}/{START}"
        results = {"wenliu": wenliu(url, redis), "scrapy with trafilatura": scrapy(url)}
    rates = [pages / seconds for pages, seconds in results.values()]
    for (name, (pages, _)), rate in zip(results.items(), rates, strict=True):
        print(f"{name}: {pages:,} pages, {rate:.0f} a CPU-second")
    print(f"ratio: {rates[0] / rates[1]:.1f}")
