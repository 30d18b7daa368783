import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS
from wenliu.runtime.request_documents import segmented
from wenliu.storage.connection import key
from wenliu.storage.ledger import WriteHeaders
from wenliu.storage.story_aliases import ABSORBED, ALIASES, current_stories, story_ids
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document
from wenliu_services.stories.centroids import STORY, TERMS, WORKSPACE, keep_top_terms
from wenliu_services.stories.entries import WEIGHT
from wenliu_services.stories.members import Members
from wenliu_services.stories.service import build
from wenliu_services.stories.table import SLOTS
from wenliu_services.tagger import service as tagger

JOURNAL = key("stories", "journal")
versions = count(1)


def about(*subjects):
    return " ".join(f"zq{subject}w{word}" for subject in subjects for word in range(12))


def put(id, text, published="2024-03-01T08:00:00Z"):
    return Write(document=Document(id=id, text=text, published=published), version=next(versions))


def delete(id):
    return Write(document=Document(id=id), version=next(versions), delete=True)


def handle(stage, *writes):
    batch = Batch(Write.FromString(write.SerializeToString()) for write in writes)
    batch[WORDS] = segmented(batch.documents)[WORDS]
    stage.handle(batch)
    return [document.story for document in batch.documents]


def everything(store):
    return [store.xrange(JOURNAL), store.hgetall(ALIASES), store.hgetall(ABSORBED)]


def sizes(store):
    """Of each story, as a new replica finds it."""
    members = Members(store)
    for _, fields in store.xrange(JOURNAL):
        members.restore(fields[b"entry"])
    stories = members.table.stories
    return {f"{story['id']:016x}": story["size"] for story in stories[stories["id"] > 0]}


@pytest.fixture
def stage(context):
    return build(context).stage


def test_reports_of_one_happening_share_a_story(stage):
    texts = [
        "青禾市地铁三号线今天上午正式开通运营，线路全长二十八公里，连接高铁南站与大学城。",
        "云岭县昨夜发生五级地震，震源深度十公里，救援队伍已经赶赴震区，暂无人员伤亡。",
        "市民试乘青禾地铁三号线：从大学城到高铁南站只要半小时，开通首周票价减半。",
        "云岭地震震区余震不断，救援队伍连夜搭建帐篷，安置受灾群众。",
    ]
    metro, quake, *later = handle(stage, *(put(str(n), text) for n, text in enumerate(texts)))
    assert metro != quake
    assert later == [metro, quake]


def test_a_story_is_of_its_own_days(stage):
    days = ["2024-03-01", "2024-03-06", "2024-03-12", "2024-06-01"]
    stories = handle(stage, *(put(day, about(1), f"{day}T00:00:00Z") for day in days))
    assert stories[0] == stories[1] == stories[2] != stories[3]


def test_one_shared_word_is_not_enough(stage):
    first, second = handle(stage, put("a", "zqshared zqone"), put("b", "zqshared zqtwo"))
    assert first != second


def test_local_news_is_not_one_story_for_naming_one_town(stage):
    texts = [
        "青禾队主场战胜客队，青禾队的替补前锋在补时阶段头球破门，这是今年的第五场比赛。",
        "青禾大学公布今年的招生计划，青禾大学的本科将在高考结束后录取四千名考生。",
    ]
    assert len(set(handle(stage, put("match", texts[0]), put("school", texts[1])))) == 2


def test_close_stories_merge_and_the_smaller_becomes_an_alias(stage, store):
    large, _, small = handle(stage, put("a", about(1)), put("b", about(1)), put("c", about(2)))
    handle(stage, put("d", about(1, 1, 2)), put("e", about(1, 1, 2)))
    assert current_stories(store, [small, large, "unknown"]) == [large, large, "unknown"]
    assert story_ids(store, small) == [large, small]
    assert sizes(store) == {large: 5}
    handle(stage, delete("c"))
    assert story_ids(store, large) == [large]


def test_a_replay_changes_nothing_even_after_later_writes(stage, context, store):
    writes = [put("a", about(1)), put("b", about(2)), put("c", about(3)), put("d", about(1))]
    stories = handle(stage, *writes)
    handle(stage, delete("b"), put("c", about(4)))
    before = everything(store)
    for replica in (stage, build(context).stage):
        again = handle(replica, *reversed(writes))[::-1]
        assert (again[0], again[3]) == (stories[0], stories[3])
        assert everything(store) == before


def test_an_edit_keeps_its_story_unless_it_changes_the_subject(stage, store):
    (story,) = handle(stage, put("a", about(1)))
    assert (
        handle(stage, put("a", about(1))) == handle(stage, put("a", about(1) + " zqx")) == [story]
    )
    assert sizes(store) == {story: 1}
    (other,) = handle(stage, put("a", about(2)))
    assert sizes(store) == {other: 1} != {story: 1}


def test_odd_batches(stage):
    assert handle(stage) == []
    stories = handle(
        stage, put("a", ""), put("b", "2024 。"), delete("c"), put("d", "词" * 500_000)
    )
    assert [bool(story) for story in stories] == [True, True, False, True]
    assert len(set(handle(stage, *(put(f"copy{n}", about(1)) for n in range(4096))))) == 1


