import random
from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np
import orjson
import pytest

from tests.search.engine import Engine
from wenliu.core.ids import id_hashes
from wenliu.errors import InvalidInput, NotFound
from wenliu.storage.ranks import WEIGHT, WeightUpdate, weights_journal
from wenliu.storage.story_aliases import ABSORBED, ALIASES
from wenliu.v1 import search_pb2 as pb

ANY = {"match": "MATCH_ANY"}


def filler(count, seed=0):
    chance = random.Random(seed)
    words = [
        "青禾",
        "酸奶",
        "市场",
        "价格",
        "球队",
        "比赛",
        "公司",
        "发布",
        "城市",
        "天气",
        "学校",
        "考试",
        "旅游",
        "电影",
        "银行",
        "利率",
    ]
    return [
        {"id": f"{seed}-{n}", "text": "，".join(chance.choices(words, k=chance.randint(3, 30)))}
        for n in range(count)
    ]


def marked(hit, text):
    return [(hit.title if h.field == "title" else text)[h.start : h.end] for h in hit.highlights]


def test_title_then_frequency_then_brevity_rank_and_spam_is_last(engine):
    engine.add(
        {"id": "spam", "title": "酸奶", "text": "酸奶酸奶酸奶", "spam": True},
        {"id": "title", "title": "酸奶", "text": "今天上架"},
        long="酸奶" + "今天上架" * 9,
        once="酸奶今天上架",
        twice="酸奶，酸奶上架",
    )
    for options in {}, ANY:
        assert engine.ids("酸奶", **options) == ["title", "twice", "once", "long", "spam"]


def test_bm25_agrees_with_its_formula(engine):
    engine.add(a="fox fox dog", b="dog cat", c="cat")
    rarity = np.log(1 + (3 - 1 + 0.5) / (1 + 0.5))
    expected = rarity * 2 / (2 + 1.5 * (0.4 + 0.6 * 3 / 2))
    assert engine.search("fox").hits[0].score == pytest.approx(expected)


def test_explain_adds_up_and_names_its_terms(engine):
    engine.add(*filler(30), a="青禾低脂酸奶 running shoes")
    for options in {}, ANY, {"scoring": "SCORING_TFIDF"}:
        response = engine.search("青禾酸奶 run shoe", explain=True, **options)
        hit = response.hits[0]
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-5)
        assert {"青禾", "酸奶", "run", "run shoe"} <= {part.term for part in hit.explanation}
    assert response.understood == "(青禾 AND 酸奶 AND run AND shoe)"


def test_pagerank_moves_scores_without_reindexing(engine, monkeypatch):
    monkeypatch.setattr("wenliu.storage.ranks.CHECK_SECONDS", 0)
    engine.restart_search()
    engine.add(a="酸奶", b="酸奶")
    last = engine.ids("酸奶")[1]
    rows = np.array([(id_hashes([last])[0], 9)], WEIGHT)
    weights_journal(engine.context.store).append(WeightUpdate(10, b"", rows).encode())
    hit = engine.search("酸奶", explain=True).hits[0]
    assert (hit.id, hit.document.rank, hit.explanation[-1].term) == (last, 0.9, "PageRank")
    assert engine.index.get_document(pb.GetDocumentRequest(id=last)).document.rank == 0.9


def test_copies_fold_among_the_matches_only(engine):
    copies = [{"id": f"c{n}", "text": "地铁开通", "duplicate_group": "g"} for n in range(300)]
    engine.add(*copies, {"id": "cut", "text": "开通", "duplicate_group": "g"}, other="地铁停运了")
    for options in {}, ANY:
        response = engine.search("地铁", **options)
        assert response.total == 301
        assert [(hit.id[0], hit.duplicates) for hit in response.hits] == [("c", 299), ("o", 0)]
    assert len(engine.ids("地铁", unfold=True)) == 301
    assert len(engine.export("地铁", fold=True)) == 2


def test_copies_are_counted_across_segments_and_not_once_deleted(engine):
    for name, text in ("a", "地铁开通"), ("b", "地铁开通"), ("c", "地铁开通了"), ("cut", "开通"):
        engine.add({"id": name, "text": text, "duplicate_group": "g"})
    assert [hit.duplicates for hit in engine.search("地铁").hits] == [2]
    engine.delete("b")
    assert [hit.duplicates for hit in engine.search("地铁").hits] == [1]
    assert [hit.duplicates for hit in engine.search('"地铁开通了"').hits] == [0]


