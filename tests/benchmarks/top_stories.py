"""Top stories, to be read and judged: python -m tests.benchmarks.top_stories DATA [MONDAY...]"""

import sys
from datetime import date, timedelta
from importlib import import_module
from pathlib import Path

from recipes.genres import read_set
from tests.benchmarks.labelling import cut, private_context
from tests.search.engine import Engine
from wenliu.core.batch import Batch
from wenliu.runtime.stream.topology import CHAIN
from wenliu.v1 import stories_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu_services.insights.service import build

# No constant was chosen on these weeks, but one joining rule was corrected on that of 1 June.
WEEKS = {
    ("en_stream_reuters",): (
        "1987-03-23 1987-03-30 1987-04-13 1987-06-01 1987-06-15 1987-06-29 1987-10-19"
    ),
    ("zh_stream_weibo_hot", "zh_stream_xinwenlianbo"): (
        "2025-02-24 2025-03-10 2025-03-24 2025-03-31 2025-04-14"
    ),
}
SHOWN_TITLES = 5


def stream(data, names):
    documents = []
    for record in (record for name in names for record in read_set(data, name, "all")):
        time = record.get("time", record.get("published", ""))[:19]
        if time.startswith("1987") or "2024-12-15" <= time < "2025-05":
            fields = {name: record.get(name) for name in ("id", "title", "text", "source")}
            published = f"{time}Z" if "T" in time else f"{time}T00:00:00Z"
            documents.append(Document(published=published, **fields))
    return sorted(documents, key=lambda document: document.published)


def index(context, documents):
    services = (import_module(f"wenliu_services.{name}.service") for name in CHAIN[:-1])
    stages, writes = [service.build(context).stage for service in services], []
    for batch in map(Batch, cut(documents)):
        for stage in stages:
            stage.handle(batch)
        writes += batch.writes
    engine = Engine(context)
    for at in range(0, len(writes), 8000):
        engine.write(*writes[at : at + 8000], origin=at + 1)
    engine.follower.refresh()
    context.peers.local.servicers |= {"Index": engine.index, **build(context).servicers}


def show(call, monday):
    week = {"after": monday, "before": str(date.fromisoformat(monday) + timedelta(7))}
    print(f"\nThe week of {monday}")
    for story in call(pb.ListStoriesRequest(**week), pb.ListStoriesResponse).stories:
        hits = call(pb.GetStoryRequest(id=story.id, **week), pb.GetStoryResponse).hits
        spread = sorted({at * (len(hits) - 1) // (SHOWN_TITLES - 1) for at in range(SHOWN_TITLES)})
        print(f"{story.documents:4} {story.headline[:60]}")
        print("    ", " | ".join(hits[at].title[:60] for at in spread))


def main(data, *other_weeks):
    for names, weeks in WEEKS.items():
        with private_context() as context:
            index(context, stream(data, names))
            for monday in (*weeks.split(), *(one for one in other_weeks if one[:4] == weeks[:4])):
                show(context.peers.call, monday)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
