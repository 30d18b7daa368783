"""`wenliu train` and `wenliu evaluate`, for the segmenter and the tagger."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from wenliu.errors import InvalidInput
from wenliu.v1 import segmenter_pb2, tagger_pb2
from wenliu_services.cli.app import Address, AsJson, Encoding, evaluate, show, train
from wenliu_services.cli.publishing import Destination, Output, Shipped, ToPublish, pretrained_model

if TYPE_CHECKING:
    from wenliu.core.models.files import Arrays
    from wenliu.nlp.segmenter.corpora import Sentence

ChainMethod = Literal["hmm", "perceptron", "crf", "svm"]
SegmenterMethod = Literal[ChainMethod, "longest-match", "fewest-words", "ngram"]

_FILES_HELP = "Spaced words, word/tag, CoNLL-U, BIO, or a word and its tag a line."
Corpora = Annotated[list[Path], typer.Argument(help=_FILES_HELP)]
MaybeCorpora = Annotated[list[Path] | None, typer.Argument(help=_FILES_HELP)]
Form = Annotated[
    Literal["words", "tagged", "conllu", "bio", "columns"] | None,
    typer.Option("--format", help="[default: as the file looks]"),
]
Epochs = Annotated[int | None, typer.Option(min=1, help="Passes over the text.")]
Unlabelled = Annotated[list[Path] | None, typer.Option(help="Plain text, to adapt an HMM to.")]
ToScore = Annotated[Path | None, typer.Option("--model", help="In place of the shipped model.")]


def _read(files: Sequence[Path], form: str | None, encoding: str | None) -> list["Sentence"]:
    from wenliu.nlp.segmenter.corpora import read_corpus

    return [sentence for path in files for sentence in read_corpus(path, form, encoding)]


def _train(
    learn: Callable[[list["Sentence"], list[str]], "Arrays"],
    sources: tuple[list[Path] | None, Path | None, bool],
    unlabelled: list[Path] | None,
    form: str | None,
    encoding: str | None,
    destination: Destination,
    as_json: bool,
) -> None:
    from wenliu.core.files import read_lines
    from wenliu.core.models.files import pack

    files, content = sources[0], pretrained_model(*sources, destination)
    sentences = _read(files or [], form, encoding)
    if files:
        lines = [line for path in unlabelled or () for _, line in read_lines(path, encoding)]
        content = pack(learn(sentences, lines))
    outcome = f"Learnt from {len(sentences):,} sentences. " * bool(files)
    outcome += destination.deliver(content)
    result = {"sentences": len(sentences), "bytes": len(content)}
    show(result | {"published": not destination.output}, as_json, outcome)


@train.command("segmenter")
def train_words(
    files: MaybeCorpora = None,
    method: SegmenterMethod = "svm",
    epochs: Epochs = None,
    unlabelled: Unlabelled = None,
    form: Form = None,
    encoding: Encoding = None,
    output: Output = None,
    model: ToPublish = None,
    shipped: Shipped = False,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Learn your own standard of words, and put the model in use."""
    from wenliu.nlp.segmenter.training import EPOCHS, train_segmenter

    def learn(sentences: list["Sentence"], lines: list[str]) -> "Arrays":
        return train_segmenter(sentences, method, epochs or EPOCHS, lines)

    rpc = segmenter_pb2.PublishSegmenterRequest, segmenter_pb2.PublishSegmenterResponse
    destination = Destination(output, address, *rpc)
    _train(learn, (files, model, shipped), unlabelled, form, encoding, destination, as_json)


@train.command("tagger")
def train_tags(
    files: MaybeCorpora = None,
    method: ChainMethod = "crf",
    epochs: Epochs = None,
    unlabelled: Unlabelled = None,
    form: Form = None,
    encoding: Encoding = None,
    output: Output = None,
    model: ToPublish = None,
    shipped: Shipped = False,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Learn parts of speech, entities or both, and put the model in use."""
    from wenliu.nlp.tagger.training import EPOCHS, train_tagger

    def learn(sentences: list["Sentence"], lines: list[str]) -> "Arrays":
        return train_tagger(sentences, method, epochs or EPOCHS, lines)

    rpc = tagger_pb2.PublishTaggerRequest, tagger_pb2.PublishTaggerResponse
    destination = Destination(output, address, *rpc)
    _train(learn, (files, model, shipped), unlabelled, form, encoding, destination, as_json)


@evaluate.command("segmenter")
def evaluate_words(
    files: Corpora,
    model: ToScore = None,
    form: Form = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Score a segmenter by exact words, with no server."""
    from wenliu.nlp.segmenter.scoring import score_words
    from wenliu.nlp.segmenter.segmenter import Segmenter

    score = score_words(Segmenter(model=model), _read(files, form, encoding))
    _show_scores({"words": score._asdict()}, as_json)


@evaluate.command("tagger")
def evaluate_tags(
    files: Corpora,
    model: ToScore = None,
    form: Form = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Score parts of speech on the given words, and entities from raw text, with no server."""
    from wenliu.nlp.tagger.scoring import pos_accuracy, score_entities
    from wenliu.nlp.tagger.tagger import Tagger

    tagger, sentences = Tagger(model=model), _read(files, form, encoding)
    scores = {name: score._asdict() for name, score in score_entities(tagger, sentences).items()}
    if (accuracy := pos_accuracy(tagger, sentences)) is not None:
        scores["pos"] = {"accuracy": accuracy}
    if not scores:
        raise InvalidInput("the text has neither parts of speech nor entities")
    _show_scores(scores, as_json)


def _show_scores(scores: dict[str, dict[str, Any]], as_json: bool) -> None:
    lines = (
        f"{name:<9} " + "  ".join(f"{what} {value}" for what, value in figures.items())
        for name, figures in scores.items()
    )
    show(scores, as_json, lines)