@pytest.mark.parametrize("seed", range(4))
def test_replicas_keep_every_count_right_and_deletes_free_all(context, store, seed):
    chance, replicas, labels = random.Random(seed), [build(context).stage for _ in range(2)], {}
    for _ in range(60):
        writes = []
        for id in (str(chance.randrange(60)) for _ in range(5)):
            subjects = chance.sample(range(40), chance.choice([1, 1, 1, 2]))
            writes.append(delete(id) if chance.random() < 0.3 else put(id, about(*subjects)))
        stories = handle(chance.choice(replicas), *writes)
        chance.choice(replicas).ledger.clean(context.stopping)
        labels |= {write.document.id: story for write, story in zip(writes, stories, strict=True)}
        borne = [story for story in labels.values() if story]
        assert store.xlen(JOURNAL) < 45
        assert sizes(store) == Counter(current_stories(store, borne))
        assert {alias.decode() for alias in store.hkeys(ALIASES)} <= set(borne)
    handle(replicas[0], *map(delete, labels))
    assert [sizes(store), *everything(store)[1:]] == [{}, {}, {}]


def test_racing_replicas_found_one_story(context):
    def send(replica):
        stage = build(context).stage
        return [handle(stage, put(f"{replica}-{n}", about(n)))[0] for n in range(40)]

    with ThreadPoolExecutor() as pool:
        first, second = pool.map(send, "ab")
    assert first == second


def test_a_replica_far_behind_or_ahead_of_redis_loads_again(stage, context, store):
    handle(stage, put("a", about("a")))
    other = build(context).stage
    stories = [handle(other, put(str(n), about(n))) for n in range(100)]
    other.ledger.clean(context.stopping)
    assert store.xlen(JOURNAL) < 100
    assert handle(stage, put("b", about(0))) == stories[0]
    store.flushall()
    (story,) = handle(stage, put("c", about(0)))
    assert sizes(store) == {story: 1}


def test_quiet_stories_make_room_and_growing_ones_stay(store):
    chance = np.random.default_rng(0)
    documents = np.zeros(3 * SLOTS, STORY)
    keys = chance.integers(1 << 62, size=len(documents), dtype=np.uint64)
    stamps = WriteHeaders([], keys, np.ones(len(keys), np.int64), np.zeros(len(keys), np.bool_))
    documents["size"] = documents["mass"] = 1
    documents["entries"] = chance.integers(1 << 24, size=(len(documents), TERMS)) << 8 | 36
    documents["entries"][::1000] = documents["entries"][0]
    documents["entries"][-1] = documents["entries"][1]
    stories = Members(store).assign(stamps, documents).verdicts
    assert len(set(stories[::1000])) == 1
    assert stories[-1] != stories[1]


@pytest.mark.parametrize("size", [1, TERMS, 500])
def test_entries_are_the_heaviest_terms_as_a_unit_vector(size):
    weights = np.random.default_rng(size).exponential(size=size).astype(np.float32)
    entries = np.empty(TERMS, np.uint32)
    keep_top_terms(
        np.arange(size, dtype=np.uint32) << 8, weights, entries, np.empty(1, WORKSPACE)[0]
    )
    best = np.sort(weights)[::-1][:TERMS]
    assert weights[entries[:size] >> 8] == pytest.approx(best, abs=weights.max().item() / 200)
    assert (entries[:size] & WEIGHT) / WEIGHT == pytest.approx(
        best / np.linalg.norm(best), abs=0.01
    )


def tagged(stage, context, *writes):
    batch = Batch(writes)
    batch[WORDS] = segmented(batch.documents)[WORDS]
    tagger.build(context).stage.handle(batch)
    stage.handle(batch)
    return [document.story for document in batch.documents]


def test_another_companys_results_are_another_story(stage, context):
    template = (
        "{} Corp said its quarterly net earnings rose, as revenues and dividends per share "
        "exceeded forecasts. Earnings exclude extraordinary gains from discontinued operations."
    )
    firms = ["Halvorsen", "Brightwater", "Halvorsen"]
    writes = [put(str(n), template.format(firm)) for n, firm in enumerate(firms)]
    first, other, again = tagged(stage, context, *writes)
    assert first == again != other


def test_one_name_holds_a_story_together_only_for_a_few_days(stage, context):
    titles = [("01", "演员王星失联"), ("02", "王星已被找到"), ("07", "王星的新发型")]
    writes = [put(day, title, f"2025-01-{day}T00:00:00Z") for day, title in titles]
    first, second, later = tagged(stage, context, *writes)
    assert first == second != later


def test_in_a_busy_stream_articles_must_share_more_than_a_name(stage, context):
    handle(stage, *(put(f"other{n}", about(f"o{n}")) for n in range(SLOTS // 4)))

    def article(id, subject):
        words = about(subject, f"own{id}")
        return put(id, f"{'Halvorsen Brightwater said. ' * 6}{words}")

    writes = article("a", "bid"), article("b", "dividend"), article("c", "bid")
    bid, dividend, again = tagged(stage, context, *writes)
    assert bid == again != dividend


def test_words_that_many_stories_have_count_for_little(stage):
    def report(number):
        return " ".join([about("form"), *(f"zqfirm{number}w{word}" for word in range(4))])

    alone = handle(stage, put("a", report("a")), put("b", report("b")))
    handle(stage, *(put(f"old{n}", report(n), f"{1900 + n}-01-01T00:00:00Z") for n in range(60)))
    later = [put(id, report(id), "2025-01-01T00:00:00Z") for id in "cd"]
    assert (len(set(alone)), len(set(handle(stage, *later)))) == (1, 2)
