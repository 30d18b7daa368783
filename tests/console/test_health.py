"""Pipeline and the health dot, while real processes hang and Redis fills up."""

import re
from contextlib import contextmanager

import psutil
import pytest
import redis
from playwright.sync_api import expect

from tests.embedded.test_supervisor import redis_of
from tests.support.clusters import Cluster
from tests.support.console import region
from tests.support.waiting import eventually
from wenliu import WenliuError
from wenliu.runtime.stream.dead_letters import DeadLetters
from wenliu.storage.connection import connect
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.ingest_pb2 import RetryDeadLettersRequest, RetryDeadLettersResponse


@contextmanager
def hung(*processes):
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            process.resume()


def store_and_node(deployment):
    if not isinstance(deployment, Cluster):
        return (redis_of(deployment),) * 2
    url = deployment.settings["redis_url"]
    return connect(url, cluster=True), redis.Redis.from_url(url)


def gateway_of(deployment):
    if isinstance(deployment, Cluster):
        return deployment.processes["gateway"].family()[0]
    return next(
        process
        for process in deployment.process.family()
        if any(one.laddr.port == deployment.http_port for one in process.net_connections())
    )


@pytest.fixture
def pipeline(open_console, deployment):
    with open_console(deployment.http) as page:
        page.goto("/#/pipeline")
        expect(page.locator(".tiles")).to_be_visible()
        yield page
    eventually(lambda: deployment.client.status().ready, ignoring=WenliuError)


def test_dead_letters_and_a_full_or_hung_redis_show_though_text_is_selected(pipeline, deployment):
    store, node = store_and_node(deployment)
    dot, banner = pipeline.locator(".health:visible"), pipeline.locator("main .problem")
    pipeline.locator(".tile dt").first.select_text()
    ids = [f"ui/dead{n}" for n in range(21)]
    for version, id_ in enumerate(ids, 1):
        DeadLetters(store, 1).add(0, Write(document={"id": id_}, version=version), "spam", "no")
    try:
        expect(dot).to_contain_text("dead letters")
        region(pipeline, "Dead letters").get_by_text("Show more").click()
        expect(region(pipeline, "Dead letters")).to_contain_text("ui/dead20")
    finally:
        discard = RetryDeadLettersRequest(ids=ids, discard=True)
        deployment.client.call(discard, RetryDeadLettersResponse)

    limit = node.config_get("maxmemory")["maxmemory"]
    # Past the share that Wenliu allows, and short of where Redis itself refuses writes.
    node.config_set("maxmemory", node.info("memory")["used_memory"] * 6 // 5)
    try:
        expect(banner).to_contain_text("give it more memory")
        expect(dot).to_have_text("Needs attention")
    finally:
        node.config_set("maxmemory", limit)

    with hung(psutil.Process(node.info("server")["process_id"])):
        expect(banner.last).to_contain_text("Redis has not answered")
        expect(pipeline.locator(".tiles")).to_have_count(0)
    expect(banner).to_have_count(0)


def test_a_hung_gateway_times_out_and_the_page_says_its_age(pipeline, deployment):
    pipeline.clock.install()
    pipeline.reload()
    for drawn in (".tiles", ".health:visible"):
        expect(pipeline.locator(drawn)).to_be_visible()
    with hung(gateway_of(deployment)):
        # Once to begin the next requests, and once to make them late.
        for _ in range(2):
            pipeline.clock.run_for(6000)
        expect(pipeline.locator("main .problem")).to_have_text(
            re.compile(r"has not answered for 10 seconds\. Last updated \d+ sec")
        )
        expect(pipeline.locator(".health:visible")).to_have_text(
            re.compile("No (answer|connection)")
        )
    expect(pipeline.locator("main .problem")).to_have_count(0)


def test_a_lost_process_is_one_banner_and_its_return_no_flood_on_kafka(open_console, cluster):
    cluster.client.ingest({"id": f"ui/flood{n}", "text": f"flood {n}"} for n in range(50))
    with open_console(cluster.http) as page:
        page.goto("/#/pipeline")
        with hung(*cluster.processes["analysis"].family()):
            banner = page.locator("main .problem", has_text="Not running")
            expect(banner).to_have_text(
                "Not running: Segmenter, Tagger, Dedup, Spam filter, Classifier"
            )
            expect(page.locator(".health:visible")).to_have_class(re.compile("bad"))
        # The line holds the last minute's rates, so it would keep a spike.
        points = page.locator("[data-service=segmenter] polyline").get_attribute("points")
        assert len({point.partition(",")[2] for point in points.split()}) == 1
    cluster.ready().client.delete([f"ui/flood{n}" for n in range(50)])
