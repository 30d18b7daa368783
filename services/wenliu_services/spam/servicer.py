"""The Spam RPCs."""

from wenliu.core.batch import Batch
from wenliu.core.models.files import pack
from wenliu.errors import InvalidInput
from wenliu.nlp.features.explain import top_words, words_at
from wenliu.runtime.feedback import Report
from wenliu.runtime.request_documents import requested_document, segmented, stored
from wenliu.runtime.rpc.peers import Peers
from wenliu.v1 import spam_pb2 as pb
from wenliu_services.spam.filter import HAM, SPAM, spam_terms
from wenliu_services.spam.stage import SpamStage
from wenliu_services.spam.state import LiveFilter

REASONS_FOR, REASONS_AGAINST = 10, 5


class SpamServicer:
    def __init__(self, live: LiveFilter, peers: Peers) -> None:
        self._live = live
        self._peers = peers

    def check_spam(self, request: pb.CheckSpamRequest) -> pb.CheckSpamResponse:
        batch = segmented([requested_document(self._peers, request)])
        SpamStage(self._live).handle(batch)
        document, vectors = batch.documents[0], spam_terms(batch)
        response = pb.CheckSpamResponse(
            spam=document.spam,
            spam_score=document.spam_score,
            reported=bool(self._live.reports.labels(batch, vectors)),
        )
        rows, evidence = words_at(batch, vectors.places), self._live.current().evidence(vectors)
        side = 1 if document.spam else -1
        for sign, limit in ((side, REASONS_FOR), (-side, REASONS_AGAINST)):
            for word, weight in top_words(batch, rows, sign * evidence, limit):
                response.reasons.add(word=word, weight=sign * weight)
        return response

    def report_spam(self, request: pb.ReportSpamRequest) -> pb.ReportSpamResponse:
        label = {pb.SPAM: SPAM, pb.HAM: HAM}.get(request.verdict)
        if not request.id or request.undo == bool(label):
            raise InvalidInput("give an id, and either a verdict or undo")
        report = None
        if label:
            report = Report(
                label,
                spam_terms(Batch.of([stored(self._peers, request.collection, request.id)])).terms,
            )
        return pb.ReportSpamResponse(
            changed=self._live.reports.file(request.collection, request.id, report)
        )

    def list_spam_reports(self, request: pb.ListSpamReportsRequest) -> pb.ListSpamReportsResponse:
        reports = self._live.reports.labels_in(request.collection).items()
        return pb.ListSpamReportsResponse(
            verdicts={name: pb.SPAM if label == SPAM else pb.HAM for name, label in reports}
        )

    def publish_spam_model(
        self, request: pb.PublishSpamModelRequest
    ) -> pb.PublishSpamModelResponse:
        self._live.model.publish(request.model)
        return pb.PublishSpamModelResponse()

    def get_spam_model(self, request: pb.GetSpamModelRequest) -> pb.GetSpamModelResponse:
        return pb.GetSpamModelResponse(model=pack(self._live.current().arrays()))
