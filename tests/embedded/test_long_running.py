"""Backups and retention."""

import json
import stat
from types import SimpleNamespace

import numpy as np
import pytest
import redis

from tests.support.clusters import Cluster
from tests.support.endpoint import Endpoint
from tests.support.servers import Up
from tests.support.waiting import eventually
from wenliu.core.models.files import pack
from wenliu.core.times import now
from wenliu.errors import InvalidInput
from wenliu.runtime.feedback import Reports
from wenliu.v1.backup_pb2 import RestoreRequest, RestoreResponse
from wenliu_services.cli.commands.servers import SAMPLE
from wenliu_services.gateway.backups import BackupsServicer


@pytest.fixture
def endpoint():
    with Endpoint() as listening:
        yield listening


def answer(wenliu, *arguments):
    done = wenliu.run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def contents(wenliu):
    kept = ("id", "title", "text", "metadata", "ingested", "spam", "category")
    return sorted([getattr(one, name) for name in kept] for one in wenliu.client.export())


def test_a_backup_carries_everything_from_one_machine_to_kafka(
    tmp_path, kafka, store, redis_server, endpoint
):
    file = tmp_path / "backup"
    hosts = {"webhook_hosts": f"127.0.0.1:{endpoint.port}"}
    with Up(tmp_path, **hosts) as up:
        answer(up, "ingest", SAMPLE)
        answer(up, "words", "add", "星澜湾")
        answer(up, "grammars", "on", "quotations")
        answer(up, "report", "sample/en/cup", "--spam")
        answer(up, "report", "sample/en/film", "--category", "fashion")
        answer(up, "crawl", f"{endpoint.url}/feed", "--every", "1d")
        answer(up, "sources", "pause", f"{endpoint.url}/feed")
        answer(up, "alerts", "add", "ferry", "--webhook", f"{endpoint.url}/hook")
        saved, before = answer(up, "backup", file), contents(up)
        assert "--merge" in up.run("restore", file).stderr
    counts = {"documents": 14, "words": 1, "grammars": 1, "reports": 2, "sources": 1, "alerts": 1}
    assert saved == counts
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    with Cluster(tmp_path, kafka, redis_server.url, partitions=3, **hosts) as cluster:
        cluster.add("all", *cluster.services)
        (cut := tmp_path / "cut").write_bytes(file.read_bytes()[:-20])
        assert "cut short" in cluster.ready().run("restore", cut).stderr
        assert cluster.client.status().documents == 0

        assert answer(cluster, "restore", file) == counts
        assert contents(cluster) == before
        assert "星澜湾" in cluster.run("words", "list").stdout
        assert answer(cluster, "sources")["sources"][0]["state"] == "PAUSED"
        assert answer(cluster, "alerts")["alerts"][0]["matches"] == 0
        cluster.client.ingest({"id": "new", "text": "The ferry is late."})
        assert b"The ferry is late." in eventually(lambda: endpoint.received)[0].body


def test_a_busy_stage_has_the_restored_reports_before_the_documents_come(context):
    reports, seen = Reports(context.store, context.peers, "spam"), []
    receipts = SimpleNamespace(wait_for=lambda _: seen.append(reports.current()) or [])
    restore = BackupsServicer(context, receipts).restore
    assert not reports.current()
    lesson = {"name": "reports:spam", "entries": {"a": b"spam\0" + bytes(4)}}
    restore(RestoreRequest(part={"lesson": lesson}))
    restore(RestoreRequest(part={"documents": [{"text": "星澜湾", "ingested": now()}]}))
    assert seen[0]["a"].label == "spam"


@pytest.mark.parametrize(
    "lesson",
    [
        {"name": "models:spam", "value": b"not a model"},
        {"name": "models:tagger", "value": pack({"weights": np.zeros(3)})},
        {"name": "reports:spam", "entries": {"a": b"spam\0odd"}},
        {"name": "words:entries", "entries": {"a": b"no such tag\tword"}},
        {"name": "grammars:entries", "entries": {"a": b"\n\x01a\x12\x02(("}},
    ],
    ids=lambda lesson: lesson["name"],
)
def test_restore_refuses_what_its_owner_could_not_load(server, lesson):
    with pytest.raises(InvalidInput):
        server.client.call(RestoreRequest(part={"lesson": lesson}), RestoreResponse)
    assert server.client.ingest({"id": "after a bad restore", "text": "仍然可以写入"})


def test_retention_deletes_by_age_and_frees_the_room(tmp_path):
    sample = [json.loads(line) for line in SAMPLE.read_text().splitlines()]
    with Up(tmp_path, retention_days=30, retention_check_seconds=0.2) as up:
        recent = [
            {"id": "dated", "text": "渡轮", "published": now()},
            {"id": "undated", "text": "渡轮"},
        ]
        up.client.ingest(recent + [record | {"text": record["text"] * 300} for record in sample])
        eventually(lambda: up.client.status().documents == 2)
        assert up.client.search("渡轮").total == 2
        assert [
            story["headline"] for story in answer(up, "stories")["stories"] if "地铁" in str(story)
        ] == []

        store = redis.Redis(unix_socket_path=str((up.data / "run/redis.sock").resolve()))
        eventually(
            lambda: sum(store.memory_usage(key, 0) or 0 for key in store.scan_iter()) < 100_000
        )
