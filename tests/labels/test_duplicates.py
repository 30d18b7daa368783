import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from unittest.mock import Mock

import numpy as np
import pytest
import redis

from tests.labels.texts import METRO, batch_of, prose, write
from wenliu.core.batch import Batch
from wenliu.storage.connection import key
from wenliu.storage.journal import Journal
from wenliu.v1.dedup_pb2 import CompareTextsRequest
from wenliu_services.dedup.service import build
from wenliu_services.dedup.sketches import sketch_documents

JOURNAL = key("dedup", "journal")
TITLE = "地铁三号线开通"
MARKET = (
    "The index closed at {} points on turnover of {} million shares. Dealers said that trade was "
    "quiet for most of the session, with banks and miners leading and few investors willing to "
    "take new positions ahead of the meeting of the central bank, which is due to begin next week."
)
DIVIDEND = "Qtly div 20 cts vs 20 cts prior. Pay April 15. Record March 31. Reuter"


@pytest.fixture
def stage(context):
    return build(context).stage


def groups(stage, *writes):
    batch = Batch(writes)
    stage.handle(batch)
    return [document.duplicate_group for document in batch.documents]


def stored_like(context, text):
    """The ids that a new replica finds."""
    with build(context).stage.ledger.current() as table:
        return table.nearest(sketch_documents(batch_of(text))[0], 0.9, 100)


def are_grouped(stage, first, second):
    one, other = groups(
        stage, write(1, "a", first[1], first[0]), write(2, "b", second[1], second[0])
    )
    return one == other


@pytest.mark.parametrize(
    "reprint",
    [
        (TITLE, METRO),
        ("三号线开通，首周半价", METRO),
        ("好消息！三号线来了", f"来源：青禾日报。{METRO}（责任编辑：某某）"),
        (
            TITLE,
            METRO.translate(str.maketrans("铁号线开运营长设车连与学", "鐵號線開運營長設車連與學")),
        ),
        (TITLE, METRO[:70]),
        (TITLE, METRO.replace("线", "线(xiàn)").replace("运营", "运营（yun4 ying2）")),
        ("", METRO.replace("，", ",\n")),
    ],
)
def test_reprints_are_grouped(stage, reprint):
    assert are_grouped(stage, (TITLE, METRO), reprint)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("视频：春运首日", ""), ("图集：秋收现场", "")),
        (("视频：春运首日", "点击查看"), ("视频：春运次日", "点击查看")),
        (("", ""), ("", "")),
        (
            ("Shares close", MARKET.format("1,204.5", 88)),
            ("Shares close", MARKET.format("1,204.6", 88)),
        ),
        (("第23期开奖", METRO), ("第24期开奖", METRO)),
        (("KENAN TRANSPORT SETS QUARTERLY", DIVIDEND), ("AUTOCLAVE ENGINEERS DIVIDEND", DIVIDEND)),
        ((TITLE, prose(1) + prose(2)), (TITLE, prose(1) + prose(3))),
    ],
)
def test_different_news_stays_apart(stage, first, second):
    assert not are_grouped(stage, first, second)


@pytest.mark.parametrize(
    "layout",
    [
        "2024-05-0{n} 09:3{n} 来源：临溪日报\n{zh}",
        "来源：临溪日报　时间：2024年5月{n}日 1{n}:05　作者：林岚\n{zh}",
        "发布时间：2024/05/0{n} 浏览次数：{n}31 {zh}",
        "新华社临溪5月{n}日电（记者林岚）{zh}",
        "2024-05-06 1{n}:20:0{n}\n{zh}",
        "{zh}\n（责任编辑：林岚 NN0{n}2）",
        "{zh}\n阅读 {n}.2万 点赞 {n}7",
        "{zh}\n编辑于 {n}小时前\n{n}41次浏览",
        "By Ann Lee | May {n}, 2024\n{en}",
        "Published: Monday, {n} May 2024 at {n}:05 p.m. ET\n{en}",
        "LONDON, May {n} (Reuters) - {en}",
        "{en}\nLast updated {n} hours ago · 1,20{n} views · {n} comments",
    ],
)
def test_reprints_whose_credit_lines_differ_in_their_figures_are_copies(stage, layout):
    one, other = (layout.format(n=n, zh=METRO, en=MARKET.format(900, 80)) for n in (3, 8))
    assert are_grouped(stage, (TITLE, one), (TITLE, other))


