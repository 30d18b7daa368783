import doctest
import math
from itertools import pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wenliu import Segmenter
from wenliu.core.text.folding import fold, fold_text
from wenliu.core.text.hashing import span_hash
from wenliu.errors import InvalidInput
from wenliu.nlp.segmenter import segmenter as module
from wenliu.nlp.segmenter.corpora import sentence_of
from wenliu.nlp.segmenter.scoring import score_words
from wenliu.nlp.segmenter.segmenter import parse_segmenter
from wenliu.nlp.segmenter.training import METHODS, train_segmenter

PIECES = [*"北京大学生 \n\0aZ1.,'s-/:@%+#…👨🇨ﬁ²𠮷のé\u200d\u0301\ud800", "://", "2024年", "青 禾"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=40).map("".join)
CORPUS = ["研究 生命 的 起源", "研究生 学习 很 忙", "他 研究 生命", "生命 很 短", "命 很 好"]


def trained(method, lines=CORPUS):
    arrays = train_segmenter([sentence_of(line.split()) for line in lines], method)
    return Segmenter(model=parse_segmenter(arrays))


def test_the_opening_example():
    assert doctest.testmod(module) == (0, 2)


def test_both_scripts_are_cut_alike_and_keep_their_spelling():
    assert Segmenter().cut("本市修订环境保护条例。") == [
        "本市",
        "修订",
        "环境",
        "保护",
        "条例",
        "。",
    ]
    assert Segmenter().cut("本市修訂環境保護條例。") == [
        "本市",
        "修訂",
        "環境",
        "保護",
        "條例",
        "。",
    ]


@pytest.mark.parametrize(
    "whole",
    [
        *("https://example.com/a?b=1&c=%20#d", "www.example.com/a", "li@example.cn", "3.14"),
        *("1,234,567.89", "12.5%", "2024-03-05", "2024/3/5", "12:30:05", "１２．５％", "C++", "C#"),
        *(
            "COVID-19",
            "U.S.",
            "AT&T",
            "don't",
            "Node.js",
            "👨‍👩‍👧",
            "👍🏽",
            "🇨🇳",
            "❤️",
            "……",
            "café",
        ),
    ],
)
def test_what_stays_whole(whole):
    assert whole in Segmenter().cut(f"这是{whole}，对吗")
    assert Segmenter().cut(f"see {whole} there") == ["see", whole, "there"]


def test_what_comes_apart():
    assert Segmenter().cut("2008，2009") == ["2008", "，", "2009"]
    assert Segmenter().cut("🇨🇳🇺🇸❤️❤️😀😀") == ["🇨🇳", "🇺🇸", "❤️", "❤️", "😀", "😀"]
    assert Segmenter().cut("Li's end.Next") == ["Li", "'s", "end", ".", "Next"]
    assert Segmenter().cut("Go to http://a.cn/b.") == ["Go", "to", "http://a.cn/b", "."]


def test_compounds():
    words, compounds = Segmenter().levels("北京大学生2024年3月5日去北京大学")
    assert [word.text for word in words[-2:]] == ["北京", "大学"]
    assert [c.text for c in compounds] == ["北京", "大学生", "2024年3月5日", "去", "北京大学"]


@pytest.mark.parametrize(
    "name", ["华为", "比亚迪", "拼多多", "蜜雪冰城", "雷军", "泽连斯基", "華為"]
)
@pytest.mark.parametrize("text", ["{}发布声明", "如何看待{}的选择", "外媒对{}评价很高"])
def test_a_name_with_no_parts_stays_whole_at_both_levels(name, text):
    for level in Segmenter().levels(text.format(name)):
        assert name in [word.text for word in level]


def test_common_words_that_spell_a_name_stay_apart():
    assert Segmenter().cut("情感升华为力量") == ["情感", "升华", "为", "力量"]
    assert Segmenter().cut("提高通行效率") == ["提高", "通行", "效率"]


def test_offsets_count_white_space():
    words = Segmenter().levels("  open  data 平台").words
    assert words == [("open", 2, 6), ("data", 8, 12), ("平台", 13, 15)]


