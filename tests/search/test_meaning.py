"""Search by meaning, with the shipped models."""

from base64 import urlsafe_b64decode, urlsafe_b64encode

import pytest

from wenliu.errors import InvalidInput
from wenliu.v1 import search_pb2 as pb
from wenliu.v1.shard_pb2 import PageToken
from wenliu.v1.synonyms_pb2 import AddSynonymsRequest
from wenliu_services.search.synonyms import SynonymsServicer

MEANING = {"match": "MATCH_MEANING"}
NEWS = {
    "recall-zh": "特斯拉宣布在中国召回一百万辆电动汽车，原因是刹车存在安全隐患。",
    "recall-en": "Tesla is recalling a million electric cars in China over a fault in the brakes.",
    "factory-zh": "特斯拉上海工厂今年的产量创下新高。",
    "quake-zh": "云南昨晚发生六级地震，多间房屋倒塌，救援队已赶到灾区。",
    "quake-en": "Rescue teams reached Yunnan after last night's earthquake destroyed many houses.",
    "soup-zh": "先把西红柿切成小块，再加入鸡蛋和盐。",
    "soup-en": "Chop the tomatoes, then add the eggs and some salt.",
    "doctor-en": "A physician examined the child at the clinic.",
    "match-zh": "主队在昨晚的足球比赛中以二比一获胜。",
}


@pytest.fixture
def news(engine):
    for id, text in NEWS.items():
        engine.add({"id": id, "text": text, "language": id[-2:], "source": id[:-3]})
    return engine


def test_a_question_finds_both_languages_and_nothing_else(news):
    assert news.found("Tesla", **MEANING) == {"recall-zh", "recall-en", "factory-zh"}
    assert news.found("地震", **MEANING) == {"quake-zh", "quake-en"}
    assert set(news.ids("Why did Tesla recall cars?", **MEANING)[:2]) == {"recall-zh", "recall-en"}
    assert news.ids("doctor", **MEANING) == ["doctor-en"]
    for nothing in "volcano", "？！", "zzqqx", "🙂":
        assert news.search(nothing, **MEANING).total == 0
    assert news.search(" ", **MEANING).total == len(NEWS)


def test_filters_facets_sorts_and_export_agree(news):
    answer = news.search("Tesla", facets=["language"], **MEANING)
    counts = {value.value: value.count for value in answer.facets[0].values}
    assert (answer.total, counts) == (3, {"zh": 2, "en": 1})
    for language, count in counts.items():
        assert news.search("Tesla", filter=f"lang:{language}", **MEANING).total == count
    relevant = {hit.id for hit in answer.hits}
    assert news.found("Tesla", sort="SORT_NEWEST", **MEANING) == relevant
    assert news.ids("Tesla", sort_by="source", **MEANING)[0] == "factory-zh"
    assert {document.id for document in news.export("Tesla", **MEANING)} == relevant
    compared = news.search("Tesla", queries=[{"query": "上海"}, {"query": "地震"}], **MEANING)
    assert [value.count for value in compared.queries] == [1, 0]


def test_pages_copies_merges_and_deletes(news):
    for number in range(12):
        text = f"地震造成{number}人受伤。" + "天气晴朗。" * number
        news.add({"id": f"n{number}", "text": text, "duplicate_group": f"g{number // 2}"})
    whole = news.search("earthquake", limit=100, **MEANING)
    assert whole.total == 14 and sorted(hit.duplicates for hit in whole.hits) == [0] * 2 + [1] * 6
    pages = news.pages("earthquake", limit=3, between=news.merge, **MEANING)
    assert [id for page in pages for id in page] == [hit.id for hit in whole.hits]
    news.restart_search()
    assert news.search("earthquake", limit=100, **MEANING).hits == whole.hits
    news.delete("quake-zh")
    assert "quake-zh" not in news.ids("earthquake", **MEANING)


def test_highlights_and_explanations_name_the_word_that_was_asked(news):
    answer = news.search("Tesla recall", explain=True, **MEANING)
    assert "特斯拉" in answer.understood and "召回" in answer.understood
    hits = {hit.id: hit for hit in answer.hits}

    def marks(id):
        return [(NEWS[id][h.start : h.end], h.stands_for) for h in hits[id].highlights]

    assert marks("recall-zh") == [("特斯拉", "tesla"), ("召回", "recall")]
    assert marks("recall-en") == [("Tesla", ""), ("recalling", "")]
    parts = {(part.term, part.stands_for) for part in hits["recall-zh"].explanation}
    assert parts == {("特斯拉", "tesla"), ("召回", "recall"), ("vector", "")}
    for hit in [*answer.hits, *news.search("电动汽车的刹车", explain=True, **MEANING).hits]:
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-4)


def weight(engine, question, wording):
    understood = engine.search(question, explain=True, **MEANING).understood
    return float(understood.partition(f" {wording}^")[2][:4] or 0)


def test_the_other_words_choose_among_translations(engine):
    for number in range(12):
        engine.add(
            {"id": f"stock{number}", "text": f"苹果的股票今天上涨了{number}美元。"},
            {"id": f"photo{number}", "text": f"他和朋友分享了{number}张照片。"},
        )
    engine.add(harvest="果农们分享了苹果丰收的喜悦。")
    assert weight(engine, "Apple shares", "股票") > 3 * weight(engine, "Apple shares", "分享")
    assert weight(engine, "share photos", "分享") > 3 * weight(engine, "share photos", "股票")
    assert {id[:5] for id in engine.ids("Apple shares", **MEANING)[:12]} == {"stock"}
    assert engine.ids("apple harvest", **MEANING)[0] == "harvest"