@pytest.mark.parametrize(
    "layout",
    [
        "停运时间：2024-05-0{n} 09:00 来源：临溪地铁\n{zh}",
        "来源：临溪地铁 5月{n}日起调整。{zh}",
        "时间：2024年5月{n}日 09:00\n{zh}",
        "2024-05-0{n} 09:30，列车发生故障。{zh}",
        "5月{n}日电力中断。{zh}",
        "来源：临溪日报 2024-05-06 09:30 客流 {n}1 万。{zh}",
        "{zh}相关视频的评论{n}00条，多为好评。",
        "The fund sold {n}00 shares on Monday. {en}",
        "By May {n}, the fund had closed. {en}",
        "{en} The fund now holds {n}00 shares",
    ],
)
def test_a_time_or_a_count_that_is_the_news_keeps_texts_apart(stage, layout):
    one, other = (layout.format(n=n, zh=METRO, en=MARKET.format(900, 80)) for n in (3, 8))
    assert not are_grouped(stage, (TITLE, one), (TITLE, other))


def test_the_spelling_of_a_number_is_no_conflict(stage):
    assert are_grouped(stage, ("", MARKET.format("1,204", "09")), ("", MARKET.format("1204", "9")))


def test_a_copy_with_no_figures_does_not_join_two_that_conflict(stage):
    plain, first, second = groups(
        stage,
        write(1, "a", METRO),
        write(2, "b", METRO + "票价2元"),
        write(3, "c", METRO + "票价3元"),
    )
    assert plain == first != second


def test_groups_do_not_chain(stage):
    text = prose(0, 4000)
    windows = [write(n + 1, f"w{n}", text[20 * n : 20 * n + 400]) for n in range(150)]
    found = groups(stage, *windows)
    assert found[0] == found[1]
    assert max(len(list(run)) for _, run in itertools.groupby(found)) < 20  # 20 apart share nothing


def test_replacing_or_deleting_the_first_leaves_the_others_right(stage):
    group, _ = groups(stage, write(1, "first", METRO), write(2, "second", METRO))
    assert groups(stage, write(3, "first", prose(1))) != [group]
    assert (
        groups(stage, write(4, "third", METRO + "完"), write(5, "second", delete=True))[0] == group
    )
    assert groups(stage, write(6, "fourth", METRO)) == [group]
    groups(stage, write(7, "third", delete=True), write(8, "fourth", delete=True))
    assert groups(stage, write(9, "fifth", METRO)) != [group]


def test_any_id_is_stored_as_it_is(stage, context):
    id = 'a"\\/\0\n文𠮷'
    groups(stage, write(1, id, METRO))
    assert stored_like(context, METRO) == [id]


def test_an_edit_keeps_its_group(stage):
    assert groups(stage, write(1, "a", METRO)) == groups(stage, write(2, "a", METRO + "谢谢"))


def test_a_replay_gives_the_same_groups_and_writes_nothing(context, stage, store):
    writes = [write(1, "a", METRO), write(2, "b", METRO), write(3, "a", prose(1))]
    writes += [write(4, "c", prose(2)), write(5, "c", delete=True)]
    first, stored = groups(stage, *writes), store.xrange(JOURNAL)
    for replica in (stage, build(context).stage):
        assert groups(replica, *writes) == first
        assert [groups(replica, one)[0] for one in writes] == first
    assert store.xrange(JOURNAL) == stored
    assert stored_like(context, prose(2)) == []


def test_replicas_that_see_copies_at_once_make_one_group(context):
    replicas, start = [build(context).stage for _ in range(3)], threading.Barrier(3)

    def work(number):
        found = []
        for story in range(20):
            start.wait()
            found += groups(replicas[number], write(1, f"{number}-{story}", prose(story)))
        return found

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(work, range(3))
    assert others == [first, first]
    assert len(set(first)) == 20


def test_a_replica_follows_redis_back(stage, store, context):
    lost = groups(stage, write(1, "a", METRO))
    store.flushall()
    assert groups(stage, write(2, "b", METRO)) != lost
    assert stored_like(context, METRO) == ["b"]


def test_a_replay_after_a_rollback_is_stored_again(stage, store, context):
    groups(stage, write(1, "a", METRO))
    groups(stage, write(2, "b", prose(1)))
    store.flushall()
    groups(stage, write(1, "a", METRO))
    assert stored_like(context, METRO) == ["a"]


