"""The stories service. What a story says is read from the index, by `insights`."""

from wenliu.service import Context, Service
from wenliu.v1.document_pb2 import Document
from wenliu.vectors.subjects import segmented
from wenliu_services.stories.centroids import stories_of_one
from wenliu_services.stories.stage import StoriesStage
from wenliu_services.stories.state import StoryState
from wenliu_services.stories.table import Closeness, StoryTable


def build(context: Context) -> Service:
    table = StoryTable(Closeness())
    table.place(stories_of_one(segmented([Document(text="文流")])))
    table.restore([0], table.stories[:1])
    return Service(StoriesStage(StoryState(context.store, Closeness())))
