"""The classifier service."""

from wenliu.runtime.feedback import Reports
from wenliu.runtime.service import Context, Service
from wenliu.storage.live_models import LiveModel
from wenliu.v1.classifier_pb2 import ClassifyRequest
from wenliu.v1.sentiment_pb2 import CheckSentimentRequest
from wenliu_services.classifier.features import Features
from wenliu_services.classifier.labeller import Labeller
from wenliu_services.classifier.model import Classifier
from wenliu_services.classifier.sentiment.features import sentiment_features
from wenliu_services.classifier.sentiment.model import load_sentiment
from wenliu_services.classifier.sentiment.servicer import SentimentServicer
from wenliu_services.classifier.servicer import ClassifierServicer
from wenliu_services.classifier.stage import ClassifierStage


def build(context: Context) -> Service:
    store, peers = context.store, context.peers
    categories = Labeller(
        LiveModel(store, "classifier", Classifier.load),
        Features.of,
        Reports(store, peers, "category"),
        peers,
    )
    sentiments = Labeller(
        LiveModel(store, "sentiment", load_sentiment),
        sentiment_features,
        Reports(store, peers, "sentiment"),
        peers,
    )
    classifier, sentiment = ClassifierServicer(categories), SentimentServicer(sentiments)
    classifier.classify(ClassifyRequest(text="文流"))
    sentiment.check_sentiment(CheckSentimentRequest(text="文流"))
    return Service(
        ClassifierStage(categories, sentiments), {"Classifier": classifier, "Sentiment": sentiment}
    )
