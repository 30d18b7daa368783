"""What earlier releases stored opens whole.

`1` holds the sample, a word, a report and an alert. `1-in-use` adds a trained classifier, a source,
a grammar, an unsent message, a write that was still in the log, and a backup from before it.
`2` holds the sample, a second collection with its settings and synonyms, and the like.
"""

import json
import tarfile
from itertools import count
from pathlib import Path

from tests.support.clusters import Cluster
from tests.support.endpoint import Endpoint
from tests.support.redis_servers import RedisServer
from tests.support.servers import Up
from tests.support.waiting import eventually
from wenliu import Client
from wenliu.runtime.migration import migrate
from wenliu.storage.connection import connect
from wenliu.v1 import alerts_pb2 as alerts

FORMATS = Path(__file__).with_name("formats")
# The sample as these folders hold it. Today's may differ.
SAMPLE_1 = {
    record["id"]: record
    for record in map(json.loads, (FORMATS / "sample.jsonl").read_text().splitlines())
}


def unpack(name, folder):
    with tarfile.open(FORMATS / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")


def answer(wenliu, *arguments):
    done = wenliu.run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def matches(wenliu):
    return {alert["name"]: alert["matches"] for alert in answer(wenliu, "alerts")["alerts"]}


def test_a_folder_of_format_1_opens_whole(tmp_path):
    unpack("1", tmp_path / "data")
    with Up(tmp_path) as up:
        assert {one.id: one.text for one in up.client.export()} == {
            id_: record["text"] for id_, record in SAMPLE_1.items() if id_ != "sample/en/spam"
        }
        [hit] = up.client.search('"地铁三号线今天"').hits
        assert hit.duplicates == 1
        assert up.client.search("profits place:london").hits[0].id == "sample/en/ferry"
        eventually(
            lambda: up.client.get("sample/zh/metro").rank > up.client.get("sample/zh/school").rank
        )
        assert "星澜湾" in up.run("words", "list").stdout
        assert up.client.reprocess(["sample/en/cup"]) and up.client.get("sample/en/cup").spam

        up.client.ingest(SAMPLE_1["sample/zh/metro"] | {"id": "copy"})
        copy, metro = up.client.get("copy"), up.client.get("sample/zh/metro")
        assert (copy.duplicate_group, copy.story) == (metro.duplicate_group, metro.story)
        up.client.ingest({"id": "new", "text": "The ferry is late."})
        eventually(lambda: answer(up, "alerts")["alerts"][0]["matches"] == 1)


def check_what_users_stored(wenliu):
    client = wenliu.client
    assert {*SAMPLE_1, "late", "colon"} == {one.id for one in client.export()} - {"waiting"}
    assert client.get("late").published == "2024-03-05T08:00:00Z"
    assert client.get("sample/en/cup").spam
    assert client.get("sample/en/film").category == "fashion"
    client.ingest({"id": "boat", "text": "渡轮码头航线乘客班次"})
    assert client.get("boat").category == "transport"
    assert "星澜湾" in wenliu.run("words", "list").stdout
    assert [g["name"] for g in answer(wenliu, "grammars", "list")["grammars"] if g["on"]] == [
        "quotations"
    ]
    assert answer(wenliu, "sources")["sources"][0]["state"] == "PAUSED"
    # What was text before a colon stays text.
    before = matches(wenliu)["colon"]
    client.ingest({"id": "field", "text": "别的内容", "brand": "青禾"})
    client.ingest({"id": "text", "text": "写着 brand:青禾 的第二篇"})
    eventually(lambda: matches(wenliu)["colon"] > before)
    request = alerts.ListAlertMatchesRequest(alert="colon")
    found = [one.hit.id for one in client.call(request, alerts.ListAlertMatchesResponse).matches]
    assert found[0] == "text" and "field" not in found


def check_migrated(wenliu, endpoint):
    eventually(lambda: matches(wenliu) == {"colon": 1, "story": 0, "unsent": 2})
    check_what_users_stored(wenliu)
    redirect = alerts.UpdateAlertRequest(alert="unsent", destination={"url": endpoint.url})
    wenliu.client.call(redirect, alerts.UpdateAlertResponse)
    eventually(lambda: sorted(endpoint.ids()) == ["late", "waiting"])
    wenliu.client.ingest(SAMPLE_1["sample/zh/metro"] | {"id": "copy"})
    eventually(lambda: matches(wenliu)["story"] == 1)
    wenliu.client.ingest({"id": "naive", "text": "no zone", "published": "2024-03-05 08:00"})
    assert wenliu.client.get("naive").published == "2024-03-05T08:00:00Z"


def test_a_server_in_use_migrates_through_a_kill(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Shanghai")
    unpack("1-in-use", tmp_path / "data")
    with Endpoint() as endpoint:
        up = Up(tmp_path, webhook_hosts=f"127.0.0.1:{endpoint.port}")
        eventually(lambda: up.process.has_said("being rebuilt"), 580)
        for process in up.process.family():
            process.kill()
        up.process.popen.wait()
        up.process.start()
        with up:
            check_migrated(up, endpoint)


def test_a_store_of_format_1_migrates_on_kafka(tmp_path, kafka):
    unpack("1-in-use", tmp_path)
    redis = RedisServer(tmp_path / "redis")
    try:
        with Cluster(tmp_path, kafka, redis.url) as cluster:
            cluster.add("front", "search", "gateway", "frontier", "alerts")
            cluster.add(
                "stages", *(set(cluster.services) - {"search", "gateway", "frontier", "alerts"})
            )
            assert matches(cluster.ready()) == {"colon": 1, "story": 0, "unsent": 1}
            check_what_users_stored(cluster)
    finally:
        redis.kill()


def test_a_migration_can_stop_after_any_command(tmp_path):
    unpack("1-in-use", tmp_path)
    redis = RedisServer(tmp_path / "redis")
    try:
        store = connect(redis.url)
        original = {name: store.dump(name) for name in store.scan_iter()}

        def contents():
            """Tombstones are listed with the time of the migration."""
            return {
                name: store.zrange(name, 0, -1) if b"tombstones" in name else store.dump(name)
                for name in store.scan_iter()
            }

        def interrupted(commands):
            """Whether a migration from the original state was cut short."""
            store.flushall()
            for name, value in original.items():
                store.restore(name, 0, value)
            dying, sent = connect(redis.url), count()
            execute = dying.execute_command

            def execute_or_die(*arguments, **options):
                if next(sent) == commands:
                    raise KeyboardInterrupt
                return execute(*arguments, **options)

            dying.execute_command = execute_or_die
            try:
                migrate(dying)
            except KeyboardInterrupt:
                return True
            return False

        assert not interrupted(None)
        whole = contents()
        assert not [name for name in whole if name.startswith(b"wenliu1:")]
        for commands in count():
            if not interrupted(commands):
                break
            migrate(store)
            assert contents() == whole, commands
        assert commands > 30
    finally:
        redis.kill()


def test_a_backup_of_format_1_restores(tmp_path):
    unpack("1-in-use", tmp_path)
    with Up(tmp_path) as up:
        assert answer(up, "restore", tmp_path / "backup")["documents"] == 16
        assert matches(up) == {"colon": 0, "story": 0, "unsent": 0}
        check_what_users_stored(up)


def test_a_folder_of_format_2_opens_whole(tmp_path):
    unpack("2", tmp_path / "data")
    with Endpoint() as endpoint, Up(tmp_path, webhook_hosts=f"127.0.0.1:{endpoint.port}") as up:
        client, shop = up.client, Client(up.address, collection="shop")
        assert {one.id for one in client.export()} == {*SAMPLE_1, "late"} - {"sample/en/spam"}
        assert client.search('"地铁三号线今天"').hits[0].duplicates == 1
        assert client.search("渡轮公司盈利", match="MATCH_MEANING").hits[0].id == "sample/en/ferry"
        assert [hit.id for hit in shop.search("lumen necklace", sort_by="-price").hits] == [
            "sku-2",
            "sku-1",
        ]
        assert {hit.id for hit in shop.search("跑鞋 OR price:99").hits} == {
            "sku-3",
            "sku-5",
            "sku-7",
        }
        assert client.reprocess(["sample/en/cup", "sample/en/film"]) == 2
        assert client.get("sample/en/cup").spam
        assert client.get("sample/en/film").sentiment == "negative"
        assert answer(up, "sources")["sources"][0]["state"] == "PAUSED"

        client.ingest(SAMPLE_1["sample/zh/metro"] | {"id": "copy", "published": "2024-03-05 08:00"})
        copy, metro = client.get("copy"), client.get("sample/zh/metro")
        assert copy.duplicate_group == metro.duplicate_group
        assert copy.published == "2024-03-05T08:00:00+08:00"
        redirect = alerts.UpdateAlertRequest(alert="unsent", destination={"url": endpoint.url})
        client.call(redirect, alerts.UpdateAlertResponse)
        eventually(lambda: endpoint.ids() == ["late"])
        assert answer(up, "restore", tmp_path / "data/backup", "--merge")["documents"] == 26
        assert not client.status().warnings and "rebuilt" not in up.process.output()
