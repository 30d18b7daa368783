"""Input past each stated limit is refused by name, in little memory, and the rest goes on."""

import gzip
import json
import re
import subprocess
from pathlib import Path

import grpc
import pytest

from tests.limits.bombs import (
    COMPRESSORS,
    MB,
    UNPACKED_MB,
    bomb,
    one_gzip_stream,
    warc_head,
    workbook,
)
from tests.support.http import fetch
from tests.support.processes import WENLIU, environment
from tests.support.servers import Up
from tests.support.site import Answer, Site, article
from wenliu.readers.records import read_records

# Runs a command with 500 MB to write to. gRPC does not survive the fork that `preexec_fn` needs.
CAPPED = ["sh", "-c", 'ulimit -d 512000 && exec "$@"', "sh"]
# What a server process's peak may grow by.
GROWTH_BYTES = 400 * MB
DEEP = b"[" * 200_000
CHUNKED = b"Transfer-Encoding: chunked\r\n"
LINE, PAGE = "33,554,432 characters", "20 MB"


def record(**fields):
    return json.dumps({"text": "a"} | fields).encode()


def packed_page_in_one_chunk():
    packed = one_gzip_stream()
    body = b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed)
    return warc_head(CHUNKED + b"Content-Encoding: gzip\r\n", len(body)) + body


def huge_chunk():
    head = warc_head(CHUNKED, UNPACKED_MB * MB + 10) + b"%08x\r\n" % (UNPACKED_MB * MB)
    return bomb("zst", head)


CELL = b'<row><c t="inlineStr"><is><t>*</t></is></c></row>'
FAR = b'<row><c r="%b"><v>1</v></c></row>'
FILES = {
    **{f"text.txt.{kind}": (lambda kind=kind: bomb(kind), "4 MB") for kind in COMPRESSORS},
    "text.jsonl": (lambda: record(text="a" * (4 * MB + 1)), "4 MB"),
    "metadata.jsonl": (lambda: record(extra="a" * MB), "1 MB"),
    "id.jsonl": (lambda: record(id="a" * 4097), "4,096 characters"),
    "deep.jsonl": (lambda: b'{"text": ' + DEEP, "not JSON"),
    "deep.json": (lambda: b'[{"text": ' + DEEP, "not JSON"),
    "line.jsonl.zst": (lambda: bomb("zst", b'{}\n{"text": "', megabytes=100), LINE),
    "lists.jsonl.zst": (lambda: bomb("zst", b'{"a": [', b"[],", megabytes=30), "6,000,000"),
    "lists.json.zst": (lambda: bomb("zst", b'[{"a": [', b"[],", megabytes=30), "6,000,000"),
    "array.json.zst": (lambda: bomb("zst", b'[{"text": "'), "nothing after this"),
    "line.csv.zst": (lambda: bomb("zst", b"text\n"), LINE),
    "lines.csv.zst": (lambda: bomb("zst", unit=b"a" * (MB - 1) + b"\n"), "no column"),
    "cells.csv.zst": (lambda: bomb("zst", b"text\n", b"ab,", megabytes=30), "16,384"),
    "row.csv.zst": (lambda: bomb("zst", b'text\n"', b"a" * 9999 + b'\n","'), LINE),
    "cell.xlsx": (lambda: workbook(CELL, 100), "200 times"),
    "cells.xlsx": (lambda: workbook(b"<row>*</row>", 20, b"<c/>"), "200 times"),
    "far.xlsx": (lambda: workbook(FAR % b"A1048577"), "1,048,576 rows"),
    "corner.xlsx": (lambda: workbook(FAR % b"XFD1048576"), "100,000,000 cells"),
    "sparse.xlsx": (lambda: workbook(FAR % b"CA1000000"), "MB of memory"),
    "broken.xlsx": (lambda: workbook(b"<row><!--"), "not an xlsx"),
    "page.html.gz": (lambda: bomb("gz", b"<p>"), PAGE),
    "deep.html.gz": (lambda: bomb("gz", unit=b"<b>", megabytes=19), "5,000 deep"),
    "page.warc.zst": (lambda: bomb("zst", warc_head(b"", UNPACKED_MB * MB)), PAGE),
    "chunk.warc.zst": (huge_chunk, PAGE),
    "packed.warc": (packed_page_in_one_chunk, PAGE),
    "header.warc.zst": (lambda: bomb("zst", b"WARC/1.0\r\nWARC-Type: "), "1 MB"),
}


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    """Its own, so that no other test has raised its peak."""
    with Up(tmp_path_factory.mktemp("limits")) as server:
        server.client.ingest({"id": "kept", "text": "青禾酸奶"})
        yield server


@pytest.fixture
def lean(up):
    def peaks():
        statuses = (Path(f"/proc/{one.pid}/status").read_text() for one in family)
        return [1024 * int(re.search(r"VmHWM:\s*(\d+)", status)[1]) for status in statuses]

    family = [one for one in up.process.family() if "redis" not in one.name()]
    for process in family:
        Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # Resets the peak.
    before = peaks()
    yield up
    assert max(now - then for now, then in zip(peaks(), before, strict=True)) < GROWTH_BYTES
    assert up.client.search("酸奶").total == 1


