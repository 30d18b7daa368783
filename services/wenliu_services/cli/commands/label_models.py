"""`wenliu train` and `wenliu evaluate`, for the classifier and the spam filter."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from wenliu.client.client import Client
from wenliu.errors import InvalidInput, NotFound, Unavailable
from wenliu.v1 import classifier_pb2, spam_pb2
from wenliu.v1.document_pb2 import Document
from wenliu_services.cli.app import Address, AsJson, Encoding, evaluate, printable, show, train
from wenliu_services.cli.publishing import Destination, Output, Shipped, ToPublish, pretrained_model

if TYPE_CHECKING:
    from wenliu.core.models.files import Arrays

Model = TypeVar("Model")

LABEL_COLUMNS = ("label", "标签", "標籤", "类别", "類別", "分类", "分類", "class")
SPAM_WORDS = {"spam", "true", "yes", "1", "垃圾", "是"}
HAM_WORDS = {"ham", "false", "no", "0", "正常", "否"}
# Corrections needed to add a new category. Fewer may be typing mistakes.
MIN_CORRECTIONS = 5

Files = Annotated[list[Path], typer.Argument(help="Documents with a `label`, in any format.")]
MaybeFiles = Annotated[list[Path] | None, typer.Argument(help="Documents with a `label`.")]
Label = Annotated[str | None, typer.Option(help="The column that holds the label.")]
ToScore = Annotated[Path | None, typer.Option("--model", help="In place of the server's model.")]


class Method(StrEnum):
    svm = "svm"
    logistic = "logistic"
    bayes = "bayes"
    centroids = "centroids"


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
        documents, labels = _read_categories(files, encoding, label)
        corrections = 0 if output else _add_corrections(Client(address), documents, labels)
        guessable, _ = read_labelled(unlabelled or [], encoding, lambda _: "")
        methods = [method.value] if method else [one.value for one in Method]
        training = train_classifier(documents, labels, methods, guessable)
        content = pack(training.classifier.arrays())
        result = {
            "documents": len(documents),
            "corrections": corrections,
            "method": training.method,
            "held_out_accuracy": training.accuracies,
            "confusion": _confusion(training.truths, training.answers),
        }
    _show_result(result, as_json, destination.deliver(content))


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
    from wenliu_services.classifier.model import Classifier
    from wenliu_services.classifier.training import corpus_features

    documents, labels = _read_categories(files, encoding, label)
    ask = classifier_pb2.GetClassifierRequest(), classifier_pb2.GetClassifierResponse
    origin, classifier = _model_to_score("classifier", Classifier.load, model, address, ask)
    verdicts = classifier.judge(corpus_features(documents))
    answers = classifier.names(verdicts)
    right = sum(map(str.__eq__, map(str.casefold, labels), map(str.casefold, answers)))
    result = {
        "model": origin,
        "documents": len(documents),
        "accuracy": right / len(labels),
        "mean_score": float(verdicts.confidence.mean()),
        "confusion": _confusion(labels, answers),
    }
    _show_result(result, as_json)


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
        vectors, is_spam = _read_spam(files, encoding, label)
        content = pack(training.train_filter(vectors, is_spam).arrays())
        result = {"documents": len(is_spam), "spam": int(is_spam.sum())}
        if min(is_spam.sum(), (~is_spam).sum()) >= FOLDS:
            result |= training.summary(training.cross_validate(vectors, is_spam), is_spam)
    _show_result(result, as_json, destination.deliver(content))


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

    vectors, is_spam = _read_spam(files, encoding, label)
    ask = spam_pb2.GetSpamModelRequest(), spam_pb2.GetSpamModelResponse
    origin, spam_filter = _model_to_score("spam", SpamFilter.load, model, address, ask)
    result = {"model": origin, "documents": len(is_spam), "spam": int(is_spam.sum())}
    _show_result(result | summary(spam_filter.log_odds(vectors), is_spam), as_json)


def _read_categories(
    files: Sequence[Path], encoding: str | None, column: str | None
) -> tuple[list[Document], list[str]]:
    from wenliu_services.classifier.model import checked_category
    from wenliu_services.cli.labelled import label_in, read_labelled

    columns = [column] if column else [*LABEL_COLUMNS, "category"]
    return read_labelled(files, encoding, label_in(columns, checked_category))


def _read_spam(files: Sequence[Path], encoding: str | None, column: str | None) -> tuple[Any, Any]:
    import numpy as np

    from wenliu_services.cli.labelled import label_in, read_labelled
    from wenliu_services.spam.training import corpus_terms

    def parse(label: str) -> str:
        if (word := label.strip().casefold()) not in SPAM_WORDS | HAM_WORDS:
            raise InvalidInput(f"the label must be spam or ham, not {label!r}")
        return word

    columns = [column] if column else [*LABEL_COLUMNS, "spam", "category"]
    documents, labels = read_labelled(files, encoding, label_in(columns, parse))
    return corpus_terms(documents), np.isin(labels, list(SPAM_WORDS))


def _add_corrections(client: Client, documents: list[Document], labels: list[str]) -> int:
    """A corrected document takes the place of the file's one of the same id."""
    request = classifier_pb2.ListCategoryReportsRequest()
    reported = client.call(request, classifier_pb2.ListCategoryReportsResponse).categories
    counts = Counter(reported.values())
    known = {name.casefold(): name for name, count in counts.items() if count >= MIN_CORRECTIONS}
    known |= {name.casefold(): name for name in labels}
    places, used = {document.id: at for at, document in enumerate(documents)}, 0
    for id, category in sorted(reported.items()):
        if category.casefold() in known:
            with suppress(NotFound):  # deleted since
                at = places.get(id, len(documents))
                documents[at : at + 1] = [client.get(id)]
                labels[at : at + 1] = [known[category.casefold()]]
                used += 1
    if unused := sorted(name for name in counts if name.casefold() not in known):
        note = f"Left out, with under {MIN_CORRECTIONS} corrections each: {', '.join(unused)}"
        print(printable(note), file=sys.stderr)
    return used


