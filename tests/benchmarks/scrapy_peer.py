"""Scrapy with trafilatura on one loopback site. Prints its pages and CPU seconds."""

import sys
import time
from urllib.parse import urlsplit

import scrapy
import trafilatura
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse

SETTINGS = {
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    # So that nothing can lead it to another host.
    "REDIRECT_ENABLED": False,
    "METAREFRESH_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
    "ROBOTSTXT_OBEY": True,
    "COOKIES_ENABLED": False,
    "LOG_LEVEL": "ERROR",
}


class Peer(scrapy.Spider):
    name = "peer"
    pages = 0
    started = 0.0

    def parse(self, response):
        if not isinstance(response, HtmlResponse):
            return
        self.started = self.started or time.process_time()
        trafilatura.extract(response.text)
        self.pages += 1
        origin = "{}://{}/".format(*urlsplit(response.url))
        for link in response.xpath("//a/@href").getall():
            if (url := response.urljoin(link)).startswith(origin):
                yield scrapy.Request(url.partition("#")[0])

    async def start(self):
        yield scrapy.Request(sys.argv[1])

    def closed(self, reason):
        print(self.pages, time.process_time() - self.started)


if __name__ == "__main__":
    process = CrawlerProcess(SETTINGS)
    process.crawl(Peer)
    process.start()
