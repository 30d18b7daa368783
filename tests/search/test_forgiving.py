"""Synonyms, prefixes, corrections and relative times, through the search service."""

import random
import signal
import time
from contextlib import suppress
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.search.engine import search
from wenliu.core.times import format_time
from wenliu.errors import InvalidInput
from wenliu.v1 import synonyms_pb2 as pb
from wenliu_services.cli.readers.solr_synonyms import format_rule, parse_rule, read_rules
from wenliu_services.search.synonyms import SynonymsServicer

BOX = {"prefix": True, "fuzzy": True}


def add_rules(engine, *lines, **options):
    request = pb.AddSynonymsRequest(rules=map(parse_rule, lines), **options)
    return SynonymsServicer(engine.context.store).add_synonyms(request)


def marked(response):
    return {
        hit.id: [hit.snippet[one.start : one.end] for one in hit.highlights]
        for hit in response.hits
    }


def corrected(response):
    return {one.typed: list(one.words) for one in response.corrections}


def test_synonyms_apply_wherever_a_word_stands_unquoted(engine):
    engine.add(
        zh="特斯拉宣布降价",
        en="Tesla cuts prices",
        shoe="男士跑步鞋",
        apart="男士跑步之后洗鞋",
        city="Hotels in New York",
        york="new hotels in York",
        nyc="NYC hotels",
        phone="Huawei phones",
    )
    assert engine.found("tesla") == {"en"}
    add_rules(engine, "特斯拉, Tesla", "跑鞋，跑步鞋", "nyc, new york", "华为, huawei")
    assert marked(engine.search("TESLA")) == {"zh": ["特斯拉"], "en": ["Tesla"]}
    assert all(hit.score > 0 for hit in engine.search("特斯拉").hits)
    assert engine.found("男士跑鞋") == {"shoe"}
    assert engine.found("nyc hotel") == {"city", "nyc"}
    assert engine.found("new york hotels -x") == {"city", "york", "nyc"}
    assert engine.found('"tesla"') == {"en"}
    assert engine.found("(降价 OR prices) -tesla") == engine.found("title:tesla") == set()
    assert engine.found("prices", filter="特斯拉") == {"en"}
    assert engine.found("特斯拉怎么了", match="MATCH_ANY") == {"zh", "en"}
    assert engine.found("中华为何崛起", match="MATCH_ANY") == set()
    assert {document.id for document in engine.export("tesla")} == {"zh", "en"}
    assert engine.found("teslla", **BOX) == engine.found("tesl", **BOX) == {"zh", "en"}

    assert add_rules(engine, "nyc => new york", replace=True).removed == 4
    assert engine.found("nyc") == {"city"}
    assert engine.found("tesla") == {"en"}


def test_named_queries_are_expanded_too(engine):
    engine.add(a="特斯拉", b="Tesla", c="necklace")
    add_rules(engine, "特斯拉, Tesla")
    queries = [{"query": query} for query in ("tesla", "neck*", "before:1h")]
    assert [one.count for one in engine.search(queries=queries).queries] == [2, 1, 3]


def test_a_rare_synonym_does_not_outrank_a_common_one(engine):
    engine.add(
        rare="a settee here", best="sofa sofa here", **{f"n{n}": f"a sofa {n}" for n in range(9)}
    )
    add_rules(engine, "sofa, settee")
    assert engine.ids("sofa")[0] == "best"


def test_a_long_question_takes_some_synonyms(engine):
    engine.add(a="couch")
    add_rules(engine, "sofa, couch, settee")
    assert engine.found("sofa x " * 2000, match="MATCH_ANY", fuzzy=True) == {"a"}


def test_synonyms_stand_while_redis_hangs(engine, redis_server):
    engine.add(a="couch")
    add_rules(engine, "sofa, couch")
    assert engine.found("sofa") == {"a"}
    time.sleep(0.3)
    redis_server.popen.send_signal(signal.SIGSTOP)
    try:
        assert search(engine.index, query="sofa").total == 1
    finally:
        redis_server.popen.send_signal(signal.SIGCONT)


def test_pages_keep_the_synonyms_that_they_began_with(engine):
    engine.add(**{f"d{n}": f"{word} {n}" for n, word in enumerate(["sofa", "couch"] * 3)})
    add_rules(engine, "sofa, couch")
    pages = engine.pages("sofa", lambda: add_rules(engine, "a, b", replace=True), limit=4)
    assert sorted(id for page in pages for id in page) == [f"d{n}" for n in range(6)]


