"""What Redis or Kafka loses behind the services' backs is noticed, and mended or named."""

import shutil

from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from tests.support.model import Model
from tests.support.waiting import eventually
from wenliu import WenliuError


def some_writes(model, **mix):
    for _ in range(8):
        model.step(**mix)


def delete_topic(cluster, name):
    cluster.kafka.administer(lambda admin: admin.delete_topics([f"{cluster.prefix}.{name}"]))


def snapshot(redis):
    """Returns a function that takes this Redis back to now."""
    log, copy = redis.folder / "appendonlydir", redis.folder / "copy"
    shutil.copytree(log, copy)

    def roll_back():
        redis.kill()
        shutil.rmtree(log)
        copy.rename(log)
        redis.start()

    return roll_back


def test_each_loss_in_turn(small):
    model = Model(small.client, seed=3)
    some_writes(model)
    model.check()

    # Redis is behind Kafka's committed offsets, and no new write comes to show it.
    roll_back = snapshot(small.redis)
    some_writes(model)
    model.check()
    roll_back()
    eventually(lambda: "reading partition" in small.logs("stages"))
    model.check()

    # Offsets that start again must not look like replays.
    delete_topic(small, "documents")
    eventually(lambda: "documents was deleted" in small.logs("gateway") + small.logs("stages"))
    some_writes(model)
    model.check()

    # A topic between stages goes, with acknowledged writes in it.
    small.remove("stages")
    small.add("stages", "segmenter", "dedup")
    some_writes(model, deletes=0)

    def waiting_for_the_indexer():
        status = small.client.status()
        lags = {service.name: service.lag for service in status.services}
        return (
            "the indexer service is missing" in status.problems
            and lags["indexer"] > lags["dedup"] == 0
        )

    eventually(waiting_for_the_indexer, ignoring=WenliuError)
    assert small.run("status").returncode == 1
    delete_topic(small, "to-indexer")
    small.add("indexer")
    model.check()

    # Neither has the writes any more.
    roll_back = snapshot(small.redis)
    before = dict(model.expected)
    some_writes(model)
    model.check()
    everything = {
        TopicPartition(f"{small.prefix}.documents", p): RecordsToDelete(-1) for p in (0, 1)
    }
    small.kafka.administer(lambda admin: admin.delete_records(everything))
    roll_back()
    eventually(lambda: "WENLIU_KAFKA_ACCEPT_LOSS" in small.logs("stages"))
    small.remove("stages", gracefully=False)
    small.add("stages", "segmenter", "dedup", kafka_accept_loss=True)
    model.expected = before
    some_writes(model)
    model.check()