@pytest.mark.parametrize(
    ("words", "text", "expected"),
    [
        (["*ST青禾"], "今日*ST青禾涨停", ["今日", "*ST青禾", "涨停"]),
        (
            ["Blue Harbor基金", "艾拉·诺顿"],
            "艾拉·诺顿加入Blue Harbor基金",
            ["艾拉·诺顿", "加入", "Blue Harbor基金"],
        ),
        (["blue harbor", "环境保护"], "BLUE \n Harbor環境保護", ["BLUE \n Harbor", "環境保護"]),
        (["青禾", "青禾乳业"], "青禾乳业和青禾", ["青禾乳业", "和", "青禾"]),
        (["art", "青禾"], "start artist 青 禾", ["start", "artist", "青", "禾"]),
    ],
)
def test_user_words(words, text, expected):
    assert Segmenter(words).cut(text) == expected


@pytest.mark.parametrize("words", ["青禾", [" "], ["字" * 101], {"青禾": "brand"}])
def test_bad_user_words_are_refused(words):
    with pytest.raises(InvalidInput):
        Segmenter(words)


@settings(deadline=None, derandomize=True, max_examples=200)
@given(st.lists(TEXTS, max_size=4))
def test_every_interface_gives_the_same_words_and_loses_nothing(texts):
    segmenter = Segmenter(["青 禾", "a-1"])
    folded = fold(texts)
    rows, bounds = segmenter.words(folded)
    for number, (text, offsets) in enumerate(zip(texts, segmenter.offsets(texts), strict=True)):
        words, compounds = segmenter.levels(text)
        assert [[start, end] for _, start, end in words] == offsets.tolist()
        assert [word.text.replace("\0", " ") for word in words] == segmenter.cut(text)
        assert {c.start for c in compounds} <= {word.start for word in words}
        chars = folded.chars[folded.bounds[number] : folded.bounds[number + 1]]
        own = rows[bounds[number] : bounds[number + 1]].tolist()
        kept = "".join(chr(code) for start, end, _ in own for code in chars[start:end])
        assert "".join(kept.split()) == "".join(fold_text(text).split())
        assert all(low == span_hash(chars, start, end) % 2**32 for start, end, low in own)
    padded = [*texts, "长句" * 2000]
    assert segmenter.cut_batch(padded) == [segmenter.cut(text) for text in padded]


@pytest.mark.parametrize("unit", ["没有标点的长文", "a.", "1,", "http://", "👨‍"])
def test_a_text_of_millions_of_characters(unit):
    text = unit * (1_400_000 // len(unit))
    assert "".join(Segmenter().cut(text)) == text


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_its_corpus(method):
    lines = ["我们 喜欢 北京 大学", "他 在 北京 读书", "大学 很 大"] * 5
    segmenter = trained(method, lines)
    assert score_words(segmenter, [sentence_of(line.split()) for line in lines]).f1 == 100
    assert segmenter.cut_batch(["", "C++ 2.0"]) == [[], ["C++", "2.0"]]


def test_the_dictionary_methods_differ_where_they_should():
    assert trained("longest-match").cut("研究生命") == ["研究生", "命"]
    assert trained("ngram").cut("研究生命") == ["研究", "生命"]
    lines = ["甲乙 甲 乙丙丁"]
    assert trained("longest-match", lines).cut("甲乙丙丁") == ["甲乙", "丙", "丁"]
    assert trained("fewest-words", lines).cut("甲乙丙丁") == ["甲", "乙丙丁"]


def test_the_ngram_method_finds_the_most_probable_of_all_cuts():
    sentences = [line.split() for line in CORPUS]
    words = [word for sentence in sentences for word in sentence]
    pairs = [pair for sentence in sentences for pair in pairwise(sentence)]

    def chance(before, word):
        alone = (words.count(word) or 0.75 * (len(word) == 1)) / len(words)
        after = [second for first, second in pairs if first == before]
        kept = max(after.count(word) - 0.75, 0) + 0.75 * len(set(after)) * alone
        return kept / len(after) if after else alone

    def cuts(text):
        for marks in product(["", " "], repeat=len(text) - 1):
            yield "".join(map(str.__add__, text, [*marks, ""])).split()

    for text in ("他研究生命很忙", "研究生学习生命", "研究生命很好啊"):
        best = max(cuts(text), key=lambda cut: math.prod(map(chance, [None, *cut], cut)))
        assert trained("ngram").cut(text) == best