def test_facets_count_every_match_once(engine):
    person, city = {"text": "姚明", "type": "PER"}, {"text": "London", "type": "LOC"}
    engine.add(
        {"id": "a", "text": "球", "category": "sports", "entities": [person, person, city]},
        {"id": "b", "text": "球", "category": "sports", "places": ["浙江省"], "source": "Daily"},
        {
            "id": "c",
            "text": "球",
            "category": "games",
            "entities": [person],
            "events": [{"type": "Deal"}],
        },
        {"id": "d", "text": "书", "category": "games"},
    )
    names = ["category", "entity", "place", "source", "language", "event"]
    facets = engine.search("球", facets=names, limit=0).facets
    assert {f.name: [(v.value, v.count) for v in f.values] for f in facets} == {
        "category": [("sports", 2), ("games", 1)],
        "entity": [("姚明", 2), ("London", 1)],
        "place": [("London", 1), ("浙江省", 1)],
        "source": [("Daily", 1)],
        "language": [],
        "event": [("Deal", 1)],
    }
    assert engine.found("event:deal") == {"c"}
    assert engine.found("球", filter="-category:sports", **ANY) == {"c"}


def test_the_place_facet_equals_its_filter(engine):
    def at(*names):
        return [{"text": name, "type": "LOC"} for name in names]

    engine.add(
        {"id": "a", "places": ["北京市"], "entities": at("美国", "北京")},
        {"id": "b", "entities": at("美国", "纽约市")},
        {"id": "c", "places": ["北京市", "朝阳区"], "entities": at("朝阳", "纽约")},
        {"id": "d", "entities": at("纽约")},
    )
    values = {v.value: v.count for v in engine.search(facets=["place"]).facets[0].values}
    assert values == {"纽约": 3, "美国": 2, "北京市": 2, "朝阳区": 1, "纽约市": 1}
    assert values == {name: engine.search(f"place:{name}").total for name in values}


def test_merged_stories_are_one_story(engine):
    engine.add({"id": "a", "story": "old"}, {"id": "b", "story": "new"}, {"id": "c", "story": "x"})
    assert engine.found("story:new") == {"b"}
    engine.context.store.hset(ALIASES, "old", "new")
    engine.context.store.hset(ABSORBED, "new", orjson.dumps({"old": 1}))
    assert engine.found("story:new") == engine.found("story:old") == {"a", "b"}
    values = engine.search(facets=["story"]).facets[0].values
    assert [(value.value, value.count) for value in values] == [("new", 2), ("x", 1)]
    assert engine.export("id:a")[0].story == "new"


def test_times_sort_filter_and_count_in_the_servers_zone(context):
    settings = context.settings.model_copy(update={"timezone": ZoneInfo("Asia/Shanghai")})
    engine = Engine(replace(context, settings=settings))
    engine.add(
        {"id": "feb", "text": "茶", "published": "2024-02-29T15:59:00Z"},
        {"id": "mar", "text": "茶", "published": "2024-02-29T16:00:00Z", "spam": True},
        {"id": "late", "text": "茶茶", "ingested": "2024-03-03T00:00:00Z"},
    )
    assert engine.ids("茶", sort="SORT_NEWEST") == ["late", "mar", "feb"]
    assert engine.ids("茶", sort="SORT_OLDEST") == ["feb", "mar", "late"]
    assert engine.ids("") == ["late", "feb", "mar"]
    assert engine.found("after:2024-03-01 before:2024-03-03") == {"mar"}

    def buckets(interval):
        return [(b.start, b.count) for b in engine.search(histogram=interval).histogram]

    days = zip(["02-29", "03-01", "03-02", "03-03"], [1, 1, 0, 1], strict=True)
    assert buckets("INTERVAL_DAY") == [(f"2024-{day}T00:00:00+08:00", n) for day, n in days]
    assert buckets("INTERVAL_WEEK") == [("2024-02-26T00:00:00+08:00", 3)]
    assert [count for _, count in buckets("INTERVAL_MONTH")] == [1, 2]
    assert len(buckets("INTERVAL_AUTO")) == 58
    engine.add(
        {"id": "x", "published": "0001-01-01T00:00:00Z"},
        {"id": "y", "published": "9999-12-31T00:00:00Z"},
    )
    for interval in "INTERVAL_HOUR", "INTERVAL_YEAR", "INTERVAL_AUTO":
        assert len(buckets(interval)) == 1000 and sum(n for _, n in buckets(interval)) == 5
    assert engine.search(histogram="INTERVAL_YEAR").interval == pb.INTERVAL_DECADE


