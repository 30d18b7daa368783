"""`wenliu up` with a full disk, a hung Redis, damaged files and a proxy."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.embedded.test_supervisor import all_gone, redis_of
from tests.support.http import fetch
from tests.support.processes import WENLIU, free_port
from tests.support.servers import Up
from tests.support.waiting import eventually
from wenliu.client.bulk import REQUEST_DOCUMENTS, send
from wenliu.errors import Full, Unavailable
from wenliu.runtime.machine import usable_cores, usable_memory
from wenliu.runtime.stream.topology import ESSENTIAL, SERVICES

LEAN = ",".join(set(SERVICES) - ESSENTIAL)


def ferries(first, end):
    return [{"id": f"f{at}", "text": f"第{at}班渡轮停航。" * 9} for at in range(first, end)]


def redis_process(up):
    return next(one for one in up.process.family() if "redis" in one.name())


def assert_unready(up, words):
    assert any(words in problem for problem in up.client.status().problems)
    assert fetch(f"{up.http}/readyz")[0] == 503
    assert "wenliu_ready 0" in fetch(f"{up.http}/metrics")[1]


def stop(up):
    up.process.popen.terminate()
    assert up.process.popen.wait() == 0


def log_of(up):
    return max((up.data / "redis/appendonlydir").glob("*.incr.aof"))


def test_a_full_disk_is_named_and_refuses_writes_while_search_goes_on(tmp_path):
    (data := tmp_path / "data").mkdir()
    mounted = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        'mount -t tmpfs -o size=100m x "$0" && exec "$@"',
        data,
    ]
    if sys.platform != "linux" or subprocess.run([*mounted, "true"]).returncode:
        pytest.skip("this system lets no user mount a tmpfs")
    with Up(tmp_path, launcher=[*mounted, *WENLIU], without=LEAN) as up:
        filler = Path(f"/proc/{up.process.popen.pid}/root{data}/filler")
        up.client.ingest(ferries(0, 20))
        filler.write_bytes(bytes(50 << 20))
        assert_unready(up, f"the disk of {data}/redis is full")
        with pytest.raises(Full, match="disk"):
            up.client.ingest(ferries(20, 21))
        up.client.delete("f0")

        with pytest.raises(OSError, match="No space"):
            filler.write_bytes(bytes(100 << 20))
        eventually(lambda: up.process.has_said("takes no writes"))
        redis_process(up).kill()
        eventually(lambda: up.process.has_said("restarting") and up.client.status().services)
        with pytest.raises(Full, match="disk"):
            up.client.delete("f1")
        assert_unready(up, "is full")
        assert up.client.search("渡轮").total == 19

        filler.unlink()
        eventually(lambda: up.client.ingest(ferries(20, 30)), ignoring=Unavailable)
        assert up.client.search("渡轮").total == 29 and up.client.status().ready
        assert up.process.output().count("restarting") == 1


def test_spawned_children_ignore_a_proxy_and_report_a_hung_or_full_redis(tmp_path, monkeypatch):
    for name in ("https_proxy", "HTTPS_PROXY", "http_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    as_on_macos = (
        "from wenliu_services.cli import main; from wenliu_services.cli.embedded import children;"
        "children.START_METHOD = 'spawn'; main.main()"
    )
    with Up(tmp_path, launcher=[sys.executable, "-c", as_on_macos], without=LEAN) as up:
        assert up.run("status").returncode == 0
        monkeypatch.undo()
        up.client.ingest(ferries(0, 3))
        assert "numba" not in Path(f"/proc/{up.process.popen.pid}/maps").read_text()

        redis_process(up).send_signal(signal.SIGSTOP)
        began = time.monotonic()
        assert_unready(up, "Redis has not answered")
        assert time.monotonic() - began < 30
        redis_process(up).send_signal(signal.SIGCONT)
        eventually(lambda: up.client.status().ready)

        redis_of(up).config_set("maxmemory", 1)
        assert_unready(up, "give it more memory")
        family = up.process.family()
    eventually(lambda: all_gone(family))


def test_a_changed_or_shortened_append_only_file_is_reported_and_repaired(tmp_path):
    with Up(tmp_path, without=LEAN) as up:
        up.client.ingest(ferries(0, 30))
        store = redis_of(up)
        chunk = store.hvals(next(store.scan_iter("*:index:chunks")))[0]
        stop(up)
        content = bytearray(log_of(up).read_bytes())
        for found in re.finditer(re.escape(chunk[100:612]), bytes(content)):
            content[found.start() : found.end()] = bytes(512)
        log_of(up).write_bytes(content)

        up.process.start()
        up.ready()
        assert eventually(lambda: up.client.search("渡轮"), ignoring=Unavailable).total == 30
        assert "fails its checksum" in up.process.output()
        assert "have changed" in up.run("status").stderr
        eventually(lambda: "labelled again" not in str(up.client.status()))

        size = log_of(up).stat().st_size
        up.client.ingest(ferries(30, 40))
        stop(up)
        with log_of(up).open("r+b") as log:
            log.truncate(size)
        up.process.start()
        up.ready()
        eventually(lambda: "was shortened by" in up.run("status").stderr)
        assert eventually(lambda: up.client.search("渡轮"), ignoring=Unavailable).total == 30


def test_deleted_text_leaves_the_data_folder_and_tombstones_leave_redis(tmp_path):
    def stored():
        files = filter(Path.is_file, (up.data / "redis").rglob("*"))
        return b"".join(map(Path.read_bytes, files))

    secret, kept = "青禾酸奶的秘密配方", "渡轮今天照常开航"
    with Up(tmp_path, purge_seconds=0.3) as up:
        up.client.ingest([{"id": "secret", "text": secret * 9}, {"id": "kept", "text": kept * 9}])
        assert secret.encode("utf-16-le") in eventually(stored, ignoring=OSError)
        up.client.delete("secret")
        eventually(lambda: secret.encode("utf-16-le") not in stored(), ignoring=OSError)
        store = redis_of(up)
        eventually(lambda: sum(map(store.hlen, store.scan_iter("*:index:documents"))) == 1)
        stop(up)
        up.process.start()
        status = up.ready().client.status()
        assert up.client.get("kept").text == kept * 9 and not status.warnings


WITH_A_NEW_KERNEL = """
import os
from pathlib import Path
from numba.core import event
from wenliu.native.jit import kernel
from wenliu_services.cli import main
from wenliu_services.gateway import service

