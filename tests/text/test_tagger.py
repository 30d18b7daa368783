import doctest

import pytest
from hypothesis import given, settings

from tests.text.test_segmenter import TEXTS
from wenliu import Tagger
from wenliu.core.batch import Batch
from wenliu.core.columns import ENTITY_TYPES
from wenliu.errors import InvalidInput
from wenliu.nlp.segmenter.corpora import Sentence, Span, sentence_of
from wenliu.nlp.sequence.training import CHAIN_METHODS
from wenliu.nlp.tagger import tagger as module
from wenliu.nlp.tagger.scoring import pos_accuracy, score_entities
from wenliu.nlp.tagger.tagger import parse_tagger
from wenliu.nlp.tagger.training import train_tagger
from wenliu.v1.document_pb2 import Document


def entities(text, user_words=()):
    return [f"{entity.text}/{entity.type}" for entity in Tagger(user_words).tag(text).entities]


def test_the_opening_example():
    assert doctest.testmod(module) == (0, 1)


def test_parts_of_speech():
    assert Tagger().tag("他喜欢音乐。").pos == ["PRON", "VERB", "NOUN", "PUNCT"]
    tokens = Tagger().tag("She  reads old books").tokens
    assert tokens[1:3] == [("reads", 5, 10, "VERB"), ("old", 11, 14, "ADJ")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("记者王晓明在杭州采访了浙江大学的师生。", ["王晓明/PER", "杭州/LOC", "浙江大学/ORG"]),
        ("記者王曉明在杭州採訪了浙江大學的師生。", ["王曉明/PER", "杭州/LOC", "浙江大學/ORG"]),
        (
            "Mary Robinson met the World Bank in Paris.",
            ["Mary Robinson/PER", "World Bank/ORG", "Paris/LOC"],
        ),
        ("Microsoft said so. 姚明在上海回应。", ["Microsoft/ORG", "姚明/PER", "上海/LOC"]),
        ("JAPAN RAISES INTEREST RATES", ["JAPAN/LOC"]),
        ("Prices fell in New\nYork today.", ["New\nYork/LOC"]),
        ("Net 42,469 vs 226,791", []),
    ],
)
def test_entities(text, expected):
    assert entities(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("华为、小米和腾讯同日发布财报", ["华为/ORG", "小米/ORG", "腾讯/ORG"]),
        ("比亚迪与宁德时代签约", ["比亚迪/ORG", "宁德时代/ORG"]),
        ("蜜雪冰城和瑞幸咖啡都涨价了", ["蜜雪冰城/ORG", "瑞幸咖啡/ORG"]),
        ("馬斯克起訴OpenAI", ["馬斯克/PER", "OpenAI/ORG"]),
        ("东北黄小米熬粥很香", ["东北/LOC"]),
        ("苹果在印度扩大手机产能", ["苹果/ORG", "印度/LOC"]),
        ("果园里的苹果熟了", []),
        ("牧民其其格和巴特尔今年多养了五十只羊。", ["其其格/PER", "巴特尔/PER"]),
        ("记者采访了合作社负责人格桑卓玛。", ["格桑卓玛/PER"]),
        ("柏舟科技创始人邵云帆宣布辞职", ["柏舟科技/ORG", "邵云帆/PER"]),
    ],
)
def test_names_of_today(text, expected):
    assert entities(text) == expected


def names_in_document(title, text, user_words=()):
    tagger, batch = Tagger(user_words), Batch.of([Document(title=title, text=text), Document()])
    rows, bounds = tagger.entities(batch.folded, tagger.segmenter.words(batch.folded))
    return [
        [f"{written[a:b]}/{ENTITY_TYPES[kind]}" for a, b, kind in rows[first:end].tolist()]
        for written, first, end in zip((title, text), bounds, bounds[1:], strict=False)
    ]


def test_a_full_name_in_the_body_finds_its_short_form_in_the_title():
    title, body = "我爱喝青禾", "青禾乳业发布公告。"
    assert names_in_document(title, "")[0] != ["青禾/ORG"]
    assert names_in_document(title, body) == [["青禾/ORG"], ["青禾乳业/ORG"]]
    assert names_in_document(title, body, {"青禾": "NOUN"})[0] == []


def test_a_short_form_takes_the_type_of_its_full_form():
    assert entities("Jane Paris resigned. She flew to Paris")[-1] == "Paris/PER"
    assert entities("Zorvex Holdings said so. I like Zorvex")[-1] == "Zorvex/ORG"


def test_a_place_is_not_the_short_form_of_a_firm():
    assert entities("北京银行的总部在北京。") == ["北京银行/ORG", "北京/LOC"]


def test_a_short_form_stays_in_its_own_text():
    texts = ["青禾乳业发布公告。", "我爱喝青禾"]
    assert Tagger().tag_batch(texts)[1].entities == Tagger().tag(texts[1]).entities


def test_a_name_ends_with_its_paragraph():
    assert entities("He spoke to John Smith\n\nMary Jones left.") == [
        "John Smith/PER",
        "Mary Jones/PER",
    ]


def test_the_users_tags_overrule_the_model():
    words = {"Blue Harbor基金": "ORG", "上海": "NOUN", "躺平": "v"}
    assert entities("blue  harbor基金在上海躺平", words) == ["blue  harbor基金/ORG"]
    assert Tagger(words).tag("Blue Harbor基金在上海躺平").pos[::3] == ["PROPN", "VERB"]


@settings(deadline=None, derandomize=True, max_examples=150)
@given(TEXTS, TEXTS)
def test_offsets_slice_the_text_whatever_its_company(text, other):
    tagger = Tagger({"北京": "LOC"})
    alone, together = tagger.tag(text), tagger.tag_batch([other, text, other])[1]
    assert (alone.tokens, alone.entities) == (together.tokens, together.entities)
    assert all(text[start:end] == found for found, start, end, _ in alone.tokens + alone.entities)


@pytest.mark.parametrize("clauses", [1, 150, 400, 1000])
def test_a_text_with_no_full_stop_keeps_its_names(clauses):
    assert entities("他住在杭州，" * clauses).count("杭州/LOC") == clauses


def test_a_long_text_is_tagged_throughout():
    assert entities("姚明出生在上海。" * 20_000) == ["姚明/PER", "上海/LOC"] * 20_000


@pytest.mark.parametrize("method", CHAIN_METHODS)
def test_each_method_learns_tags_and_entities(method):
    tagged = [
        sentence_of(["猫", "吃", "鱼"], ["nr", "v", "n"]),
        sentence_of(["吃", "鱼"], ["v", "n"]),
    ]
    marked = [Sentence("苹果 涨价", [], [Span(0, 2, "ORG")]), Sentence("又 涨价", [], [])]
    tagger = Tagger(model=parse_tagger(train_tagger((tagged + marked) * 10, method)))
    assert pos_accuracy(tagger, tagged) == 100
    assert score_entities(tagger, marked)["entities"].f1 == 100


def test_a_model_of_tags_alone_keeps_the_shipped_entities():
    tagger = Tagger(model=parse_tagger(train_tagger([sentence_of(["姚明", "来"], ["X", "X"])])))
    tagged = tagger.tag("姚明出生在上海。")
    assert set(tagged.pos) == {"X"}
    assert tagged.entities == Tagger().tag("姚明出生在上海。").entities


def test_text_that_teaches_nothing_is_refused():
    with pytest.raises(InvalidInput, match="no parts of speech"):
        train_tagger([sentence_of(["只有", "词"])])
    with pytest.raises(InvalidInput, match="'VBZ' is not"):
        train_tagger([sentence_of(["is"], ["VBZ"])])
