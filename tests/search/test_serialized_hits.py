import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wenliu.core.text.utf16 import to_utf16
from wenliu.engine.index.stored_fields import StoredFields
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.highlights import phrases_of
from wenliu.engine.query.serialized_hits import serialized_hits
from wenliu.v1.document_pb2 import Document
from wenliu.v1.search_pb2 import Hit

TEXTS = st.text() | st.text("茶叶 。\n😀é", min_size=200, max_size=600)


def hits_of(parts, with_text=False):
    scores, ranks = np.full(len(parts), 2.5, np.float32), np.full(len(parts), 1e-9)
    phrases, stored = phrases_of(Query("茶叶 OR tea")), StoredFields.of(parts)
    serialized = serialized_hits(
        phrases, stored.documents, stored.texts(), scores, ranks, with_text
    )
    return [*map(Hit.FromString, serialized)]


@settings(deadline=None)
@given(st.lists(st.tuples(st.text(), TEXTS, TEXTS, st.booleans()), max_size=3), st.booleans())
def test_hits_hold_their_documents_whole(records, with_text):
    documents, parts = [], []
    for id, title, text, in_utf16 in records:
        document = Document(id=id, title=title, rank=3, links=["https://a.example/"], source="s")
        document.text = "" if in_utf16 else text
        parts.append((document.SerializeToString(), to_utf16(text) if in_utf16 else b""))
        document.text, document.rank = text, 1e-9
        documents.append(document)
    for hit, document in zip(hits_of(parts, with_text), documents, strict=True):
        assert (hit.id, hit.title, hit.score) == (document.id, document.title, 2.5)
        assert document.text.startswith(hit.snippet, hit.snippet_start)
        assert hit.snippet == hit.snippet.strip()
        for mark in hit.highlights:
            assert 0 <= mark.start < mark.end <= len(getattr(document, mark.field))
        if not with_text:
            document.ClearField("text")
            document.ClearField("links")
        assert hit.document == document


@pytest.mark.parametrize(
    ("text", "snippet"),
    [
        ("甲" * 300 + "。乙茶叶" + "丙" * 300, "乙茶叶" + "丙" * 97),
        ("甲" * 300 + "茶叶", "甲" * 98 + "茶叶"),
        ("word " * 100 + "tea " + "word " * 100, "word " * 10 + "tea" + " word" * 33),
        ("😀" * 300, "😀" * 100),
        ("\u3000 茶叶\n", "茶叶"),
    ],
)
def test_a_snippet_begins_with_a_sentence_or_a_word(text, snippet):
    assert hits_of([(b"", to_utf16(text))])[0].snippet == snippet


def test_half_of_a_surrogate_pair_is_replaced():
    [hit] = hits_of([(b"", b"\x00\xd8" + to_utf16("茶叶"))], with_text=True)
    assert hit.snippet == hit.document.text == "\ufffd茶叶"
