"""`wenliu up` under kills."""

import signal
import threading
import time

import psutil
import pytest
import redis

from tests.support.model import Model
from tests.support.servers import Up
from tests.support.waiting import eventually
from wenliu.errors import Full
from wenliu.storage.checks import FORMAT_KEY


def all_gone(processes):
    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(gone, processes))


def redis_of(up):
    return redis.Redis(unix_socket_path=str((up.data / "run/redis.sock").resolve()))


def refusal(folder, *arguments, **settings):
    up = Up(folder, *arguments, **settings)
    assert up.process.popen.wait(300) == 1
    return up.process.output()


def said_to_try(output):
    return [
        line.split()[1:]
        for line in output.partition("try:\n")[2].splitlines()
        if "--address" in line
    ]


@pytest.mark.parametrize(
    ("flags", "logs"),
    [([], "redis/appendonlydir/*.incr.aof"), (["--on-disk"], "kvrocks/db/*.log")],
    ids=["redis", "kvrocks"],
)
def test_no_kill_during_an_ingest_loses_or_repeats_a_document(tmp_path, flags, logs):
    with Up(tmp_path, *flags) as up:
        model, done = Model(up.client, seed=1), threading.Event()

        def write():
            while not done.wait(0.02):
                model.step()

        def some_writes():
            before = model.writes
            eventually(lambda: model.writes > before + 400)

        writer = threading.Thread(target=write, daemon=True)
        writer.start()
        children = up.process.family()[1:]
        for child in children:
            some_writes()
            child.kill()
        some_writes()
        assert up.process.output().count("restarting") == len(children) >= 3

        family = up.process.family()
        up.process.kill()
        eventually(lambda: all_gone(family))
        up.process.start()
        up.ready()
        some_writes()

        for process in reversed(up.process.family()):
            process.kill()
        up.process.popen.wait()
        # As after a power failure.
        with max(up.data.glob(logs)).open("ab") as log:
            log.write(bytes(100_000))
        up.process.start()
        up.ready()
        some_writes()
        done.set()
        writer.join()
        model.check()
        assert up.client.status().dead_letters == 0


def test_one_folder_has_one_server_and_one_format(tmp_path):
    with Up(tmp_path, "--sample") as up:
        assert "search 青禾酸奶" in eventually(
            lambda: up.process.has_said("necklase") and up.process.output()
        )
        assert up.client.search("青禾低脂酸奶").hits[0].id == "sample/zh/dairy"
        for command in said_to_try(up.process.output()):
            assert up.run(*command).stdout.count("\n") > 2, command
        assert "another Wenliu is using" in refusal(tmp_path / "second", "--data", up.data)
        assert "cannot listen" in refusal(tmp_path / "third", "--port", up.port)
        redis_of(up).set(FORMAT_KEY, 99)

        family, said = up.process.family(), up.process.output()
        up.process.popen.send_signal(signal.SIGINT)
        time.sleep(0.1)
        up.process.popen.send_signal(signal.SIGINT)  # while it is stopping
        assert up.process.popen.wait(60) == 0
        assert all_gone(family)
        assert up.process.output() == said
    assert "the stored data has format 99" in refusal(tmp_path)


def test_a_full_redis_refuses_new_documents_and_goes_on_answering(tmp_path):
    with Up(tmp_path) as up:
        up.client.ingest([{"id": f"kept{number}", "text": "渡轮停航"} for number in range(3)])
        redis_of(up).config_set("maxmemory", 1)
        with pytest.raises(Full, match="give it more memory"):
            eventually(lambda: not up.client.ingest({"id": "late", "text": "x"}))
        assert up.client.search("渡轮").total == 3
        up.client.delete("kept0")
        assert up.client.search("渡轮").total == 2
        assert up.client.status().dead_letters == 0


def test_unsafe_starts_are_refused(tmp_path, redis_server):
    assert "set WENLIU_TOKEN" in refusal(tmp_path, "--host", "0.0.0.0")
    assert "WENLIU_PARTITIONS" in refusal(tmp_path, partitions="many")
    missing = tmp_path / "missing.pem"
    assert str(missing) in refusal(tmp_path / "tls", tls_cert=missing, tls_key=missing)
    redis_server.client.config_set("appendfsync", "everysec")
    try:
        assert "`appendfsync always`" in refusal(tmp_path, redis_url=redis_server.url)
    finally:
        redis_server.client.config_set("appendfsync", "always")
    (tmp_path / "data/redis").mkdir()
    (tmp_path / "data/redis/dump.rdb").touch()
    assert "would ignore" in refusal(tmp_path)
