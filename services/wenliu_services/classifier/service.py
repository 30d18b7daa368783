"""The classifier service."""

from wenliu.runtime.feedback import Reports
from wenliu.runtime.service import Context, Service
from wenliu.storage.live_models import LiveModel
from wenliu.v1.classifier_pb2 import ClassifyRequest
from wenliu_services.classifier.model import Classifier
from wenliu_services.classifier.servicer import ClassifierServicer
from wenliu_services.classifier.stage import ClassifierStage


def build(context: Context) -> Service:
    model = LiveModel(context.store, "classifier", Classifier.load)
    reports = Reports(context.store, context.peers, "category")
    servicer = ClassifierServicer(model, reports, context.peers)
    servicer.classify(ClassifyRequest(text="文流"))
    return Service(ClassifierStage(model, reports), {"Classifier": servicer})
