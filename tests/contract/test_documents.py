"""The main job, as users reach it. Each test runs on both runners."""

import asyncio
import json
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.http import fetch
from tests.support.processes import WENLIU
from tests.support.waiting import eventually
from wenliu import AsyncClient
from wenliu.client.bulk import send
from wenliu.errors import IngestError, NotFound
from wenliu.v1.document_pb2 import Document
from wenliu.v1.ingest_pb2 import IngestRequest, IngestResponse
from wenliu_services.cli.commands.servers import SAMPLE
from wenliu_services.cli.embedded.conda import installed


@pytest.fixture
def word():
    """A word that no other test's documents hold."""
    return "".join(chr(ord("g") + int(digit, 16)) for digit in uuid.uuid4().hex[:12])


def found(deployment, query):
    return sorted(hit.id for hit in deployment.client.search(query, unfold=True, limit=100).hits)


def test_the_sample_comes_out_understood_and_searchable(deployment):
    assert json.loads(deployment.run("ingest", SAMPLE, "--json").stdout) == {
        "ingested": 14,
        "failures": [],
    }

    def get(name):
        return json.loads(deployment.run("get", f"sample/{name}", "--json").stdout)

    football, ferry = get("zh/football"), get("en/ferry")
    assert (football["language"], football["category"], football["spam"]) == ("zh", "sports", False)
    assert {"text": "成都", "type": "LOC"} in football["entities"]
    assert football["metadata"] == {"fictional": True}
    assert (ferry["language"], ferry["spam"]) == ("en", False)
    assert {"text": "London", "type": "LOC"} in ferry["entities"]
    client = deployment.client
    assert client.get("sample/zh/spam").spam and client.get("sample/en/spam").spam
    groups = [
        client.get(f"sample/zh/{name}").duplicate_group for name in ("metro", "metro-reprint")
    ]
    assert groups[0] == groups[1] != football["duplicate_group"]
    hits = json.loads(deployment.run("search", "星澜科技 Lumen", "--json").stdout)["hits"]
    assert {"sample/zh/chip", "sample/en/lumen"} <= {hit["id"] for hit in hits}


def test_an_id_sent_again_replaces_and_a_delete_has_taken_effect(deployment, word):
    client = deployment.client
    client.ingest([{"id": word, "text": f"{word} first"}, {"id": word, "text": f"{word} second"}])
    assert (found(deployment, f"{word} first"), found(deployment, word)) == ([], [word])
    client.ingest({"id": word, "text": f"{word} third"})
    assert client.get(word).text == f"{word} third"
    assert deployment.run("delete", word).returncode == 0
    assert found(deployment, word) == []
    with pytest.raises(NotFound):
        client.get(word)
    missing = deployment.run("get", word)
    assert missing.returncode == 1 and word in missing.stderr


def test_each_of_many_callers_at_once_finds_its_own_write(deployment, word):
    def ingest_and_find(number):
        deployment.client.ingest({"id": f"{word}-{number}", "text": f"{word} {number}"})
        return deployment.client.search(f"{word} {number}", unfold=True).total

    with ThreadPoolExecutor(30) as pool:
        assert set(pool.map(ingest_and_find, range(150))) == {1}


def test_a_retry_after_a_lost_answer_is_not_a_newer_write(deployment, word):
    def send(text, batch_id):
        request = IngestRequest(
            documents=[Document(id=word, text=text)], batch_id=batch_id, wait=True
        )
        deployment.client.call(request, IngestResponse)
        return deployment.client.get(word).text

    assert [send("old", word), send("new", ""), send("old", word)] == ["old", "new", "new"]
    assert send("another text under a used batch id", word).startswith("another")


def test_a_bad_record_is_reported_and_the_others_go_in(deployment, word, tmp_path):
    lines = [
        json.dumps({"id": f"{word}1", "text": word}),
        "{broken",
        json.dumps({"id": f"{word}3", "text": word, "published": "01/02/2024"}),
        json.dumps({"text": "x" * (4 * 2**20 + 1)}),
        json.dumps({"colour": word}),
        json.dumps({"id": f"{word}2", "text": word}),
    ]
    (path := tmp_path / "mixed.jsonl").write_text("\n".join(lines))
    done = deployment.run("ingest", path)
    assert done.returncode == 1
    causes = {2: "not JSON", 3: "without a date", 4: "4 MB", 5: "only: colour"}
    for report, (line, cause) in zip(sorted(done.stderr.splitlines()), causes.items(), strict=True):
        assert report.startswith(f"{path}:{line}: ") and cause in report
    assert found(deployment, word) == [f"{word}1", f"{word}2", f"{word}3"]
    assert not deployment.client.get(f"{word}3").published
    with pytest.raises(IngestError) as raised:
        deployment.client.ingest([{"id": word, "text": word}, {}])
    assert (raised.value.ids, raised.value.failures[0].place) == ([word], 1)


def test_an_export_reads_back_unchanged(deployment, word):
    record = {
        "id": word,
        "title": " 標題\u200b ",
        "text": f"{word}\r\n😀𠮷\x00\u2028",
        "published": "2024-03-05T08:30:00+08:00",
        "links": ["http://a.test/1"],
        "tweet": 1234567890123456789,
    }
    deployment.client.ingest(record)
    exported = deployment.run("export", word).stdout
    deployment.client.delete(word)
    assert deployment.run("ingest", "-", input=exported).returncode == 0
    again = json.loads(deployment.run("export", word).stdout)
    assert again["metadata"] == {"tweet": record.pop("tweet")}
    assert {name: again[name] for name in record} == record


