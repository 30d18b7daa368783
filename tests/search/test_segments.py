"""The kernels that build a segment, against plain Python."""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from wenliu.core.batch import Batch
from wenliu.core.text.folding import fold
from wenliu.engine.index.labels import FILTERS, SHORT_PLACES, batch_labels, label_key
from wenliu.engine.index.postings import invert
from wenliu.engine.index.terms import KEY_BITS, count_terms, run_key
from wenliu.engine.index.tokens import BREAK, tokenize
from wenliu.engine.index.vectors import VECTOR_BYTES, WordVectors, dequantise, sum_vectors
from wenliu.engine.index.weights import AS_WORD, OCCURRENCES, TITLED
from wenliu.v1.document_pb2 import Document, Entity, Event


def counted(texts):
    """Each document's payloads by key, with every token taken for a word."""
    tokens = tokenize(fold(texts))
    sizes, no_labels = np.ones(len(tokens.ids), np.uint8), np.zeros(len(texts) + 1, np.int64)
    keys, payloads, bounds = count_terms(tokens.ids, sizes, tokens.bounds, no_labels[:0], no_labels)
    return tokens, [sorted(zip(keys[a:b], payloads[a:b], strict=True)) for a, b in pairwise(bounds)]


@settings(deadline=None)
@given(st.lists(st.tuples(*[st.text("文流𠮷，ab 1", max_size=7)] * 2), max_size=4), st.booleans())
def test_terms_are_counted_for_each_document(documents, in_a_large_batch):
    texts = [text for document in documents for text in document]
    tokens, found = counted([*texts, "", "文" * 5000 * in_a_large_batch])

    def uses(text, size):
        ids = tokens.ids[tokens.bounds[text] : tokens.bounds[text + 1]]
        places = [at for at in range(len(ids) - size + 1) if BREAK not in ids[at : at + size]]
        return Counter(run_key(ids, at, size) for at in places)

    for number, terms in enumerate(found[:-1]):
        title, body = (uses(text, 1) + uses(text, 2) for text in (2 * number, 2 * number + 1))
        words = uses(2 * number, 1) + uses(2 * number + 1, 1)
        assert [key for key, _ in terms] == sorted(title + body)
        for key, payload in terms:
            # Counts past 7 are rounded down.
            assert min(OCCURRENCES[payload], 7) == min(title[key] + body[key], 7)
            assert (AS_WORD[payload], TITLED[payload]) == (min(words[key], 7), key in title)


def test_four_million_uses_of_one_term_do_not_overflow():
    _, [terms] = counted(["", "$" * (4 << 20)])
    assert [(OCCURRENCES[payload], TITLED[payload]) for _, payload in terms] == [(80, False)] * 2


def test_postings_come_in_order_of_key_and_document():
    chance = np.random.default_rng(1)
    # Some keys differ only in their low bits, which the counting sorts do not see.
    known = np.unique(chance.integers(1 << KEY_BITS, size=3000)[:, None] ^ np.arange(3))
    documents = [
        chance.choice(known, size, replace=False) for size in chance.integers(90, size=700)
    ]
    keys = np.concatenate(documents)
    payloads = chance.integers(256, size=len(keys), dtype=np.uint8)
    expected, unread = defaultdict(list), iter(payloads)
    for number, own in enumerate(documents):
        for key in own:
            expected[key].append((number, next(unread)))

    postings = invert(keys, payloads, np.cumsum([0, *map(len, documents)]))
    pairs = list(zip(postings.documents, postings.payloads, strict=True))
    assert postings.keys.tolist() == sorted(expected)
    assert [pairs[a:b] for a, b in pairwise(postings.starts)] == [
        expected[key] for key in postings.keys
    ]


def test_labels_are_read_from_every_field():
    names = [("Ａcme", "ORG"), ("acme", "ORG"), ("西湖区", "LOC"), ("𠮷" * 50, "PER")]
    full = Document(
        id="甲",
        text="x" * 300,
        source="Wire",
        spam=True,
        spam_score=0.9,
        rank=0.5,
        duplicate_group="g",
        entities=[Entity(text=text, type=kind) for text, kind in names],
        places=["浙江省"],
        events=[Event(type="Deal", text="a", roles={"buyer": "b"})],
    )
    bare = Document(id="乙", entities=[Entity(text="Paris", type="LOC")])
    keys, bounds, spans, text = batch_labels(Batch.of([full, bare]))

    def keys_of(short, **filters):
        found = [(FILTERS[name], one) for name, text in filters.items() for one in text.split()]
        return sorted(label_key(*pair) for pair in [*found, *((SHORT_PLACES, s) for s in short)])

    assert sorted(keys[: bounds[1]]) == keys_of(
        ["浙江", "西湖"],
        group="g",
        id="甲",
        source="wire",
        entity=f"acme 西湖区 {'𠮷' * 50}",
        place="浙江省 浙江 西湖区 西湖",
        event="deal",
        **{"is": "spam"},
    )
    assert sorted(keys[bounds[1] :]) == keys_of(
        [], group="乙", id="乙", entity="paris", place="paris"
    )
    assert text[slice(*spans[keys == label_key(FILTERS["source"], "WIRE")][0])] == "Wire"


def test_the_heaviest_word_vectors_do_not_overflow():
    codes = np.arange(256 - VECTOR_BYTES, 256, dtype=np.uint8)
    model = WordVectors(np.zeros(0, np.uint64), codes, np.array([255], np.uint8))
    bounds = np.cumsum([0, 1, 17, 18, 400])
    expected = dequantise(codes) / np.linalg.norm(dequantise(codes))
    assert np.allclose(sum_vectors(np.zeros(bounds[-1], np.uint32), bounds, model), expected)
