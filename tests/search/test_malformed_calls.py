"""Whatever a shard's call or a page token holds, it gets an answer or a clear refusal."""

import base64
import struct
from contextlib import suppress

import pytest
from google.protobuf.descriptor import FieldDescriptor
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.search.engine import search
from tests.support.messages import values
from wenliu.client.methods import method_of
from wenliu.errors import InvalidInput, NotFound, Unavailable
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.routing import Router

REFUSALS = InvalidInput, NotFound, Unavailable
SEARCHES = [
    {"query": "绿茶", "explain": True, "facets": ["kind", "place"], "histogram": pb.INTERVAL_DAY},
    {"query": "绿茶 好喝 tea", "match": pb.MATCH_ANY, "scoring": pb.SCORING_TFIDF, "passages": 1},
    {"query": "绿茶", "match": pb.MATCH_MEANING, "explain": True},
    {"query": "gren te", "prefix": True, "fuzzy": True},
    {"query": '"green tea"~2 price:>1', "sort_by": "-price"},
    {"facets": ["kind"], "breakdown": "kind", "stats": ["price"], "histogram": pb.INTERVAL_HOUR},
]
WORDS = st.sampled_from(["", " ", "tea", "te", "绿茶", "kind", "-price", "。", "a b", "te*", "("])
EXTREMES = [0, 1, -1, 2, 999, 1 << 16, 1 << 40, (1 << 63) - 1, -(1 << 63), 0x7E007E007E007E00]


@pytest.fixture
def recorded(engine, monkeypatch):
    """The shard calls that the searches make, and each search with its page token."""
    fields = '{{"kind": "k{}", "price": {}}}'.format
    engine.add(
        *(
            {"id": f"d{n}", "text": f"北京的绿茶很好喝 green tea {n}", "metadata": fields(n % 3, n)}
            for n in range(40)
        )
    )
    engine.delete("d0")
    local, calls, tokens = engine.context.peers.local, {}, []
    answer = local.answer

    def record(call):
        calls[call.SerializeToString()] = type(call)
        return answer(call)

    with monkeypatch.context() as patch:
        patch.setattr(local, "answer", record)
        patch.setattr(Router, "only_local", lambda *_: [])
        for options in SEARCHES:
            tokens.append((options, engine.search(limit=2, **options).next_page_token))
        engine.export("绿茶", match=pb.MATCH_MEANING)
    assert all(token for _, token in tokens)
    return [*calls.items()], tokens


@st.composite
def damaged(draw, packed):
    at = 8 * draw(st.integers(0, len(packed) // 8))
    number = struct.pack("q", draw(st.sampled_from(EXTREMES)))
    choices = [packed[:at], packed[:-1], packed * 2, number * (len(packed) // 8)]
    return draw(st.sampled_from([packed[:at] + number + packed[at + 8 :], *choices]))


def fields_of(message):
    for field in message.DESCRIPTOR.fields:
        if field.message_type and not field.is_repeated:
            yield from fields_of(getattr(message, field.name))
        else:
            # The packed fields are those that kernels read.
            yield from [(message, field)] * (6 if field.type == FieldDescriptor.TYPE_BYTES else 1)


def change(data, message):
    fields = [*fields_of(message)]
    for _ in range(data.draw(st.integers(1, 2))):
        owner, field = fields[data.draw(st.integers(0, len(fields) - 1))]
        old = getattr(owner, field.name)
        texts = dict.fromkeys(["words", "replacements", "typed", "wordings", "query"], WORDS)
        if field.type != FieldDescriptor.TYPE_BYTES:
            own = {field.name: WORDS} if field.type == FieldDescriptor.TYPE_STRING else texts
            new = data.draw(values(field, own))
        else:
            new = [data.draw(damaged(one)) for one in (old if field.is_repeated else [old])]
            new = new if field.is_repeated else new[0]
        owner.ClearField(field.name)
        owner.MergeFrom(type(owner)(**{field.name: new}))


def examples(count):
    return settings(max_examples=count, deadline=None, suppress_health_check=list(HealthCheck))


@examples(600)
@given(data=st.data())
def test_a_changed_call(engine, recorded, data):
    serialized, kind = data.draw(st.sampled_from(recorded[0]))
    change(data, call := kind.FromString(serialized))
    method = method_of(call.DESCRIPTOR)
    with suppress(*REFUSALS):
        answer = engine.context.peers.call(call, method.response)
        assert all(isinstance(a, method.response) for a in (answer if method.streams else [answer]))


@examples(300)
@given(data=st.data())
def test_a_changed_page_token_shows_no_deleted_document(engine, recorded, data):
    options, text = data.draw(st.sampled_from(recorded[1]))
    change(data, token := shard.PageToken.FromString(base64.urlsafe_b64decode(text)))
    text = base64.urlsafe_b64encode(token.SerializeToString()).decode()
    with suppress(*REFUSALS):
        response = search(engine.index, limit=50, page_token=text, **options)
        assert response.total < 40
        assert all(hit.id != "d0" and hit.score >= 0 for hit in response.hits)


def test_hits_are_not_explained_by_short_statistics(engine, recorded):
    serialized = next(own for own, kind in recorded[0] if kind is shard.DescribeHitsRequest)
    call = shard.DescribeHitsRequest.FromString(serialized)
    call.query.statistics = call.query.statistics[:16]
    with pytest.raises(InvalidInput):
        engine.context.peers.call(call, shard.DescribeHitsResponse)