@kernel
def answer():
    return 42

def build(context, real=service.build):
    with event.install_recorder("numba:compile") as compiled:
        answer()
    if compiled.buffer:
        Path(__file__).with_name("compiler").write_text(str(os.getpid()))
    return real(context)

service.build = build
main.main()
"""


def test_a_missing_kernel_is_compiled_with_progress_by_a_process_that_then_ends(tmp_path):
    (launcher := tmp_path / "launcher.py").write_text(f"# {tmp_path}{WITH_A_NEW_KERNEL}")
    with Up(tmp_path, launcher=[sys.executable, launcher], without=LEAN) as up:
        assert "compiling for this machine" in up.process.output()
        assert "0 of 4 services done" in up.process.output()
        compiler = int((tmp_path / "compiler").read_text())
        assert compiler not in [process.pid for process in up.process.family()]
        assert up.client.status().ready


def test_an_ingest_that_fails_reports_what_was_acknowledged():
    def call(request, response):
        if len(accepted) == 2:
            raise Full("the disk is full")
        accepted.append(request)
        return response(ids=[document.id for document in request.documents])

    accepted, counted = [], 0
    records = enumerate(ferries(0, 3 * REQUEST_DOCUMENTS))
    with pytest.raises(Full):
        for outcome in send(SimpleNamespace(call=call), records, wait=True):
            counted += len(outcome.ids)
    assert counted == 2 * REQUEST_DOCUMENTS


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": 1 << 20, "cpu.max": "50000 100000"}),
        (
            "4:memory:/docker/x\n2:cpu,cpuacct:/docker/x",
            {
                "memory/memory.limit_in_bytes": 1 << 20,
                "cpu,cpuacct/cpu.cfs_quota_us": 100000,
                "cpu,cpuacct/cpu.cfs_period_us": 100000,
            },
        ),
    ],
)
def test_defaults_follow_the_containers_limits(tmp_path, membership, files):
    assert usable_memory(tmp_path) > 1 << 20
    named = {f"sys/fs/cgroup/{name}": value for name, value in files.items()}
    for name, value in (named | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{value}\n")
    assert (usable_memory(tmp_path), usable_cores(tmp_path)) == (1 << 20, 1)
