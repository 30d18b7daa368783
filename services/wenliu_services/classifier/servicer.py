"""The Classifier RPCs."""

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.models.files import pack
from wenliu.errors import InvalidInput
from wenliu.nlp.features.explain import top_words, words_at
from wenliu.nlp.features.linear import contributions
from wenliu.runtime.feedback import Report, Reports
from wenliu.runtime.request_documents import requested_document, segmented, stored
from wenliu.runtime.rpc.peers import Peers
from wenliu.storage.live_models import LiveModel
from wenliu.v1 import classifier_pb2 as pb
from wenliu_services.classifier.features import Features
from wenliu_services.classifier.model import OTHER, Classifier, checked_category
from wenliu_services.classifier.stage import ClassifierStage

SCORES, REASONS = 5, 10


class ClassifierServicer:
    def __init__(self, model: LiveModel[Classifier], reports: Reports, peers: Peers) -> None:
        self._model = model
        self._reports = reports
        self._peers = peers

    def classify(self, request: pb.ClassifyRequest) -> pb.ClassifyResponse:
        batch = segmented([requested_document(self._peers, request)])
        ClassifierStage(self._model, self._reports).handle(batch)
        document, features, classifier = (
            batch.documents[0],
            Features.of(batch),
            self._model.current(),
        )
        response = pb.ClassifyResponse(
            category=document.category,
            category_score=document.category_score,
            reported=bool(self._reports.labels(batch, features.words)),
            keywords=document.keywords,
        )
        probabilities = classifier.judge(features).probabilities[0]
        for column in np.argsort(-probabilities)[:SCORES]:
            response.scores.add(category=classifier.categories[column], score=probabilities[column])
        if document.category in classifier.categories:
            weights = classifier.weights(document.category)
            words, grams = features.weighted(classifier.idf())
            rows = words_at(batch, np.concatenate([words.places, grams.places]))
            added = np.concatenate([contributions(words, weights), contributions(grams, weights)])
            for word, weight in top_words(batch, rows, added, REASONS):
                response.reasons.add(word=word, weight=weight)
        return response

    def list_categories(self, request: pb.ListCategoriesRequest) -> pb.ListCategoriesResponse:
        known = [name for name in self._model.current().categories if name != OTHER]
        return pb.ListCategoriesResponse(categories=[*known, OTHER])

    def report_category(self, request: pb.ReportCategoryRequest) -> pb.ReportCategoryResponse:
        if not request.id or request.undo == bool(request.category):
            raise InvalidInput("give an id, and either a category or undo")
        report = None
        if request.category:
            category = checked_category(request.category)
            features = Features.of(Batch.of([stored(self._peers, request.collection, request.id)]))
            report = Report(category, features.words.terms)
        return pb.ReportCategoryResponse(
            changed=self._reports.file(request.collection, request.id, report)
        )

    def list_category_reports(
        self, request: pb.ListCategoryReportsRequest
    ) -> pb.ListCategoryReportsResponse:
        return pb.ListCategoryReportsResponse(
            categories=self._reports.labels_in(request.collection)
        )

    def publish_classifier(
        self, request: pb.PublishClassifierRequest
    ) -> pb.PublishClassifierResponse:
        self._model.publish(request.model)
        return pb.PublishClassifierResponse()

    def get_classifier(self, request: pb.GetClassifierRequest) -> pb.GetClassifierResponse:
        return pb.GetClassifierResponse(model=pack(self._model.current().arrays()))
