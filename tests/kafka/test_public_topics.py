"""Users' own programs, with kcat standing for them."""

import json
import subprocess

from tests.support.waiting import eventually
from wenliu.v1.document_pb2 import Document


def kcat(cluster, topic, *arguments, input=b""):
    command = ["kcat", "-b", cluster.kafka.address, "-t", f"{cluster.prefix}.{topic}", *arguments]
    return subprocess.run(command, input=input, capture_output=True, check=True, timeout=120).stdout


def test_plain_documents_go_in_and_enriched_ones_come_out(small, tmp_path):
    lines = ['{"id": "json", "text": "渡轮停航", "mine": 1}', "{broken", '{"summary": "x"}']
    kcat(small, "input", "-P", input="\n".join(lines).encode())
    (file := tmp_path / "one.pb").write_bytes(
        Document(id="proto", text="渡轮复航").SerializeToString()
    )
    kcat(small, "input", "-P", file)
    eventually(lambda: small.client.search("渡轮").total == 2)
    kcat(small, "input", "-P", "-Z", "-K:", input=b"proto:\n")
    eventually(lambda: small.client.search("渡轮").total == 1)

    def output():
        rows = kcat(small, "output", "-C", "-e", "-Z", "-f", "%k\t%s\n").decode().splitlines()
        latest = dict(row.split("\t") for row in rows)
        return latest.get("proto") == "NULL" and latest.get("json")

    enriched = json.loads(eventually(output))
    assert (enriched["language"], enriched["metadata"]) == ("zh", {"mine": 1})
    assert enriched["duplicate_group"]
    eventually(lambda: small.client.status().dead_letters == 2)
    letters = small.run("dead-letters").stdout
    assert "not JSON" in letters and "only: summary" in letters
    assert "0 dead letters remain" in small.run("dead-letters", "discard").stdout


def test_every_document_of_a_bulk_load_comes_out_whole(small):
    texts = {f"bulk{number}": f"第{number}班客船准点离港𠮷。" * 400 for number in range(200)}
    small.client.ingest({"id": id_, "text": text} for id_, text in texts.items())

    def output():
        documents = map(json.loads, filter(None, kcat(small, "output", "-C", "-e").splitlines()))
        return {one["id"]: one["text"] for one in documents if one["id"] in texts}

    eventually(lambda: output() == texts)


def test_strangers_records_on_internal_topics_harm_nothing(small):
    for topic in ("documents", "to-dedup", "to-indexer"):
        kcat(small, topic, "-P", "-p", "0", input=b'{"text": "wrong topic"}\n')
    small.client.ingest({"id": f"after{number}", "text": "照常运行"} for number in range(8))
    assert small.client.search("照常").total == 8