def test_rules_are_listed_and_removed_by_their_words(engine):
    servicer = SynonymsServicer(engine.context.store)
    assert add_rules(engine, "a, b", "B, A", "a => c", "d, e").added == 3
    removed = servicer.remove_synonyms(pb.RemoveSynonymsRequest(words=["A", "c"])).removed
    assert [*map(format_rule, removed)] == ["a => c"]
    assert len(servicer.list_synonyms(pb.ListSynonymsRequest()).rules) == 2
    assert not servicer.list_synonyms(pb.ListSynonymsRequest(collection="other")).rules
    for line in "a, a", "a, !!", f"a, {'b' * 101}":
        with pytest.raises(InvalidInput):
            add_rules(engine, line)


def test_a_solr_file_reads_and_prints_back(tmp_path):
    path = tmp_path / "synonyms.txt"
    path.write_text(
        "# note\r\n\r\ni-pod, i pod => ipod\r\na\\,b, c\\=>d,\r\n跑鞋，跑步鞋", "utf-8-sig"
    )
    rules = read_rules(path, None)
    assert [list(rule.words) for rule in rules] == [
        ["i-pod", "i pod"],
        ["a,b", "c=>d"],
        ["跑鞋", "跑步鞋"],
    ]
    assert [parse_rule(format_rule(rule)) for rule in rules] == rules
    path.write_text("a, b\na => b => c\n")
    with pytest.raises(InvalidInput, match=r"synonyms\.txt:2"):
        read_rules(path, None)


def test_a_star_finds_and_marks_every_word_that_begins_so(engine):
    words = [f"neck{a}{b}" for a in "lmnp" for b in "abcdfghk"]
    engine.add(run="they run", running="running late", sku="AB1234", **{w: f"a {w}" for w in words})
    engine.merge()
    assert marked(engine.search("neck*", limit=100)) == {word: [word] for word in words}
    assert engine.found("a -neckl* -neckm*") == set(words[16:])
    assert marked(engine.search("runn*")) == {"running": ["running"]}
    assert engine.found("run*") == {"run", "running"}
    assert engine.found("ab12*") == {"sku"}
    assert engine.found("zz*") == engine.found("title:neck*") == engine.found('"neck*"') == set()
    assert len(engine.export("neckp*")) == 8


def test_a_search_box_finds_what_was_meant(engine):
    engine.add(
        gold="Gold necklaces",
        neck="neck pillow",
        run="running shoes",
        car="比亚迪发布新车",
        bank="招商银行年报",
        book="Harry Potter",
        porter="The night porter",
    )
    for typed, id, corrections in [
        ("neckl", "gold", {}),
        ("runni", "run", {}),
        ("gold n", "gold", {}),
        ('Gold ("neckl', "gold", {}),
        ("necklase", "gold", {"necklase": ["necklaces"]}),
        ("glod neckl", "gold", {"glod": ["gold"]}),
        ("nekcla", "gold", {"nekcla": ["necklaces"]}),
        ("harry porter", "book", {"porter": ["potter"]}),
        ("hary-potter", "book", {"hary-potter": ["harry-potter"]}),
        ("necklace", "gold", {}),
        ("harrypotter", "book", {"harrypotter": ["harry potter"]}),
        ("biyadi", "car", {"biyadi": ["比亚迪"]}),
        ("biyad", "car", {"biyad": ["比亚迪"]}),
        ("比亚笛 新车", "car", {"比亚笛": ["比亚迪"]}),
        ("zaoshangyinhang", "bank", {"zaoshangyinhang": ["招商银行"]}),
    ]:
        response = engine.search(typed, **BOX)
        assert (list(marked(response)), corrected(response)) == ([id], corrections), typed
        assert response.hits[0].highlights
    assert engine.found("bi ya di", **BOX) == engine.found("比亚di", **BOX) == {"car"}
    assert engine.found("neckl ", prefix=True) == engine.found("necklase", prefix=True) == set()
    assert engine.found('"necklase"', **BOX) == set()
    assert engine.found("gold -necklase", **BOX) == {"gold"}
    assert engine.found("pillow necklase", match="MATCH_ANY", fuzzy=True) == {"gold", "neck"}


def test_exact_matches_come_first_on_every_page(engine):
    long = " and more" * 50
    engine.add({"id": "corrected", "title": "start", "text": "start"}, exact="stark" + long)
    assert [*engine.pages("stark", limit=1, **BOX)] == [["exact"], ["corrected"]]
    engine.add({"id": "completed", "title": "starkey starkville", "text": "starkey"})
    assert [*engine.pages("stark", limit=1, **BOX)] == [["exact"], ["completed"]]


