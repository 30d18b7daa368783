"""`wenliu train` and `wenliu evaluate`, for categories, sentiment and spam."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from wenliu.client.client import Client
from wenliu.errors import InvalidInput
from wenliu.v1 import classifier_pb2, sentiment_pb2, spam_pb2
from wenliu_services.cli.app import Address, AsJson, Encoding, evaluate, train
from wenliu_services.cli.label_training import (
    add_category_corrections,
    add_corrections,
    confusion,
    model_to_score,
    read_categories,
    read_sentiments,
    read_spam,
    show_result,
    training_result,
)
from wenliu_services.cli.publishing import Destination, Output, Shipped, ToPublish, pretrained_model

Files = Annotated[list[Path], typer.Argument(help="Documents with a `label`, in any format.")]
MaybeFiles = Annotated[list[Path] | None, typer.Argument(help="Documents with a `label`.")]
Label = Annotated[str | None, typer.Option(help="The column that holds the label.")]
ToScore = Annotated[Path | None, typer.Option("--model", help="In place of the server's model.")]


class Method(StrEnum):
    svm = "svm"
    logistic = "logistic"
    bayes = "bayes"
    centroids = "centroids"
    vectors = "vectors"


@train.command("classifier")
def train_categories(
    files: MaybeFiles = None,
    method: Annotated[Method | None, typer.Option(help="[default: the best]")] = None,
    unlabelled: Annotated[list[Path] | None, typer.Option(help="For self-training.")] = None,
    label: Label = None,
    encoding: Encoding = None,
    output: Output = None,
    model: ToPublish = None,
    shipped: Shipped = False,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Learn your own categories, with the server's corrections, and put the model in use."""
    from wenliu.core.models.files import pack
    from wenliu_services.classifier.training import train_classifier
    from wenliu_services.cli.labelled import read_labelled

    publish = classifier_pb2.PublishClassifierRequest, classifier_pb2.PublishClassifierResponse
    destination = Destination(output, address, *publish)
    content = pretrained_model(files, model, shipped, destination)
    result: dict[str, Any] = {}
    if files:
        documents, labels = read_categories(files, encoding, label)
        corrections = 0 if output else add_category_corrections(Client(address), documents, labels)
        guessable, _ = read_labelled(unlabelled or [], encoding, lambda _: "")
        methods = [method.value] if method else [one.value for one in Method]
        training = train_classifier(documents, labels, methods, guessable)
        content = pack(training.classifier.arrays())
        result = training_result(training, len(documents), corrections)
    show_result(result, as_json, destination.deliver(content))


