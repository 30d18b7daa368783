"""The files that search maps. They are only a cache of Redis."""

import os
import re
import resource
import shutil
import stat
import sys
import threading
from pathlib import Path

import pytest

from tests.search.engine import Engine
from tests.support.waiting import eventually
from wenliu_services.search import cache_folder, cores, follower, loading
from wenliu_services.search.cache_folder import CacheFolder

SECRET = "青禾酸奶的秘密配方"


class Cached(Engine):
    def __init__(self, context, root):
        self.root, self.folder = root, CacheFolder()
        super().__init__(context)

    def restart_search(self):
        self.folder.close()
        self.folder = CacheFolder(self.root, "0-of-1")
        super().restart_search(self.folder)

    def files(self):
        return sorted(self.root.glob("*/*"))

    def holds(self, text):
        return any(text.encode("utf-16-le") in file.read_bytes() for file in self.files())

    def mapped(self):
        readers = self.follower.snapshot(range(self.partitions)).readers
        return {isinstance(reader.core, cores.MappedCore) for reader in readers}

    def answers(self):
        queries = ["渡轮", '"渡轮今天照常开航"', "ferry", ""]
        pages = [self.search(query, with_text=True, facets=["source"]) for query in queries]
        pages.append(self.search("ferr", prefix=True))
        return [(page.total, list(page.hits), list(page.facets)) for page in pages]


