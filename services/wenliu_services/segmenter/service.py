"""The segmenter's stage and RPCs."""

from collections.abc import Callable

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS
from wenliu.nlp.segmenter.limits import check_texts
from wenliu.nlp.segmenter.segmenter import Segmenter, Word, parse_segmenter
from wenliu.runtime.service import Context, Service
from wenliu.runtime.stream.stage import Stage
from wenliu.storage.connection import Store
from wenliu.storage.live_models import LiveModel
from wenliu.v1 import segmenter_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu_services.segmenter.dictionary import EditableWords
from wenliu_services.segmenter.language import detect_languages


class SegmenterStage(Stage):
    def __init__(self, segmenter: Callable[[], Segmenter]) -> None:
        self._segmenter = segmenter

    def handle(self, batch: Batch) -> None:
        batch[WORDS] = words = self._segmenter().words(batch.folded)
        for write, language in zip(
            batch.writes, detect_languages(batch.folded, words), strict=True
        ):
            if not write.delete:
                write.document.language = language


class SegmenterServicer:
    def __init__(self, store: Store) -> None:
        self._words = EditableWords(store)
        self._model = LiveModel(store, "segmenter", parse_segmenter)

    def current(self) -> Segmenter:
        return Segmenter(self._words.current(), self._model.current())

    def segment(self, request: pb.SegmentRequest) -> pb.SegmentResponse:
        levels = map(self.current().levels, check_texts(request.texts))
        return pb.SegmentResponse(
            texts=(
                pb.SegmentedText(words=_spans(words), compounds=_spans(compounds))
                for words, compounds in levels
            )
        )

    def add_words(self, request: pb.AddWordsRequest) -> pb.AddWordsResponse:
        added = self._words.add((word.text, word.tag) for word in request.words)
        return pb.AddWordsResponse(added=added)

    def remove_words(self, request: pb.RemoveWordsRequest) -> pb.RemoveWordsResponse:
        return pb.RemoveWordsResponse(removed=self._words.remove(list(request.words)))

    def dismiss_words(self, request: pb.DismissWordsRequest) -> pb.DismissWordsResponse:
        self._words.dismiss(list(request.words), request.undo)
        return pb.DismissWordsResponse()

    def list_words(self, request: pb.ListWordsRequest) -> pb.ListWordsResponse:
        listed = self._words.listed(list(request.words))
        return pb.ListWordsResponse(words=(pb.UserWord(text=text, tag=tag) for text, tag in listed))

    def publish_segmenter(self, request: pb.PublishSegmenterRequest) -> pb.PublishSegmenterResponse:
        self._model.publish(request.model)
        return pb.PublishSegmenterResponse()


def _spans(words: list[Word]) -> list[pb.TextSpan]:
    return [pb.TextSpan(text=text, start=start, end=end) for text, start, end in words]


def build(context: Context) -> Service:
    servicer = SegmenterServicer(context.store)
    stage = SegmenterStage(servicer.current)
    stage.handle(Batch.of([Document(text="文流")]))
    servicer.segment(pb.SegmentRequest(texts=["文流"]))
    return Service(stage, {"Segmenter": servicer})
