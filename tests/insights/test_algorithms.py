import math
import random
from collections import Counter

import nltk
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy

from wenliu.core.batch import Batch
from wenliu.core.text.folding import fold
from wenliu.nlp.segmenter.segmenter import Segmenter
from wenliu.nlp.spelling.edits import edit_distances
from wenliu.nlp.spelling.pinyin import fuzzy_pinyin, pinyin
from wenliu.v1.document_pb2 import Document
from wenliu_services.insights.corpus import Corpus, number_keys
from wenliu_services.insights.divergence import Terms, distinctive_terms
from wenliu_services.insights.new_words import propose_words
from wenliu_services.insights.ngrams import NgramModel
from wenliu_services.insights.topics import find_topics

examples = settings(max_examples=150, deadline=None, derandomize=True)


def corpus(*texts):
    return Corpus([Document(text=text) for text in texts], Segmenter())


@examples
@given(st.lists(st.integers(0, 40)))
def test_keys_are_numbered_in_order_of_first_use(keys):
    numbers, firsts = number_keys(np.array(keys, np.uint64) << np.uint64(58))
    distinct = list(dict.fromkeys(keys))
    assert numbers.tolist() == list(map(distinct.index, keys))
    assert firsts.tolist() == list(map(keys.index, distinct))


def assert_sums_to_one(model, contexts):
    for context in contexts:
        each = model.probabilities(context, np.arange(model.unknown + 1))
        assert each.sum() == pytest.approx(1), context
        assert each[model.unknown] > 0


@examples
@given(st.lists(st.integers(0, 3), max_size=200), st.integers(1, 4))
def test_probabilities_sum_to_one_after_any_context(text, order):
    model = NgramModel(np.array(text, np.int32), 4, order)
    assert_sums_to_one(model, [[], *([a] for a in range(5)), *np.ndindex(5, 5), text[:3]])


def test_katz_discounts_small_counts_by_good_turing_and_leaves_large_ones():
    _, text = np.unique(np.random.default_rng(0).zipf(1.3, 100_000), return_inverse=True)
    model = NgramModel(text, text.max() + 1)
    assert_sums_to_one(model, [text[at : at + 2].tolist() for at in range(50)])
    pairs = Counter(nltk.bigrams(text.tolist()))
    having, after = Counter(pairs.values()), Counter(text[:-1].tolist())
    common = 6 * having[6] / having[1]
    for count in (1, 2, 5, 6, 40):
        first, second = next(pair for pair in pairs if pairs[pair] == count and pair[0] < 3)
        turing = (count + 1) * having[count + 1] / (count * having[count])
        kept = (turing - common) / (1 - common) if count <= 5 else 1
        (found,) = model.probabilities([first], np.array([second]))
        assert found == pytest.approx(kept * count / after[first])


@examples
@given(st.text("abc", max_size=6), st.text("abc", max_size=6))
def test_edit_distance_agrees_with_nltk(one, other):
    others = fold(["x", other])
    found = edit_distances(fold([one]).chars, others.chars, others.bounds, 2)[1]
    # NLTK may also edit between two letters that it swaps.
    least, most = (nltk.edit_distance(one, other, transpositions=swaps) for swaps in (True, False))
    assert min(least, 3) <= found <= most
    assert (found <= 1) == (least <= 1)


def test_pinyin_knows_words_that_are_read_otherwise():
    assert list(map(pinyin, ["银行", "行走", "重庆", "绿色", "a股"])) == [
        *("yinhang", "xingzou", "chongqing", "lvse", "")
    ]
    assert fuzzy_pinyin("shanghai") == fuzzy_pinyin("sanhai")


def test_jensen_shannon_agrees_with_scipy():
    first = Terms(corpus("zqa zqb", "zqa zqc", "zqa zqa"))
    second = Terms(corpus("zqb zqc", "zqc zqd"))
    found = distinctive_terms(first, second, 10)
    expected = jensenshannon([3 + math.log(2), 1, 1, 0], [0, 1, 2, 1], base=2) ** 2
    assert found.divergence == pytest.approx(expected)
    assert [term.term for term in found.first_terms] == ["zqa"]
    assert sum(t.score for t in (*found.first_terms, *found.second_terms)) == pytest.approx(1)
    assert distinctive_terms(first, first, 10) == (0, [], [])


def test_topics_are_found_and_named():
    chance = random.Random(0)
    words = [[f"zq{topic}w{word}" for word in range(30)] for topic in range(5)]
    texts = [
        " ".join(chance.sample(words[n % 4], 8) + chance.sample(words[4], 8)) for n in range(200)
    ]
    groups = find_topics(corpus(*texts), 4)
    assert sorted(sorted(group.documents) for group in groups) == [
        list(range(topic, 200, 4)) for topic in range(4)
    ]
    assert all(set(group.words) <= set(words[group.documents[0] % 4]) for group in groups)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "texts",
    [[], [""], ["。", "12"], ["alone"], ["wheat and barley"] * 9, ["oats", "rye", "millet", ""]],
)
def test_too_little_text_gives_fewer_topics(texts):
    members = [n for group in find_topics(corpus(*texts), 5) for n in group.documents]
    assert sorted(members) == (
        list(range(len(texts))) if any(map(str.isalpha, "".join(texts))) else []
    )


def test_a_new_word_holds_together_and_moves_freely():
    chance = random.Random(0)
    common = [chr(0x4E00 + 7 * n) for n in range(300)]

    def filler():
        return "".join(chance.choices(common, k=20))

    texts = [f"{filler()}禾啵啵{filler()}鑫淼焱{filler()}" for _ in range(30)]
    batch = Batch.of(Document(title="😀", text=text) for text in texts)
    (proposed,) = propose_words(batch, {"鑫淼焱"}.__contains__)
    assert (proposed.word, proposed.count) == ("禾啵啵", 30)
    assert proposed.example == texts[0][5:38]
    lefts = Counter(text[19] for text in texts)
    assert proposed.left_entropy == pytest.approx(entropy(list(lefts.values()), base=2))
    assert proposed.mutual_information == pytest.approx(math.log2(30 * 66 * 30 / (30 * 60)))
    for empty in ([], [Document(text="no Han here")]):
        assert not list(propose_words(Batch.of(empty), bool))