@pytest.mark.parametrize("options", [{}, ANY, {"sort": "SORT_NEWEST"}, {"unfold": True}])
def test_pages_repeat_and_skip_nothing_while_the_index_changes(engine, options):
    documents = [row | {"duplicate_group": f"g{n // 2}"} for n, row in enumerate(filler(300))]
    engine.add(*documents)
    expected, seeds = engine.found("酸奶 市场", **options), iter(range(1, 100))

    def change():
        engine.add(*filler(12, seed := next(seeds)))
        engine.delete(f"{seed - 1 or 1}-0")
        engine.merge()

    shown = [id for page in engine.pages("酸奶 市场", change, limit=15, **options) for id in page]
    assert len(shown) == len(set(shown))

    def groups(ids):
        return sorted(int(id[2:]) // 2 for id in ids if id.startswith("0-"))

    assert groups(shown) == groups(expected)


def test_rescoring_scores_as_every_match_would(engine):
    engine.add(*filler(3000))
    question = "青禾酸奶的市场价格和银行利率"
    exact = {hit.id: hit.score for hit in engine.search(question, limit=1000, **ANY).hits}
    for skip_total in False, True:
        hits = engine.search(question, skip_total=skip_total, **ANY).hits
        assert [hit.score for hit in hits] == [exact[hit.id] for hit in hits]
        assert len({hit.id for hit in hits} & {*list(exact)[:10]}) >= 5


def test_more_like_this_is_a_cosine(engine):
    text = "青禾市地铁三号线今天开通运营"
    engine.add(*filler(20), a=text, same=text, near="地铁三号线开通", far="今天下雨")
    hits = engine.search(like="a", limit=3).hits
    assert [hit.id for hit in hits] == ["same", "near", "far"]
    assert 1 >= hits[0].score > 0.9 > hits[1].score > hits[2].score > 0
    with pytest.raises(NotFound):
        engine.search(like="nobody")


def test_highlights_and_the_snippet_are_of_the_stored_text(engine):
    text = "😀𠮷 ﬁrst。" + "无关的话。" * 60 + "新款電\u200b池 Runs 很快。" + "别的。" * 60 + "电池"
    engine.add({"id": "a", "title": "ＲＵＮＮＩＮＧ 广告", "text": text})
    hit = engine.search("电池 run (first OR -广告)").hits[0]
    assert marked(hit, text) == ["ＲＵＮＮＩＮＧ", "ﬁrst", "電\u200b池", "Runs", "电池"]
    assert "電\u200b池 Runs" in hit.snippet and text[hit.snippet_start :].startswith(hit.snippet)
    assert marked(engine.search('"runs"').hits[0], text) == ["Runs"]
    assert marked(engine.search("很快的电池", **ANY).hits[0], text) == [
        "電\u200b池",
        "很快",
        "电池",
    ]
    assert (
        not hit.document.text
        and engine.search("电池", with_text=True).hits[0].document.text == text
    )


def test_a_four_megabyte_document(engine):
    text = "天" * 1_390_000 + "青禾酸奶"
    engine.add(big=text, letters="a" * 4_000_000)
    (hit,) = engine.search('"天天青禾酸"').hits
    assert marked(hit, text) == ["天天青禾酸"] and "青禾酸奶" in hit.snippet
    assert engine.export("天")[0].text == text and engine.found("天天") == {"big"}


def test_export_samples_evenly_and_repeatably(engine):
    engine.add(*filler(200))
    sample = [document.id for document in engine.export(sample=30)]
    assert len(set(sample)) == 30 and sample == [d.id for d in engine.export(sample=30)]
    assert len(engine.export(sample=500)) == 200


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": 1001}, "at most 1,000"),
        ({"facets": ["colour"]}, "no field colour"),
        ({"page_token": "nonsense"}, "not from this search"),
        ({"like": "a"}, "either"),
        ({"filter": "("}, "character 1"),
    ],
)
def test_bad_requests(engine, options, message):
    with pytest.raises(InvalidInput, match=message):
        engine.search("茶", **options)


def test_a_token_belongs_to_its_search(engine):
    engine.add(a="茶", b="茶")
    with pytest.raises(InvalidInput, match="not from this search"):
        engine.search("酒", page_token=engine.search("茶", limit=1).next_page_token)


def test_spam_with_a_questions_rare_words_still_comes_last(engine):
    spam = [{"id": f"s{n}", "text": "青禾酸奶优惠的", "spam": True} for n in range(700)]
    engine.add(*spam, *({"id": f"h{n}", "text": "好的"} for n in range(900)))
    assert {id[0] for id in engine.ids("青禾酸奶优惠的", limit=10, **ANY)} == {"h"}