@evaluate.command("classifier")
def evaluate_categories(
    files: Files,
    model: ToScore = None,
    label: Label = None,
    encoding: Encoding = None,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Score the server's classifier, or with no server the shipped one."""
    from wenliu_services.classifier.features import corpus_features
    from wenliu_services.classifier.model import Classifier

    documents, labels = read_categories(files, encoding, label)
    ask = classifier_pb2.GetClassifierRequest(), classifier_pb2.GetClassifierResponse
    origin, classifier = model_to_score("classifier", Classifier.load, model, address, ask)
    verdicts = classifier.judge(corpus_features(documents))
    answers = classifier.names(verdicts)
    right = sum(map(str.__eq__, map(str.casefold, labels), map(str.casefold, answers)))
    result = {
        "model": origin,
        "documents": len(documents),
        "accuracy": right / len(labels),
        "mean_score": float(verdicts.confidence.mean()),
        "confusion": confusion(labels, answers),
    }
    show_result(result, as_json)


@train.command("sentiment")
def train_sentiment(
    files: MaybeFiles = None,
    label: Label = None,
    encoding: Encoding = None,
    output: Output = None,
    model: ToPublish = None,
    shipped: Shipped = False,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Adapt the shipped sentiment model to your files and the server's corrections, and use it.

    With no files, it learns from the corrections alone.
    """
    from wenliu.core.models.files import pack
    from wenliu_services.classifier.sentiment import training
    from wenliu_services.classifier.sentiment.model import sentiment_arrays

    pb = sentiment_pb2
    publish = pb.PublishSentimentModelRequest, pb.PublishSentimentModelResponse
    destination = Destination(output, address, *publish)
    if model or shipped or (output and not files):
        content = pretrained_model(files, model, shipped, destination)
        show_result({}, as_json, destination.deliver(content))
        return
    destination.check()
    (documents, labels), corrections = read_sentiments(files or [], encoding, label), 0
    if not output:
        client = Client(address)
        reports = client.call(pb.ListSentimentReportsRequest(), pb.ListSentimentReportsResponse)
        corrections = add_corrections(client, reports.sentiments, documents, labels)
    if not documents:
        raise InvalidInput("give files to train on, or first `wenliu report ID --sentiment NAME`")
    trained = training.train_sentiment(documents, labels)
    outcome = destination.deliver(pack(sentiment_arrays(trained.classifier)))
    show_result(training_result(trained, len(documents), corrections), as_json, outcome)


@evaluate.command("sentiment")
def evaluate_sentiment(
    files: Files,
    model: ToScore = None,
    label: Label = None,
    encoding: Encoding = None,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Score the server's sentiment model, or with no server the shipped one."""
    from wenliu_services.classifier.features import corpus_features
    from wenliu_services.classifier.sentiment.features import sentiment_features
    from wenliu_services.classifier.sentiment.model import load_sentiment
    from wenliu_services.classifier.sentiment.training import summary

    documents, labels = read_sentiments(files, encoding, label)
    ask = sentiment_pb2.GetSentimentModelRequest(), sentiment_pb2.GetSentimentModelResponse
    origin, classifier = model_to_score("sentiment", load_sentiment, model, address, ask)
    verdicts = classifier.judge(corpus_features(documents, sentiment_features))
    result = {
        "model": origin,
        "documents": len(documents),
        **summary(labels, verdicts.probabilities),
        "confusion": confusion(labels, classifier.names(verdicts)),
    }
    show_result(result, as_json)


@train.command("spam")
def train_spam(
    files: MaybeFiles = None,
    label: Label = None,
    encoding: Encoding = None,
    output: Output = None,
    model: ToPublish = None,
    shipped: Shipped = False,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Learn a filter from your own spam and ham, and put it in use. Reports go on teaching it."""
    from wenliu.core.models.files import pack
    from wenliu.nlp.features.fitting import FOLDS
    from wenliu_services.spam import training

    publish = spam_pb2.PublishSpamModelRequest, spam_pb2.PublishSpamModelResponse
    destination = Destination(output, address, *publish)
    content = pretrained_model(files, model, shipped, destination)
    result: dict[str, Any] = {}
    if files:
        vectors, is_spam = read_spam(files, encoding, label)
        content = pack(training.train_filter(vectors, is_spam).arrays())
        result = {"documents": len(is_spam), "spam": int(is_spam.sum())}
        if min(is_spam.sum(), (~is_spam).sum()) >= FOLDS:
            result |= training.summary(training.cross_validate(vectors, is_spam), is_spam)
    show_result(result, as_json, destination.deliver(content))


@evaluate.command("spam")
def evaluate_spam(
    files: Files,
    model: ToScore = None,
    label: Label = None,
    encoding: Encoding = None,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Score the server's spam filter, or with no server the shipped one."""
    from wenliu_services.spam.filter import SpamFilter
    from wenliu_services.spam.training import summary

    vectors, is_spam = read_spam(files, encoding, label)
    ask = spam_pb2.GetSpamModelRequest(), spam_pb2.GetSpamModelResponse
    origin, spam_filter = model_to_score("spam", SpamFilter.load, model, address, ask)
    result = {"model": origin, "documents": len(is_spam), "spam": int(is_spam.sum())}
    show_result(result | summary(spam_filter.log_odds(vectors), is_spam), as_json)
