"""The Sentiment RPCs."""

from wenliu.core.models.files import pack
from wenliu.errors import InvalidInput
from wenliu.runtime.request_documents import requested_document, segmented
from wenliu.v1 import sentiment_pb2 as pb
from wenliu_services.classifier.labeller import Labeller
from wenliu_services.classifier.sentiment.model import (
    checked_sentiment,
    sentiment_arrays,
    sentiment_scores,
)


class SentimentServicer:
    def __init__(self, labeller: Labeller) -> None:
        self._labeller = labeller

    def check_sentiment(self, request: pb.CheckSentimentRequest) -> pb.CheckSentimentResponse:
        batch = segmented([requested_document(self._labeller.peers, request)])
        labels = self._labeller.label(batch)
        response = pb.CheckSentimentResponse(
            sentiment=labels.names[0],
            sentiment_score=sentiment_scores(labels)[0],
            reported=bool(labels.reported),
        )
        for word, weight in self._labeller.reasons(batch, response.sentiment):
            response.reasons.add(word=word, weight=weight)
        return response

    def report_sentiment(self, request: pb.ReportSentimentRequest) -> pb.ReportSentimentResponse:
        if not request.id or request.undo == bool(request.sentiment):
            raise InvalidInput("give an id, and either a sentiment or undo")
        sentiment = None if request.undo else checked_sentiment(request.sentiment)
        changed = self._labeller.report(request.collection, request.id, sentiment)
        return pb.ReportSentimentResponse(changed=changed)

    def list_sentiment_reports(
        self, request: pb.ListSentimentReportsRequest
    ) -> pb.ListSentimentReportsResponse:
        reports = self._labeller.reports.labels_in(request.collection)
        return pb.ListSentimentReportsResponse(sentiments=reports)

    def publish_sentiment_model(
        self, request: pb.PublishSentimentModelRequest
    ) -> pb.PublishSentimentModelResponse:
        self._labeller.model.publish(request.model)
        return pb.PublishSentimentModelResponse()

    def get_sentiment_model(
        self, request: pb.GetSentimentModelRequest
    ) -> pb.GetSentimentModelResponse:
        arrays = sentiment_arrays(self._labeller.model.current())
        return pb.GetSentimentModelResponse(model=pack(arrays))