@pytest.fixture(scope="module")
def report(up, tmp_path_factory):
    """Of one `ingest` of all the files, and then a good one."""
    folder = tmp_path_factory.mktemp("files")
    for name, (content, _) in FILES.items():
        (folder / name).write_bytes(content())
    (folder / "z.jsonl").write_bytes(record())
    done = subprocess.run(
        [*CAPPED, *WENLIU, "ingest", folder, "--json"],
        env=environment(address=up.address),
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 1 and done.stdout, done.stderr[-3000:]
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", FILES)
def test_a_file(report, name):
    reasons = [one["reason"] for one in report["failures"] if Path(one["file"]).name == name]
    assert FILES[name][1] in reasons[-1]
    assert report["ingested"] == 1


def test_the_lines_after_an_overlong_first_one_keep_their_numbers(tmp_path):
    (file := tmp_path / "long.jsonl").write_bytes(record(text="a" * 70 * MB) + b"\n" + record())
    (first, error), second = read_records(file)
    assert (first, second) == (1, (2, {"text": "a"})) and LINE in str(error)


def test_a_piped_workbook(up):
    command = [*CAPPED, *WENLIU, "ingest", "-", "--address", up.address]
    done = subprocess.run(command, input=bomb("zst", b"PK\x03\x04"), capture_output=True)
    assert done.returncode == 1 and b"100 MB" in done.stderr


CALLS = [
    ("search", {"query": "长" * 16_385}, "16,384 characters"),
    ("search", {"query": "长" * 16_385, "match": "MATCH_ANY"}, "16,384 characters"),
    ("search", {"filter": "a" * 30 * MB}, "16,384 characters"),
    ("search", {"query": "a " * 8000}, "1,024 clauses"),
    ("search", {"query": "-a " * 1025}, "1,024 clauses"),
    ("search", {"query": "(" * 16_000}, "32 levels"),
    ("search", {"query": "title:" * 2700 + "a"}, "32 levels"),
    ("search", {"limit": 4_000_000_000}, "at most 1,000"),
    ("search", {"facet_limit": 1001}, "at most 1,000"),
    ("add_alert", {"query": "(" * 99}, "32 levels"),
    ("complete_query", {"query": "长" * 16_385}, "16,384 characters"),
    ("ingest", {"documents": [{"text": "a" * (4 * MB + 1)}]}, "4 MB"),
    ("segment", {"texts": ["a" * 200_001]}, "200,000 characters"),
    ("tag", {"texts": [""] * 10_001}, "10,000 texts"),
    ("parse_address", {"text": "路" * 301}, "at most 300"),
    ("add_words", {"words": [{"text": "长" * 101}]}, "1 to 100 characters"),
    ("find_similar", {"text": "a", "limit": 101}, "at most 100"),
    ("put_grammar", {"name": "a", "rules": "#" * 100_001}, "100,000 characters"),
    ("put_grammar", {"name": "a", "rules": "A -> " + "(" * 99_000}, "nest"),
    ("put_grammar", {"name": "a", "rules": "A -> 'x'{31}"}, "30"),
    ("put_grammar", {"name": "a", "rules": f"A -> {'(' * 9}'x'{'){30}' * 9}"}, "20,000 parts"),
]


@pytest.mark.parametrize(("call", "body", "limit"), CALLS, ids=lambda value: str(value)[:24])
def test_a_call(lean, call, body, limit):
    status, answer = fetch(f"{lean.http}/v1/{call}", body)
    assert limit in answer and (status == 400 or call == "ingest")


@pytest.mark.parametrize("call", ["search", "ingest"])
def test_an_http_body(lean, call):
    url = f"{lean.http}/v1/{call}"
    assert fetch(url, one_gzip_stream(), {"Content-Encoding": "gzip"})[0] == 413
    assert fetch(url, b" " * (64 * MB + 1))[0] == 413
    assert fetch(url, b'{"query": ' + DEEP)[0] == 400


def test_a_grpc_request(lean):
    with grpc.insecure_channel(lean.address) as channel, pytest.raises(grpc.RpcError) as refusal:
        search = channel.unary_unary("/wenliu.v1.Index/Search")
        search(bytes(64 * MB + 1), compression=grpc.Compression.Gzip)
    assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED


def test_crawled_pages(lean):
    refused = {
        "/plain": (Answer(b"a" * (20 * MB + 1)), PAGE),
        "/gzip": (Answer(one_gzip_stream(), headers={"Content-Encoding": "gzip"}), PAGE),
        "/zstd": (Answer(bomb("zst"), headers={"Content-Encoding": "zstd"}), PAGE),
        "/deep": (
            Answer(gzip.compress(b"<b>" * 6 * MB), headers={"Content-Encoding": "gzip"}),
            "5,000 deep",
        ),
    }
    pages = {path: answer for path, (answer, _) in refused.items()}
    pages["/robots.txt"] = pages["/gzip"]
    with Site(pages | {"/": article("home", *refused, "/" + "a" * 2048)}) as site:
        assert lean.run("crawl", site.url, "--delay", 0, "--wait").returncode == 0
        listed = lean.run("sources", "urls", site.url, "--state", "failed", "--json").stdout
    errors = {
        one["url"].removeprefix(site.url): one for one in map(json.loads, listed.splitlines())
    }
    assert sorted(site.paths) == sorted(["/", *refused])
    for path, (_, limit) in refused.items():
        assert limit in str(errors[path])


def test_a_packed_sitemap(lean):
    with Site({"/sitemap.xml.gz": one_gzip_stream(b"<urlset>")}) as site:
        done = lean.run("crawl", f"{site.url}/sitemap.xml.gz", "--delay", 0, "--wait")
    assert "50 MB" in done.stdout + done.stderr