@pytest.mark.parametrize(
    ("form", "own", "stem", "usual"),
    [
        ("shares", "股票", "share", "分享"),
        ("securities", "证券", "security", "安全"),
        ("goods", "货物", "good", "很好"),
    ],
)
def test_a_form_has_its_own_senses(engine, form, own, stem, usual):
    engine.add(own=f"{own}。", usual=f"{usual}。")
    assert engine.ids(form, **MEANING)[0] == "own"
    assert engine.ids(stem, **MEANING)[0] == "usual"


def test_the_documents_overrule_the_usual_sense(engine):
    for number in range(12):
        engine.add({"id": f"a{number}", "text": f"在苹果手机上分享第{number}首歌。"})
        engine.add({"id": f"b{number}", "text": f"银行的股票上涨了{number}元。"})
    assert weight(engine, "Apple shares", "分享") > 3 * weight(engine, "Apple shares", "股票")


def test_vectors_choose_where_the_documents_do_not(engine):
    engine.add(a="他是一位歌手。", b="风扇坏了。", c="她有很多粉丝。")
    assert weight(engine, "singer fan", "粉丝") > weight(engine, "singer fan", "风扇")


def test_the_word_that_was_asked_beats_its_translation(engine):
    texts = {"asked": "今年的 festival 很热闹", "translated": "今年的节日很热闹"}
    engine.add(*({"id": id, "text": text, "language": "zh"} for id, text in texts.items()))
    asked, translated = engine.search("festival", explain=True, **MEANING).hits
    assert asked.id == "asked" and asked.score > translated.score + 0.03
    assert sum(part.score for part in asked.explanation) == pytest.approx(asked.score, rel=1e-4)


def test_frequent_words_are_counted_as_rare_ones_are(engine, monkeypatch):
    texts = "苹果的股票上涨。", "分享照片。", "苹果手机。", "苹果的股份。", "分享苹果。"
    engine.add(**{f"n{number}": texts[number % 5] for number in range(400)})
    sparse = engine.search("Apple shares", explain=True, **MEANING).understood
    monkeypatch.setattr("wenliu.engine.query.segment_reader.DENSE_DOCUMENTS", 1)
    engine.restart_search()
    assert engine.search("Apple shares", explain=True, **MEANING).understood == sparse


def test_like_finds_the_event_in_the_other_language(news):
    for one, other in ("quake-zh", "quake-en"), ("recall-en", "recall-zh"):
        assert news.ids(like=one, **MEANING)[0] == other


def test_synonyms_join_the_translations(news):
    news.add(own="青禾发布了新款酸奶。")
    assert not news.found("Greengrain", **MEANING)
    rules = [{"words": ["青禾", "Greengrain"]}]
    SynonymsServicer(news.context.store).add_synonyms(AddSynonymsRequest(rules=rules))
    assert news.found("Greengrain", **MEANING) == {"own"}


def test_options_that_do_not_apply_are_refused(news):
    for option in {"fuzzy": True}, {"scoring": "SCORING_TFIDF"}, {"passages": 21}:
        with pytest.raises(InvalidInput):
            news.search("Tesla", **MEANING, **option)


def test_an_altered_page_token_is_refused(news):
    packed = urlsafe_b64decode(news.search("Tesla", limit=1, **MEANING).next_page_token)
    token = PageToken.FromString(packed)
    weights = token.expansion.meaning.weights
    for altered in weights[:-2], weights[:-2] + b"\xff\xff", b"\xff" * 8 + weights[8:]:
        token.expansion.meaning.weights = altered
        written = urlsafe_b64encode(token.SerializeToString()).decode()
        with pytest.raises(InvalidInput, match="page token"):
            news.search("Tesla", page_token=written, **MEANING)


def test_a_document_with_one_word_of_two_is_no_match_where_many_have_both(engine):
    engine.add(one="特斯拉上海工厂的产量创下新高。", other="这家公司召回了一批奶粉。")
    assert "one" in engine.found("Tesla recall", **MEANING)
    engine.add(**{f"n{number}": f"特斯拉召回{number}辆车。" for number in range(10)})
    assert engine.found("Tesla recall", **MEANING) == {f"n{number}" for number in range(10)}


def test_scattered_parts_of_a_name_are_not_the_name(engine):
    engine.add(scattered="门特斯传球给斯拉文。", whole="他买了特斯拉。", joined="尼古拉特斯拉线圈")
    assert engine.found("Tesla", **MEANING) == {"whole", "joined"}


def test_aliases_come_from_the_dictionary_brackets_and_pinyin(news):
    news.add(
        a="据报道，青禾乳业（Greengrain Dairy）昨天发布了新品。",
        b="青禾乳业（以下简称“青乳”）的创始人是陆明远。",
        c="Lu Mingyuan founded Greengrain Dairy.",
    )
    news.follower.refresh()

    def aliases(name):
        found = news.index.propose_aliases(pb.ProposeAliasesRequest(name=name)).aliases
        return [(alias.text, alias.source, alias.documents) for alias in found]

    assert aliases("Tesla")[0] == ("特斯拉", "dictionary", 2)
    assert aliases("青禾乳业") == [("Greengrain Dairy", "documents", 2), ("青乳", "documents", 1)]
    assert aliases("陆明远") == [("Lu Mingyuan", "pinyin", 1)]
    with pytest.raises(InvalidInput):
        aliases('""')