@pytest.fixture
def cached(context, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "SMALL_POSTINGS", 0)
    monkeypatch.setattr(loading, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(follower, "WRITE_SECONDS", 60)
    monkeypatch.setattr(follower, "PURGE_SECONDS_PER_DOCUMENT", 0)
    monkeypatch.setattr(cache_folder, "RETRY_SECONDS", 0)
    monkeypatch.setenv("WENLIU_PURGE_SECONDS", "0.000001")
    engine = Cached(context, tmp_path / "cache")
    texts = (f"渡轮今天照常开航，第{n}班。" * (1 + n % 3) + "ferry" * (n % 2) for n in range(1200))
    engine.add(*({"id": str(n), "text": t, "source": f"s{n % 5}"} for n, t in enumerate(texts)))
    engine.add(secret=SECRET * 9)
    engine.merge()
    engine.expected = engine.answers()
    assert engine.mapped() == {False} and all(total for total, *_ in engine.expected)
    engine.follower.poll()
    assert engine.mapped() == {True}
    yield engine
    engine.folder.close()


def test_a_restart_answers_alike_from_private_files_alone(cached, monkeypatch):
    assert cached.answers() == cached.expected
    assert {stat.S_IMODE(file.stat().st_mode) for file in cached.files()} == {0o600}
    assert stat.S_IMODE(cached.files()[0].parent.stat().st_mode) == 0o700
    monkeypatch.delattr(loading, "read_segment")
    monkeypatch.delattr(cores, "read_records")
    cached.restart_search()
    assert cached.answers() == cached.expected


def has_readahead(array):
    address, maps = array.ctypes.data + array.nbytes // 2, Path("/proc/self/smaps").read_text()
    [flags] = (
        flags.split()
        for first, last, flags in re.findall(r"(?ms)^(\w+)-(\w+) .*?^VmFlags:(.*?)$", maps)
        if int(first, 16) <= address < int(last, 16)
    )
    return "rr" not in flags


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_hits_get_no_readahead_once_the_files_outgrow_memory(cached, monkeypatch):
    core = cached.follower.snapshot([0]).readers[0].core
    assert all(has_readahead(rows.items) for rows in core.stored)
    monkeypatch.setattr(follower, "READAHEAD_MEMORY_SHARE", 0)
    cached.follower.poll()
    assert not any(has_readahead(rows.items) for rows in core.stored)
    assert all(has_readahead(rows.items) for rows in core.sequential)
    assert has_readahead(core.segment.postings.documents)
    assert cached.answers() == cached.expected
    assert len(cached.export("渡轮")) == 1200


DAMAGE = {
    "first byte": lambda own, _: bytes([own[0] ^ 1]) + own[1:],
    "text": lambda own, _: own.replace("照常".encode("utf-16-le"), "不再".encode("utf-16-le")),
    "cut": lambda own, _: own[:-4096],
    "empty": lambda *_: b"",
    "zeros": lambda own, _: bytes(len(own)),
    "another segment": lambda _, other: other,
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_built_again(cached, damage):
    files = sorted(cached.files(), key=lambda file: -file.stat().st_size)
    own, other = files[0].read_bytes(), files[1].read_bytes()
    files[0].unlink()
    files[0].write_bytes(damage(own, other))
    cached.restart_search()
    assert cached.answers() == cached.expected
    cached.follower.poll()
    assert files[0].read_bytes() == own


@pytest.mark.skipif(sys.platform != "linux", reason="leases are Linux's")
def test_a_write_to_a_file_in_use_never_reaches_search(cached):
    writer = threading.Thread(target=cached.files()[0].write_bytes, args=[b"junk"])
    writer.start()

    def finished():
        assert cached.answers() == cached.expected
        cached.follower.poll()
        return not writer.is_alive()

    eventually(finished)
    assert finished() and cached.mapped() == {True}


def test_a_removed_folder_comes_back(cached):
    files = cached.files()
    shutil.rmtree(cached.root)
    assert cached.answers() == cached.expected
    cached.follower.poll()
    assert cached.files() == files and cached.answers() == cached.expected


@pytest.mark.parametrize("while_stopped", [False, True])
def test_deleted_text_leaves_the_files(cached, while_stopped):
    assert cached.holds(SECRET)
    earlier = cached.follower.snapshot([0, 1])
    cached.delete("secret")
    if while_stopped:
        cached.restart_search()
    cached.follower.poll()
    assert not cached.holds(SECRET) and not cached.found("酸奶") and cached.holds("照常开航")
    # An export that began before the delete still reads all that it matched.
    texts = [
        one.core.stored.document(n).text
        for one in earlier.readers
        for n in range(one.core.segment.size)
    ]
    assert SECRET * 9 in texts


def test_merged_segments_and_another_stores_files_go(cached, monkeypatch):
    monkeypatch.setattr(loading, "LARGE_POSTINGS", 0)
    before = cached.files()
    cached.delete(*map(str, range(600)))
    cached.merge()
    assert cached.search("渡轮").total == 600 and cached.mapped() == {True}
    cached.follower.poll()
    assert set(before) - set(cached.files())
    assert len(cached.files()) == len(cached.follower.snapshot([0, 1]).readers)

    cached.context.store.flushall()
    cached.add(other="渡轮停航")
    cached.restart_search()
    assert cached.found("渡轮") == {"other"}
    cached.follower.poll()
    assert not cached.holds("照常开航")


def test_a_second_process_leaves_the_files_alone_until_they_are_abandoned(cached):
    before = {file: file.stat().st_ino for file in cached.files()}
    second = Cached(cached.context, cached.root)
    second.follower.poll()
    assert second.mapped() == {True} and second.answers() == cached.expected
    assert {file: file.stat().st_ino for file in cached.files()} == before
    cached.folder.close()
    second.follower.poll()
    assert not cached.files()


def test_a_failed_write_loses_nothing_and_keeps_no_deleted_text(cached):
    cached.delete("secret")
    cached.add(fresh="渡轮停航" * 9)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        cached.follower.poll()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not cached.holds(SECRET) and not any("draft" in file.name for file in cached.files())
    assert cached.found("停航") == {"fresh"} and cached.mapped() == {True, False}
    cached.follower.poll()
    assert cached.mapped() == {True} and cached.holds("渡轮停航")


def test_search_works_with_no_usable_folder(cached, caplog):
    cached.root = Path(os.devnull, "cache")
    cached.restart_search()
    cached.follower.poll()
    assert cached.answers() == cached.expected and cached.mapped() == {False}
    assert caplog.text.count("cannot write its cache") == 1
