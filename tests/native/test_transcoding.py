import json

import orjson
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.messages import messages
from wenliu.client.json_format import to_json
from wenliu.client.methods import all_methods
from wenliu.runtime.rpc.transcoding import to_json_line
from wenliu.v1.search_pb2 import Hit, SearchResponse

METADATA = st.sampled_from(["", '{"a%s":"\\n 5%d","n":12345678901234567890}'])
RESPONSES = {method.response.__name__: method.response for method in all_methods() if method.public}


def assert_same_json(message):
    line = to_json_line(type(message), message.SerializeToString())
    assert json.loads(line) == json.loads(orjson.dumps(to_json(message)))
    assert line.index(b"\n") == len(line) - 1


@pytest.mark.parametrize("name", RESPONSES)
@settings(max_examples=6, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_any_response_gives_the_json_of_the_plain_converter(name, data):
    kind = RESPONSES[name]
    strategy = messages(kind.DESCRIPTOR, {"metadata": METADATA})
    assert_same_json(data.draw(strategy))


@settings(deadline=None, max_examples=500)
@given(st.text() | st.text('a"\\%\n茶', min_size=60), st.floats(width=32), st.floats())
def test_any_text_and_float(text, single, double):
    assert_same_json(Hit(title=text, score=single, document={"rank": double}))


def test_json_that_is_far_longer_than_its_message():
    assert_same_json(SearchResponse(hits=[{"document": {}}] * 2000, understood="\0%" * 50_000))


def test_a_whole_float_keeps_its_point():
    assert b'"score":3.0,' in to_json_line(Hit, Hit(score=2.9999998).SerializeToString())
