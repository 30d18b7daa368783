import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wenliu.core.text.folding import CODE_MASK, COUNT_SHIFT, as_text, fold, fold_table, fold_text
from wenliu.core.text.utf16 import read_utf16, to_utf16


@pytest.mark.parametrize(
    ("stored", "folded"),
    [
        ("環境保護，看著臺灣裡面", "环境保护,看着台湾里面"),
        ("ＩＰｈｏｎｅ１５\u3000Café", "iphone15 cafe"),
        ("ﬁnance Straße", "finance strasse"),
        ("发\u200b票 ①2008", "发票 ①2008"),
        ("什么沈阳像坏", "什么沈阳像坏"),
    ],
)
def test_forms_that_people_take_for_one_fold_to_one(stored, folded):
    assert fold_text(stored) == folded


def test_folding_twice_changes_nothing():
    table = fold_table()
    results = table[table >> COUNT_SHIFT == 1] & CODE_MASK
    assert np.array_equal(table[results] & CODE_MASK, results)


def test_each_character_knows_where_it_was_stored():
    folded = fold(["𠮷\u200bﬁ", "", "a"])
    assert folded.sources.tolist() == [0, 2, 2, 0]
    assert folded.bounds.tolist() == [0, 3, 3, 4]


@settings(deadline=None)
@given(st.lists(st.text() | st.text("𠮷文😀a"), max_size=5))
def test_texts_in_utf_16_fold_as_strings_do(texts):
    wide = read_utf16([*map(to_utf16, texts)])
    assert as_text(wide.chars) == "".join(texts)
    assert all(map(np.array_equal, wide.fold(), fold(texts)))


def test_radicals_fold_to_the_characters_that_they_look_like():
    assert (
        fold_text("⻓江 汽⻋ 居⺠ ⻔店 ⻄安 ⻘年 ⻩河 ⻝品 ⻑ ⼈")
        == "长江 汽车 居民 门店 西安 青年 黄河 食品 长 人"
    )


def test_a_voicing_mark_joins_its_kana():
    assert fold_text("ｶﾞｲﾄﾞ ﾊﾟｽ ﾊﾞｽ ｳﾞｨｰ か\u3099") == "ガイド パス バス ヴィー が"
    assert as_text(fold(["ｶ", "ﾞｷ"]).chars) == "カキ"
    assert fold(["ｶﾞｽ"]).sources.tolist() == [0, 2]
