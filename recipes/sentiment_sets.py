"""The labelled texts that the sentiment model learns from and is scored on."""

from pathlib import Path

from recipes.genres import Genre, model_labelled, sample, split_set
from wenliu.native.jit import F32
from wenliu.v1.document_pb2 import Document
from wenliu_services.classifier.sentiment.training import summary

THREE_CLASSES = (
    "zh_sentiment_weibo",
    "zh_sentiment_weibo_covid",
    "zh_sentiment_finfe",
    "en_sentiment_tweets",
    "en_sentiment_sentfin",
    "en_sentiment_newsmtsc",
)
TWO_CLASSES = ("zh_sentiment_finnews", "zh_sentiment_finnsp", "zh_sentiment_reviews")
PHRASEBANK = "en_sentiment_phrasebank"  # only scored, never trained on
REVIEWS = 15_000


def sentiment_sets(data: Path) -> dict[str, Genre]:
    sets = {name: split_set(data, name) for name in (*THREE_CLASSES, *TWO_CLASSES)}
    sets[PHRASEBANK] = Genre([], split_set(data, PHRASEBANK).dev)
    reviews = sets["zh_sentiment_reviews"]
    sets["zh_sentiment_reviews"] = reviews._replace(train=sample(reviews.train, REVIEWS))
    return sets | _news(data)


def figures(documents: list[Document], scores: F32) -> str:
    shares = summary([document.category for document in documents], scores)
    return ", ".join(f"{name} {share:.1%}" for name, share in shares.items())


def _news(data: Path) -> dict[str, Genre]:
    """A headline's label serves for its article too, and a sentence's for its translation."""
    sets: dict[str, Genre] = {}
    for (name, split), labelled in model_labelled(data, "sentiment.tsv").items():
        for record, label in labelled:
            if name == "parallel_wmt":
                forms = {f"{lang} sentences": {"text": record[lang]} for lang in ("zh", "en")}
            else:
                forms = {f"{name[:2]} headlines": {"title": record["title"]}}
                if record.get("text"):
                    forms[f"{name[:2]} articles"] = {f: record[f] for f in ("title", "text")}
            for form, fields in forms.items():
                documents = getattr(sets.setdefault(form, Genre([], [])), split)
                documents.append(Document(id=record["id"], source=name, category=label, **fields))
    return sets