def test_a_document_of_4_mb_goes_through(deployment, word):
    tail = f"末尾{word}"
    text = "今天，地铁开通。" * 170_000
    text += "!" * (4 * 2**20 - len((text + tail).encode())) + tail
    deployment.client.ingest({"id": word, "text": text})
    assert found(deployment, word) == [word]
    assert deployment.client.get(word).text == text
    deployment.client.delete(word)


def test_what_a_pipe_has_given_is_searchable_before_it_closes(deployment, word):
    command = [*WENLIU, "ingest", "-", "--address", deployment.address]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as ingest:
        ingest.stdin.write(json.dumps({"id": word, "text": word}).encode() + b"\n")
        ingest.stdin.flush()
        eventually(lambda: found(deployment, word))
    assert ingest.returncode == 0


def test_reprocess_changes_nothing_that_was_sent(deployment, word):
    deployment.client.ingest({"id": word, "text": f"{word} 球队获胜", "mine": 1})
    before = deployment.client.get(word)
    assert deployment.client.reprocess([word, "no such id"]) == 1
    assert deployment.client.reprocess(word) == 1
    after = deployment.client.get(word)
    assert (after.text, after.metadata, after.ingested) == (
        before.text,
        '{"mine":1}',
        before.ingested,
    )
    assert found(deployment, word) == [word]


def test_http_serves_the_same_methods(deployment, word):
    records = [{"id": 7, "text": [word]}, {"id": word, "title": f"{word} 電池", "mine": 1}]
    status, text = fetch(f"{deployment.http}/v1/ingest", {"documents": records, "wait": True})
    assert json.loads(text)["rejected"] == [{"index": 0, "reason": "`text` must be text, not list"}]
    status, text = fetch(f"{deployment.http}/v1/search", {"query": f"{word} 电池", "limit": 10})
    answer = json.loads(text)
    [hit] = answer["hits"]
    assert (status, answer["total"], answer["next_page_token"]) == (200, 1, "")
    assert (hit["id"], hit["duplicates"]) == (word, 0)
    assert {"field": "title", "start": 13, "end": 15, "stands_for": ""} in hit["highlights"]
    _, text = fetch(f"{deployment.http}/v1/export", {"query": word})
    assert json.loads(text.splitlines()[0])["documents"][0]["metadata"] == {"mine": 1}
    assert fetch(f"{deployment.http}/readyz")[0] == 200
    assert 'wenliu_lag_batches{service="indexer"}' in fetch(f"{deployment.http}/metrics")[1]


@pytest.mark.parametrize(
    ("path", "body", "headers", "status"),
    [
        ("search", b"{not json", {}, 400),
        ("search", {"qeury": "a"}, {}, 400),
        ("search", {"query": "(a"}, {}, 400),
        ("get_document", {"id": "no such id"}, {}, 404),
        ("describe_process", {}, {}, 404),
        ("status", {}, {"Origin": "http://other.test"}, 403),
        ("status", {}, {"Origin": "null"}, 403),
        ("status", {}, {"Host": "rebound.test"}, 403),
    ],
)
def test_http_refuses_with_a_cause(server, path, body, headers, status):
    answer = fetch(f"{server.http}/v1/{path}", body, headers)
    assert answer[0] == status
    assert json.loads(answer[1])["error"]["message"]


def test_grpcurl_finds_its_way_by_reflection(deployment, word):
    def grpcurl(*arguments, request=()):
        program = installed("grpcurl", ["grpcurl"]) / "bin/grpcurl"
        command = [program, "-plaintext", *request, deployment.address, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert {"wenliu.v1.Documents", "wenliu.v1.Index"} <= set(grpcurl("list").split())
    assert json.loads(grpcurl("grpc.health.v1.Health/Check")) == {"status": "SERVING"}
    ingest = json.dumps({"documents": [{"id": word, "text": word}], "wait": True})
    grpcurl("wenliu.v1.Documents/Ingest", request=["-d", ingest])
    answer = grpcurl("wenliu.v1.Index/Search", request=["-d", json.dumps({"query": word})])
    assert json.loads(answer)["hits"][0]["id"] == word


def test_the_async_client(deployment, word):
    async def use():
        async with AsyncClient(deployment.address) as client:
            [id_] = await client.ingest([{"text": word}])
            assert (await client.search(word)).hits[0].id == id_
            assert [document.id async for document in client.export(word)] == [id_]
            await client.delete(id_)
            assert (await client.search(word)).total == 0

    asyncio.run(use())


@pytest.mark.parametrize("body", [{"match": "\ud800"}, {"queries": [{"\ud800": 1}]}], ids=ascii)
def test_http_refuses_half_of_a_surrogate_pair_in_a_name(server, body):
    status, text = fetch(f"{server.http}/v1/search", body)
    assert status == 400 and "surrogate" in text


def test_a_document_that_cannot_be_built_keeps_the_others_in_place(server, word):
    texts = ["\ud800", word, "长" * 1_500_000, f"{word} too"]
    records = [{"id": f"{word}{n}", "text": text} for n, text in enumerate(texts)]
    answer = json.loads(fetch(f"{server.http}/v1/ingest", {"documents": records, "wait": True})[1])
    assert answer["ids"] == ["", f"{word}1", "", f"{word}3"]
    outcomes = list(send(server.client, enumerate(records), wait=True))
    assert [id_ for one in outcomes for id_ in one.ids] == [f"{word}1", f"{word}3"]
    assert [failure[0] for one in outcomes for failure in one.failures] == [0, 2]