@pytest.mark.parametrize("arrives", [False, True])
def test_a_batch_that_met_an_outage_is_stored_once(stage, store, context, monkeypatch, arrives):
    def fail(journal, *arguments):
        if arrives:
            append(copy(journal), *arguments)
        raise redis.ConnectionError

    append = Journal.append_next
    with monkeypatch.context() as patch, pytest.raises(redis.ConnectionError):
        patch.setattr(Journal, "append_next", fail)
        groups(stage, write(1, "a", METRO))
    groups(stage, write(1, "a", METRO))
    assert stored_like(context, METRO) == ["a"]
    assert store.xlen(JOURNAL) == 1


def test_a_delete_that_was_not_stored_is_taken_back(stage, monkeypatch):
    group = groups(stage, write(1, "a", METRO))
    with monkeypatch.context() as patch, pytest.raises(redis.ConnectionError):
        patch.setattr(Journal, "append_next", Mock(side_effect=redis.ConnectionError))
        groups(stage, write(2, "a", delete=True), write(3, "b", METRO))
    assert groups(stage, write(4, "c", METRO)) == group


def test_cleaning_frees_what_was_deleted_and_keeps_the_rest(stage, store, context):
    behind, found = build(context).stage, []
    groups(behind, write(1, "early", METRO))
    for first in range(0, 3000, 100):
        found += groups(stage, *(write(1, str(n), prose(n, 40)) for n in range(first, first + 100)))
    full = store.memory_usage(JOURNAL, samples=0)
    groups(stage, *(write(2, str(n), delete=True) for n in range(3000) if n % 100))
    stage.ledger.clean(context.stopping)
    assert store.memory_usage(JOURNAL, samples=0) < full / 6
    for number, replica in enumerate((stage, behind, build(context).stage)):
        kept, gone = 100 * number, 100 * number + 1
        groups(replica, write(1, str(gone), prose(gone, 40)))
        assert stored_like(context, prose(gone, 40)) == []
        assert groups(replica, write(3, f"copy{kept}", prose(kept, 40))) == [found[kept]]


def test_an_old_document_is_found_after_a_flood_of_copies(stage):
    [old] = groups(stage, write(1, "old", prose(1)))
    for part in range(12):
        flood = [write(2, f"{part}-{n}", METRO) for n in range(3000)]
        assert len(set(groups(stage, *flood))) == 1
    assert groups(stage, write(3, "new", prose(1) + "完")) == [old]


def test_similarity_is_close_to_the_jaccard_index_and_simhash_follows_it(context):
    compare, text = build(context).servicers["Dedup"].compare_texts, prose(0, 2000)
    distances = []
    for shift in (0, 100, 900):
        request = CompareTextsRequest(first=text[:1000], second=text[shift : shift + 1000])
        likeness = compare(request).likeness
        assert likeness.similarity == pytest.approx((1000 - shift) / (1000 + shift), abs=0.1)
        assert (likeness.exact, likeness.copy) == (shift == 0, shift < 500)
        distances.append(likeness.hamming_distance)
    assert 0 == distances[0] < distances[1] < distances[2]


def test_unrelated_short_texts_seldom_share_a_band():
    minhash = sketch_documents(batch_of(*(chr(0xAC00 + n) + prose(n, 10) for n in range(1000))))[
        "minhash"
    ]
    bands = np.ascontiguousarray(minhash).view(np.uint32).T
    assert sum(len(band) - len(set(band)) for band in bands) < 5


def test_a_window_bounds_the_table_and_keeps_the_newest(context, monkeypatch):
    monkeypatch.setenv("WENLIU_DEDUP_WINDOW", "100")
    monkeypatch.setattr("wenliu_services.dedup.table._MIN_SLOTS", 16)
    stage, texts = build(context).stage, [f"{METRO}第{n}班。" for n in range(1000)]
    own = []
    for first in range(0, 1000, 10):
        own += groups(stage, *(write(n + 1, str(n), texts[n]) for n in range(first, first + 10)))
    for replica in stage, build(context).stage:
        with replica.ledger.current() as table:
            held = table.nearest(sketch_documents(batch_of(METRO))[0], 0, 1000)
        assert set(map(str, range(900, 1000))) <= set(held) and len(held) <= 135
    old, recent = groups(stage, write(2000, "old", texts[0]), write(2001, "recent", texts[905]))
    assert old != own[0] and recent == own[905]
