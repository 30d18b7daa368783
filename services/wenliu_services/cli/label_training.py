"""What `train` and `evaluate` of the label models share: files, corrections and results."""

import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from wenliu.client.client import Client
from wenliu.errors import InvalidInput, NotFound, Unavailable
from wenliu.v1 import classifier_pb2
from wenliu.v1.document_pb2 import Document
from wenliu_services.cli.app import printable, show

if TYPE_CHECKING:
    from wenliu.core.models.files import Arrays
    from wenliu_services.classifier.training import Training

Model = TypeVar("Model")

LABEL_COLUMNS = ("label", "标签", "標籤", "类别", "類別", "分类", "分類", "class")
SPAM_WORDS = {"spam", "true", "yes", "1", "垃圾", "是"}
HAM_WORDS = {"ham", "false", "no", "0", "正常", "否"}
# Corrections needed to add a new category. Fewer may be typing mistakes.
MIN_CORRECTIONS = 5


def read_categories(
    files: Sequence[Path], encoding: str | None, column: str | None
) -> tuple[list[Document], list[str]]:
    from wenliu_services.classifier.model import checked_category
    from wenliu_services.cli.labelled import label_in, read_labelled

    columns = [column] if column else [*LABEL_COLUMNS, "category"]
    return read_labelled(files, encoding, label_in(columns, checked_category))


def read_sentiments(
    files: Sequence[Path], encoding: str | None, column: str | None
) -> tuple[list[Document], list[str]]:
    from wenliu_services.classifier.sentiment.model import checked_sentiment
    from wenliu_services.cli.labelled import label_in, read_labelled

    columns = [column] if column else [*LABEL_COLUMNS, "sentiment", "情感"]
    return read_labelled(files, encoding, label_in(columns, checked_sentiment))


def read_spam(files: Sequence[Path], encoding: str | None, column: str | None) -> tuple[Any, Any]:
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


def add_category_corrections(client: Client, documents: list[Document], labels: list[str]) -> int:
    request = classifier_pb2.ListCategoryReportsRequest()
    reported = client.call(request, classifier_pb2.ListCategoryReportsResponse).categories
    counts = Counter(reported.values())
    known = {name.casefold(): name for name, count in counts.items() if count >= MIN_CORRECTIONS}
    known |= {name.casefold(): name for name in labels}
    if unused := sorted(name for name in counts if name.casefold() not in known):
        note = f"Left out, with under {MIN_CORRECTIONS} corrections each: {', '.join(unused)}"
        print(printable(note), file=sys.stderr)
    usable = {id: known[name.casefold()] for id, name in reported.items() if name not in unused}
    return add_corrections(client, usable, documents, labels)


def add_corrections(
    client: Client, reported: Mapping[str, str], documents: list[Document], labels: list[str]
) -> int:
    """A corrected document takes the place of the file's one of the same id."""
    places, used = {document.id: at for at, document in enumerate(documents)}, 0
    for id, label in sorted(reported.items()):
        with suppress(NotFound):  # deleted since
            at = places.get(id, len(documents))
            documents[at : at + 1], labels[at : at + 1] = [client.get(id)], [label]
            used += 1
    return used


def model_to_score(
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


def training_result(training: "Training", documents: int, corrections: int) -> dict[str, Any]:
    return {
        "documents": documents,
        "corrections": corrections,
        "method": training.method,
        "held_out_accuracy": training.accuracies,
        "confusion": confusion(training.truths, training.answers),
    }


def confusion(truths: Sequence[str], answers: Sequence[str]) -> dict[str, dict[str, int]]:
    counts, columns = Counter(zip(truths, answers, strict=True)), sorted({*truths, *answers})
    return {row: {column: counts[row, column] for column in columns} for row in sorted(set(truths))}


def show_result(result: dict[str, Any], as_json: bool, *closing: str) -> None:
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
