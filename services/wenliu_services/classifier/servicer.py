"""The Classifier RPCs."""

import numpy as np

from wenliu.core.models.files import pack
from wenliu.errors import InvalidInput
from wenliu.runtime.request_documents import requested_document, segmented
from wenliu.v1 import classifier_pb2 as pb
from wenliu_services.classifier.keywords import keywords
from wenliu_services.classifier.labeller import Labeller
from wenliu_services.classifier.model import OTHER, checked_category
from wenliu_services.classifier.stage import category_scores

SCORES = 5


class ClassifierServicer:
    def __init__(self, labeller: Labeller) -> None:
        self._labeller = labeller

    def classify(self, request: pb.ClassifyRequest) -> pb.ClassifyResponse:
        batch = segmented([requested_document(self._labeller.peers, request)])
        labels = self._labeller.label(batch)
        response = pb.ClassifyResponse(
            category=labels.names[0],
            category_score=category_scores(labels)[0],
            reported=bool(labels.reported),
            keywords=keywords(batch)[0],
        )
        probabilities = labels.verdicts.probabilities[0]
        for column in np.argsort(-probabilities)[:SCORES]:
            response.scores.add(category=labels.categories[column], score=probabilities[column])
        for word, weight in self._labeller.reasons(batch, response.category):
            response.reasons.add(word=word, weight=weight)
        return response

    def list_categories(self, request: pb.ListCategoriesRequest) -> pb.ListCategoriesResponse:
        known = [name for name in self._labeller.model.current().categories if name != OTHER]
        return pb.ListCategoriesResponse(categories=[*known, OTHER])

    def report_category(self, request: pb.ReportCategoryRequest) -> pb.ReportCategoryResponse:
        if not request.id or request.undo == bool(request.category):
            raise InvalidInput("give an id, and either a category or undo")
        category = None if request.undo else checked_category(request.category)
        changed = self._labeller.report(request.collection, request.id, category)
        return pb.ReportCategoryResponse(changed=changed)

    def list_category_reports(
        self, request: pb.ListCategoryReportsRequest
    ) -> pb.ListCategoryReportsResponse:
        reports = self._labeller.reports.labels_in(request.collection)
        return pb.ListCategoryReportsResponse(categories=reports)

    def publish_classifier(
        self, request: pb.PublishClassifierRequest
    ) -> pb.PublishClassifierResponse:
        self._labeller.model.publish(request.model)
        return pb.PublishClassifierResponse()

    def get_classifier(self, request: pb.GetClassifierRequest) -> pb.GetClassifierResponse:
        return pb.GetClassifierResponse(model=pack(self._labeller.model.current().arrays()))
