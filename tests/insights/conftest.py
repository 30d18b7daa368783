import random
from itertools import count

import pytest

from tests.search.engine import Engine, put, removal
from wenliu.v1 import insights_pb2 as pb
from wenliu.v1 import search_pb2, stories_pb2
from wenliu_services.insights.service import build

WORDS = [f"zq{first}{second}" for first in "bcdfg" for second in "aeiouy"]


class Site:
    """Insights over a real index, with labels as the test gives them."""

    def __init__(self, context):
        self._engine, self._numbers, self._chance = Engine(context), count(1), random.Random(0)
        context.peers.local.servicers |= {"Index": self._engine.index, **build(context).servicers}
        self.call = context.peers.call

    def add(self, *texts, day="1987-03-01", times=1, padded=True, **fields):
        writes = []
        for text in texts * times:
            number, padding = next(self._numbers), self._chance.sample(WORDS, 5 * padded)
            fields["published"] = day if "T" in day else f"{day}T10:00:00Z"
            writes.append(put(str(number), number, text=" ".join([text, *padding]), **fields))
        self._write(writes)
        return [write.document.id for write in writes]

    def delete(self, ids):
        self._write([removal(id, next(self._numbers)) for id in ids])

    def _write(self, writes):
        self._engine.write(*writes, origin=next(self._numbers))
        self._engine.follower.refresh()

    def total(self, query):
        return self.call(search_pb2.SearchRequest(query=query), search_pb2.SearchResponse).total

    def stories(self, **fields):
        request = stories_pb2.ListStoriesRequest(**fields)
        return self.call(request, stories_pb2.ListStoriesResponse).stories

    def trends(self, **fields):
        return self.call(pb.ListTrendsRequest(**fields), pb.ListTrendsResponse)

    def rising(self, **fields):
        return [term.term for term in self.trends(**fields).terms]

    def meant(self, query):
        found = self.call(pb.CorrectQueryRequest(query=query), pb.CorrectQueryResponse)
        return [suggestion.query for suggestion in found.suggestions]

    def completed(self, query):
        found = self.call(pb.CompleteQueryRequest(query=query), pb.CompleteQueryResponse)
        return [suggestion.query for suggestion in found.suggestions]

    def related(self, word):
        found = self.call(pb.ListRelatedWordsRequest(word=word), pb.ListRelatedWordsResponse)
        return [one.word for one in found.words]


@pytest.fixture
def site(context):
    return Site(context)