def test_corrections_follow_writes_at_once(engine):
    engine.add(other="necklaces")
    assert corrected(engine.search("bracelit", **BOX)) == {}
    engine.add(new="bracelet 比亚迪", form="necklace")
    assert corrected(engine.search("bracelit", **BOX)) == {"bracelit": ["bracelet"]}
    assert corrected(engine.search("bracelit", filter="id:other", **BOX)) == {}
    engine.delete("new", "form")
    for _ in range(2):
        assert corrected(engine.search("bracelit OR biyadi", **BOX)) == {}
        assert corrected(engine.search("necklase", fuzzy=True)) == {"necklase": ["necklaces"]}
        engine.merge()


def test_forgiving_never_loses_a_match_or_fails(engine):
    words = [
        *[
            "neck",
            "necklace",
            "Necklet's",
            "ÉCOLE",
            "школа",
            "C++",
            "3.5",
            "50%",
            "ab12",
            "t-shirt",
            "比亚迪",
            "跑鞋",
            "茶",
            "😀",
            "bi",
            "ya",
        ]
    ]
    chance = random.Random(0)
    engine.add(**{f"d{n}": " ".join(chance.sample(words, 3)) for n in range(40)})
    queries = []
    pieces = [
        *words,
        *[
            "nek",
            "比亚笛",
            "di",
            "шкоа",
            "\u200b",
            "，",
            ".",
            "'",
            "*",
            "-",
            "(",
            ")",
            "OR",
            "title:",
            "after:1d",
        ],
        *[" "] * 12,
    ]
    for _ in range(400):
        query = "".join(chance.choices(pieces, k=chance.randint(1, 5)))
        match = chance.choice(["MATCH_ALL", "MATCH_ALL", "MATCH_ANY"])
        with suppress(InvalidInput):
            queries.append((query, match, engine.found(query, match=match)))
    add_rules(engine, "跑鞋, t-shirt, C++", "茶, école")
    for query, match, plain in queries:
        forgiving = engine.found(query, match=match, explain=True, **BOX)
        assert "-" in query or plain <= forgiving, (query, match)


def test_relative_times_move_with_the_clock_and_hold_across_pages(engine, monkeypatch):
    now = time.time()
    ages = {"hour": 3600, "day": 23 * 3600, "week": 6 * 86400, "old": 30 * 86400}
    engine.add(*({"id": id, "published": format_time(now - age)} for id, age in ages.items()))
    assert engine.ids("after:24h") == ["hour", "day"]
    assert engine.ids("after:7d before:2h") == ["day", "week"]
    pages = engine.pages(
        "after:24h", lambda: monkeypatch.setattr(time, "time", lambda: now + 7200), limit=1
    )
    assert [*pages] == [["hour"], ["day"]]
    assert engine.ids("after:24h") == [one.id for one in engine.export("after:24h")] == ["hour"]


def test_a_request_carries_its_time_zone(engine, monkeypatch):
    zone = "Asia/Shanghai"
    today = datetime(2024, 3, 5, tzinfo=ZoneInfo(zone))
    times = {"today": today, "eve": today - timedelta(seconds=1)}
    engine.add(*({"id": id, "published": at.isoformat()} for id, at in times.items()))
    monkeypatch.setattr(time, "time", lambda: today.timestamp() + 3600)
    for query in "after:today", "after:2024-03-05":
        assert (
            engine.ids(query, time_zone=zone) == engine.ids(query, time_zone="+08:00") == ["today"]
        )
        assert [one.id for one in engine.export(query, time_zone=zone)] == ["today"]
    assert engine.ids("after:today") == ["today", "eve"]
    buckets = engine.search(histogram="INTERVAL_DAY", time_zone=zone).histogram
    assert (buckets[-1].start, buckets[-1].count) == (today.isoformat(), 1)
    for bad in "Mars/Olympus", "Asia", "../x", "+25:00":
        with pytest.raises(InvalidInput, match="no time zone"):
            engine.search("a", time_zone=bad)


@pytest.mark.parametrize("typed", ["Dune: Mess", "Dune: Messiah (Dun"])
def test_later_pages_of_a_query_that_was_read_as_text(engine, typed):
    engine.add(**{f"d{n}": f"Dune Messiah {n}" for n in range(5)})
    pages = list(engine.pages(typed, limit=2, prefix=True, fuzzy=True))
    assert sorted(id for page in pages for id in page) == [f"d{n}" for n in range(5)]
