"""`wenliu similar`, `explain` and `report`: a document's copies, its labels, and corrections."""

import sys
from typing import Annotated, Any

import typer

from wenliu.client.client import Client
from wenliu.client.json_format import to_json
from wenliu.errors import InvalidInput
from wenliu.v1 import classifier_pb2, dedup_pb2, sentiment_pb2, spam_pb2
from wenliu_services.cli.app import Address, AsJson, app, printable, show

Id = Annotated[str, typer.Argument(metavar="[ID]", show_default=False)]
Title = Annotated[str, typer.Option(help="In place of an id.", show_default=False)]
Text = Annotated[str, typer.Option(help="In place of an id; - for stdin.", show_default=False)]


@app.command()
def similar(
    id: Id = "",
    title: Title = "",
    text: Text = "",
    limit: Annotated[int, typer.Option(min=1, max=100)] = 10,
    min_similarity: Annotated[float, typer.Option(min=0.01, max=1)] = 0.4,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """List the copies of a document or a text, and what else reads like it."""
    request = dedup_pb2.FindSimilarRequest(
        **_subject(id, title, text), limit=limit, min_similarity=min_similarity
    )
    response = Client(address).call(request, dedup_pb2.FindSimilarResponse)
    lines = []
    for found in response.documents:
        likeness = found.likeness
        kind = "copy" if likeness.copy else "other figures" if likeness.conflict else "similar"
        lines.append(f"{likeness.similarity:.2f}  {kind:13}  {found.id}  {found.title}")
    show(response, as_json, lines, "Nothing reads like it.")


@app.command()
def explain(
    id: Id = "",
    title: Title = "",
    text: Text = "",
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Show the category, sentiment and spam score of a document or a text, and the reasons."""
    subject = _subject(id, title, text)
    client = Client(address)
    topic = client.call(classifier_pb2.ClassifyRequest(**subject), classifier_pb2.ClassifyResponse)
    check = sentiment_pb2.CheckSentimentRequest(**subject)
    tone = client.call(check, sentiment_pb2.CheckSentimentResponse)
    junk = client.call(spam_pb2.CheckSpamRequest(**subject), spam_pb2.CheckSpamResponse)
    lines = []
    for name, verdict, score, answer in (
        ("category", topic.category, topic.category_score, topic),
        ("sentiment", tone.sentiment, tone.sentiment_score, tone),
        ("spam", "yes" if junk.spam else "no", junk.spam_score, junk),
    ):
        lines.append(f"{name}: {verdict} ({'reported' if answer.reported else f'{score:.2f}'})")
        lines.append("".join(f"  {one.word} {one.weight:+.2f}" for one in answer.reasons))
    lines.append(f"keywords: {', '.join(topic.keywords)}")
    answers = {"category": topic, "sentiment": tone, "spam": junk}
    show({name: to_json(answer) for name, answer in answers.items()}, as_json, lines)


@app.command()
def report(
    id: Id = "",
    spam: Annotated[bool, typer.Option("--spam", help="It is spam.")] = False,
    ham: Annotated[bool, typer.Option("--ham", help="It is not spam.")] = False,
    category: Annotated[str | None, typer.Option(help="Its right category.")] = None,
    sentiment: Annotated[str | None, typer.Option(help="negative, neutral or positive.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Withdraw its reports.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="List all reports.")] = False,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Correct a document's labels. The spam filter learns at once, the others when trained.

    With --undo, a flag names the one report to withdraw; with none, all are withdrawn.
    """
    if listing:
        _list_reports(address, as_json)
        return
    of_spam, of_category, of_sentiment = spam or ham, category is not None, sentiment is not None
    named = of_spam or of_category or of_sentiment
    if not id or (spam and ham) or not (named or undo):
        raise InvalidInput(
            "give an id, with --spam or --ham, --category NAME, --sentiment NAME, or --undo"
        )
    if not named:
        of_spam = of_category = of_sentiment = True
    changed = False
    client = Client(address)
    if of_sentiment:
        correction = sentiment_pb2.ReportSentimentRequest(
            id=id, sentiment=None if undo else sentiment, undo=undo
        )
        changed |= client.call(correction, sentiment_pb2.ReportSentimentResponse).changed
    if of_category:
        request = classifier_pb2.ReportCategoryRequest(
            id=id, category=None if undo else category, undo=undo
        )
        changed |= client.call(request, classifier_pb2.ReportCategoryResponse).changed
    if category and not undo:
        _mention_if_new(client, category)
    if of_spam:
        verdict = None if undo else spam_pb2.SPAM if spam else spam_pb2.HAM
        spam_report = spam_pb2.ReportSpamRequest(id=id, verdict=verdict, undo=undo)
        changed |= client.call(spam_report, spam_pb2.ReportSpamResponse).changed
    if undo:
        outcome = "Withdrawn." if changed else "There was no such report."
    else:
        outcome = "Reported." if changed else "That was reported already."
    show({"id": id, "changed": changed}, as_json, outcome)


def _subject(id: str, title: str, text: str) -> dict[str, Any]:
    if text == "-":
        from wenliu.core.files import STANDARD_INPUT, read_lines

        text = "\n".join(line for _, line in read_lines(STANDARD_INPUT))
    return {"id": id, "title": title, "text": text}


def _mention_if_new(client: Client, category: str) -> None:
    request = classifier_pb2.ListCategoriesRequest()
    known = client.call(request, classifier_pb2.ListCategoriesResponse).categories
    if category not in known:
        print(
            printable(f"{category} is a new category beside: {', '.join(known)}"), file=sys.stderr
        )


def _list_reports(address: str | None, as_json: bool) -> None:
    client = Client(address)
    verdicts = client.call(spam_pb2.ListSpamReportsRequest(), spam_pb2.ListSpamReportsResponse)
    request = classifier_pb2.ListCategoryReportsRequest()
    categories = client.call(request, classifier_pb2.ListCategoryReportsResponse)
    sentiments = client.call(
        sentiment_pb2.ListSentimentReportsRequest(), sentiment_pb2.ListSentimentReportsResponse
    )
    reports = to_json(verdicts) | to_json(categories) | to_json(sentiments)
    pairs = sorted(pair for kind in reports.values() for pair in kind.items())
    show(reports, as_json, map("  ".join, pairs))
