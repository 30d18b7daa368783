"""Kvrocks in place of Redis. With WENLIU_ON_DISK=1, the other tests use it too."""

import resource
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from redis import RedisError

from tests.embedded.test_supervisor import refusal
from tests.embedded.test_trouble import LEAN, ferries, stop
from tests.support.kvrocks_servers import KvrocksServer
from tests.support.model import Model
from tests.support.servers import Up
from tests.support.waiting import eventually
from wenliu.errors import InvalidInput
from wenliu.storage.checks import check_durability
from wenliu.storage.connection import script, write_even_if_full


@contextmanager
def running(tmp_path_factory, *options, **more):
    server = KvrocksServer(tmp_path_factory.mktemp("kv"), *options, **more)
    try:
        yield server
    finally:
        server.kill()


def test_a_script_that_is_killed_halfway_leaves_nothing(tmp_path_factory):
    endless = "redis.call('SET', KEYS[1], 'half') while true do end"
    with running(tmp_path_factory) as server:
        script(server.client, "redis.call('SET', KEYS[1], 'whole')")(["a"], [])
        process = psutil.Process(server.popen.pid)
        before = process.cpu_times().user

        def kill():
            eventually(lambda: process.cpu_times().user > before + 0.3)
            server.kill()

        (killer := threading.Thread(target=kill)).start()
        with pytest.raises(RedisError):
            script(server.client, endless)(["a"], [])
        killer.join()
        server.start()
        assert server.client.get("a") == b"whole"


@pytest.mark.skipif(sys.platform != "linux", reason="prlimit is Linux's")
@pytest.mark.parametrize("way", ["script", "transaction"])
def test_a_commit_that_fails_is_not_acknowledged(tmp_path_factory, way):
    without_signal = ["sh", "-c", 'trap "" XFSZ; exec "$@"', "sh"]
    with running(tmp_path_factory, launcher=without_signal) as server:
        store, large = server.client, bytes(2 << 20)
        put = script(store, "redis.call('SET', KEYS[1], ARGV[1]) return 1")
        assert put(["a"], ["small"]) == 1
        resource.prlimit(server.popen.pid, resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        with pytest.raises(RedisError, match="File too large"):
            if way == "script":
                put(["a"], [large])
            else:
                write_even_if_full(store, [("SET", "a", large), ("SET", "b", "small")])
        assert store.mget("a", "b") == [b"small", None]


def test_a_kvrocks_that_does_not_sync_is_refused(tmp_path_factory):
    with (
        running(tmp_path_factory, "--rocksdb.write_options.sync", "no") as server,
        pytest.raises(InvalidInput, match=r"set `rocksdb\.write_options\.sync yes`$"),
    ):
        check_durability(server.client)


def test_a_kvrocks_by_url_may_be_killed_and_the_flag_is_not_for_redis(
    tmp_path_factory, tmp_path, redis_server
):
    with (
        running(tmp_path_factory, "--workers", "8") as server,
        Up(tmp_path, redis_url=server.url, without=LEAN) as up,
    ):
        model = Model(up.client, seed=2)
        with ThreadPoolExecutor(1) as pool:
            for _ in range(3):
                before = model.writes
                writing = pool.submit(lambda: [model.step() for _ in range(40)])
                eventually(lambda before=before: model.writes > before + 400)
                server.kill()
                server.start()
                writing.result()
        model.check()
        assert up.client.status().dead_letters == 0
    assert "needs Kvrocks" in refusal(tmp_path, "--on-disk", redis_url=redis_server.url)
    (tmp_path / "data/redis/appendonlydir").mkdir(parents=True)
    assert "was made without --on-disk" in refusal(tmp_path, "--on-disk")
    assert not (tmp_path / "data/kvrocks").exists()


def test_deleted_text_leaves_the_folder_and_a_shortened_log_is_reported(tmp_path):
    def holds(text):
        files = filter(Path.is_file, up.data.rglob("*"))
        content = b"".join(map(Path.read_bytes, files))
        return text.encode("utf-16-le") in content or text.encode() in content

    secret, kept = "青禾酸奶的秘密配方", "渡轮今天照常开航"
    with Up(tmp_path, "--on-disk", without=LEAN, purge_seconds=0.5) as up:
        [kvrocks] = (one for one in up.process.family() if one.name() == "kvrocks")
        assert not kvrocks.net_connections("inet")
        up.client.ingest([{"id": "secret", "text": secret * 9}, {"id": "kept", "text": kept * 9}])
        eventually(lambda: holds(secret), ignoring=OSError)
        up.client.delete("secret")
        eventually(lambda: not holds(secret) and holds(kept), ignoring=OSError)
        stop(up)

    # The folder is known for what it is without the flag.
    with Up(tmp_path, without=LEAN) as up:
        assert up.client.get("kept").text == kept * 9 and not up.client.status().warnings
        up.client.ingest(ferries(0, 10))
        recorded = up.data / "kvrocks/sequence"
        before = recorded.read_text()
        eventually(lambda: recorded.read_text() != before)
        for process in up.process.family():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        up.process.popen.wait()
        max((up.data / "kvrocks/db").glob("*.log")).write_bytes(b"")
        up.process.start()
        assert "was damaged or shortened" in up.ready().client.status().warnings[0]
        assert up.client.search("渡轮").total == 1 and not (up.data / "redis").exists()
