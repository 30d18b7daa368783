"""The terms behind keywords, trends and topics."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.text.test_segmenter import TEXTS
from wenliu import Segmenter
from wenliu.core.columns import WORDS
from wenliu.nlp.features.terms import KNOWN, whole_terms
from wenliu.nlp.features.tfidf import spell, words_of
from wenliu.runtime.request_documents import segmented
from wenliu.v1.document_pb2 import Document
from wenliu_services.classifier.keywords import KEYWORDS, MIN_IDF, keywords
from wenliu_services.insights.corpus import Corpus
from wenliu_services.insights.divergence import Terms, rising_terms
from wenliu_services.insights.topics import find_topics


def document(text, *names, title=""):
    return Document(title=title, text=text, entities=[{"text": name} for name in names])


def terms(*documents):
    whole = whole_terms(segmented(documents))
    return spell(whole, range(len(whole[WORDS].rows)))


def test_compounds_and_names_are_whole():
    assert terms(document("习近平参观机器人，市民购买双色球")) == [
        *("习近平", "参观", "机器人", "市民", "购买", "双色球")
    ]
    named = document("邵云帆 visited New York", "邵云帆", "new york", "New")
    assert terms(named) == ["邵云帆", "visited", "New York"]


def test_a_name_is_joined_only_in_its_own_document_and_on_word_boundaries():
    documents = document("Blue Harbor", "Blue Harbor"), document("Blue Harbor")
    assert terms(*documents) == ["Blue Harbor", "Blue", "Harbor"]
    assert terms(document("Blue Harbors", "Blue Harbor")) == ["Blue", "Harbors"]


@pytest.mark.parametrize(
    "junk",
    [
        *(
            "https://example.com/a",
            "www.example.com",
            "li@example.cn",
            "photo_1.jpg",
            "2024年3月5日",
        ),
        *("点击查看全文", "瀏覽", "责任编辑", "第34个", "Subscribe", "，"),
    ],
)
def test_what_is_no_term(junk):
    assert terms(document(f"酸奶 {junk} 酸奶")) == ["酸奶", "酸奶"]


@settings(deadline=None, derandomize=True, max_examples=100)
@given(TEXTS, TEXTS, st.lists(TEXTS, max_size=3))
def test_terms_begin_and_end_with_words(title, text, names):
    title, text, *names = (
        part.encode(errors="replace").decode() for part in (title, text, text[1:4], *names)
    )
    batch = segmented([document(text, *names, title=title), Document()])
    words, found = batch[WORDS], whole_terms(batch)[WORDS]
    for at in range(4):
        own, others = (rows[bounds[at] : bounds[at + 1]] for rows, bounds in (found, words))
        assert set(own["start"]) <= set(others["start"])
        assert set(own["end"]) <= set(others["end"])


def test_keywords_agree_with_sorting():
    texts = [
        "地铁新线今天开通，沿线居民乘坐列车通勤，票价和换乘都有优惠。地铁很快。",
        "",
        "the ferry",
    ]
    batch = segmented(map(document, texts))
    whole = whole_terms(batch)
    counts, idf = words_of(whole)
    assert whole[KNOWN].rows.all()
    for at, found in enumerate(keywords(batch)):
        own = counts.span(at)
        words = zip(spell(whole, counts.places[own]), counts.weights[own], idf[own], strict=True)
        ranked = sorted(words, key=lambda word: -word[1] * word[2])
        assert found == [word for word, _, rarity in ranked if rarity >= MIN_IDF][:KEYWORDS]


def test_a_word_that_no_dictionary_has_is_a_keyword_if_it_is_a_name_or_recurs():
    once, named = document("", title="青禾 酸奶"), document("", "青禾", title="青禾 酸奶")
    twice = document("青禾 好", title="青禾 酸奶")
    assert ["青禾" in found for found in keywords(segmented([once, named, twice]))] == [
        *(False, True, True)
    ]


def test_trends_and_topics_are_named_by_terms():
    texts = [f"点击查看：习近平参观{thing}" for thing in ("机器人", "双色球") * 3]
    corpus = Corpus([*map(document, texts)], Segmenter())
    past = Corpus([document("市民参观公园")], Segmenter())
    rising = rising_terms(Terms(corpus), Terms(past), 10).first_terms
    assert {term.term for term in rising} == {"习近平", "机器人", "双色球"}
    assert sorted(topic.words[0] for topic in find_topics(corpus, 2)) == ["双色球", "机器人"]
