"""The tagger's stage and RPCs."""

from collections.abc import Callable

from wenliu.core.batch import Batch
from wenliu.core.columns import ENTITIES, WORDS
from wenliu.nlp.addresses.messages import address_message
from wenliu.nlp.addresses.parser import parse_address
from wenliu.nlp.segmenter.limits import check_texts
from wenliu.nlp.segmenter.segmenter import Segmenter, parse_segmenter
from wenliu.nlp.tagger.tagger import Tagger, parse_tagger
from wenliu.runtime.service import Context, Service
from wenliu.runtime.stream.stage import Stage
from wenliu.storage.connection import Store
from wenliu.storage.live_models import LiveModel
from wenliu.storage.user_dictionary import LiveWords
from wenliu.v1 import tagger_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu_services.tagger.events import Events
from wenliu_services.tagger.names import describe_documents


class TaggerStage(Stage):
    def __init__(self, tagger: Callable[[], Tagger], events: Events) -> None:
        self._tagger = tagger
        self._events = events

    def handle(self, batch: Batch) -> None:
        batch[ENTITIES] = self._tagger().entities(batch.folded, batch[WORDS])
        describe_documents(batch)
        self._events.add_events(batch)


class TaggerServicer:
    def __init__(self, store: Store) -> None:
        self._words = LiveWords(store)
        self._model = LiveModel(store, "tagger", parse_tagger)
        self._segmenter_model = LiveModel(store, "segmenter", parse_segmenter)

    def current(self) -> Tagger:
        return Tagger(self._words.current(), self._model.current(), self._segmenter_model.current())

    def tag(self, request: pb.TagRequest) -> pb.TagResponse:
        return pb.TagResponse(
            texts=(
                pb.TaggedText(
                    tokens=(
                        pb.TaggedToken(text=t, start=a, end=b, pos=p)
                        for t, a, b, p in tagged.tokens
                    ),
                    entities=(pb.TypedSpan(**entity._asdict()) for entity in tagged.entities),
                    places=tagged.places,
                )
                for tagged in self.current().tag_batch(check_texts(request.texts))
            )
        )

    def parse_address(self, request: pb.ParseAddressRequest) -> pb.ParseAddressResponse:
        return address_message(parse_address(request.text))

    def publish_tagger(self, request: pb.PublishTaggerRequest) -> pb.PublishTaggerResponse:
        self._model.publish(request.model)
        return pb.PublishTaggerResponse()


def build(context: Context) -> Service:
    servicer = TaggerServicer(context.store)
    events = Events(context.store, servicer.current)
    stage = TaggerStage(servicer.current, events)
    batch = Batch.of([Document(text="杭州")])
    batch[WORDS] = Segmenter().words(batch.folded)
    stage.handle(batch)
    # This compiles all that addresses need too. Their tables load when first asked for.
    servicer.tag(pb.TagRequest(texts=["杭州"]))
    return Service(stage, {"Tagger": servicer, "Events": events})
