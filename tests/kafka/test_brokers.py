"""What other people's producers, brokers and environments bring."""

import asyncio
import json
import random
import subprocess

from aiokafka import AIOKafkaProducer
from aiokafka.admin import NewTopic

from tests.kafka.test_public_topics import kcat
from tests.support.processes import WENLIU, Process, environment, free_port
from tests.support.waiting import eventually


def record(name, text):
    return json.dumps({"id": name, "text": text}).encode()


def test_every_codec_is_read_and_an_aborted_transaction_is_not(small):
    codecs = ["gzip", "lz4", "snappy", "zstd"]
    for codec in codecs:
        kcat(small, "input", "-P", "-z", codec, input=record(codec, "压缩的货轮" * 99))

    async def transact():
        options = {"bootstrap_servers": small.kafka.address, "transactional_id": small.prefix}
        async with AIOKafkaProducer(**options) as producer:
            ends = {"aborted": producer.abort_transaction, "committed": producer.commit_transaction}
            for name, end in ends.items():
                await producer.begin_transaction()
                await producer.send_and_wait(f"{small.prefix}.input", record(name, "货轮"), None, 0)
                await end()

    def found():
        return {document.id for document in small.client.export("货轮")}

    asyncio.run(transact())
    eventually(lambda: found() >= {*codecs, "committed"})
    assert "aborted" not in found()


def test_a_record_of_over_8_mb_passes_topics_that_allow_8(small):
    # In JSON, each of these control characters takes six bytes.
    words = ["\x01" * 9, "\x02" * 9, " barge "]
    text = "".join(random.Random(1).choices(words, k=250_000))
    assert len(json.dumps(text)) > 9_000_000
    small.client.ingest({"id": "wide", "text": text})

    def output():
        lines = filter(None, kcat(small, "output", "-C", "-e").splitlines())
        return [one["text"] for one in map(json.loads, lines) if one["id"] == "wide"]

    assert eventually(output) == [text]


def test_a_topic_with_a_lower_limit_is_named_at_the_start(small):
    topic = NewTopic("tight.documents", 2, 1, topic_configs={"max.message.bytes": "1000000"})
    small.kafka.administer(lambda admin: admin.create_topics([topic]))
    variables = environment(**small.settings | {"kafka_prefix": "tight"})
    ended = subprocess.run([*WENLIU, "run", "gateway"], env=variables, capture_output=True)
    assert b"tight.documents has max.message.bytes=1000000, and needs 8000000" in ended.stderr


def test_kafkas_own_errors_are_logged(small, tmp_path):
    variables = environment(**small.settings | {"kafka": f"127.0.0.1:{free_port()}"})
    process = Process([*WENLIU, "run", "gateway"], tmp_path / "log", variables)
    try:
        eventually(lambda: process.has_said("Kafka: Unable connect to"))
    finally:
        process.kill()