def _model_to_score(
    name: str,
    load: Callable[["Arrays"], Model],
    path: Path | None,
    address: str | None,
    ask: tuple[Any, Any],
) -> tuple[str, Model]:
    from wenliu.core.models.files import load_shipped, read_model, unpack

    if path:
        return str(path), read_model(path, name, load)
    client = Client(address)
    try:
        return f"the server's at {client.address}", load(unpack(client.call(*ask).model))
    except Unavailable:
        if address:
            raise
    return "the shipped one, as no server answers", load(load_shipped(name))


def _confusion(truths: Sequence[str], answers: Sequence[str]) -> dict[str, dict[str, int]]:
    counts, columns = Counter(zip(truths, answers, strict=True)), sorted({*truths, *answers})
    return {row: {column: counts[row, column] for column in columns} for row in sorted(set(truths))}


def _show_result(result: dict[str, Any], as_json: bool, *closing: str) -> None:
    lines = []
    for name, value in result.items():
        if name == "confusion":
            columns = list(next(iter(value.values())))
            lines.append("Each row is a true category, and each column an answer:")
            lines.append("".join(f"{number:6}" for number in range(1, len(columns) + 1)))
            for number, column in enumerate(columns, 1):
                cells = value.get(column, dict.fromkeys(columns, 0)).values()
                lines.append(
                    "".join(f"{cell or '.':>6}" for cell in cells) + f"  {number} {column}"
                )
        elif isinstance(value, dict):
            shares = ", ".join(f"{method} {share:.2%}" for method, share in value.items())
            lines.append(f"{name.replace('_', ' ')}: {shares}")
        else:
            shown = f"{value:.2%}" if isinstance(value, float) else value
            lines.append(f"{name.replace('_', ' ')}: {shown}")
    show(result, as_json, [*lines, *closing])
