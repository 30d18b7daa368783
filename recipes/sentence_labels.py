"""Single sentences for the classifier, labelled by a teacher.

    python -m recipes.sentence_labels DATA_FOLDER    # needs torch and transformers

The sets have only headlines for most categories, so prose on them looks like that of another. The
teacher is logistic regression on multilingual MiniLM's vectors of the sets' short texts.
"""

import lzma
import sys
from collections import defaultdict
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from recipes.category_sets import category_sets
from recipes.genres import documents_of, model_labelled, read_set, sample, sentences
from recipes.names.texts import fingerprint
from wenliu.v1.document_pb2 import Document

LABELS = Path(__file__).with_name("labels") / "sentences.txt.xz"
# Each set, its file, and how many of its sentences the teacher reads.
SOURCES = (
    ("zh_news_thucnews", "train", 14_000),
    ("zh_retrieval_cmrc2018", "corpus", 4000),
    ("zh_retrieval_drcd", "corpus", 5000),
    ("zh_sentiment_weibo", "train", 4000),
    ("zh_sentiment_weibo_covid", "train", 1000),
    ("zh_sentiment_reviews", "train", 1500),
    ("graph_wikispeedia", "articles", 14_000),
    ("en_news_bbc", "train", 2500),
    ("en_news_masakha", "train", 4000),
    ("en_retrieval_scifact", "corpus", 500),
)
SHORTEST, LONGEST = 40, 200  # in bytes
MOST_EXAMPLES_OF_A_SET, WRITTEN_WEIGHT = 3500, 10
COST, LEAST_PROBABILITY = 0.03, 0.5


def unlabelled(data: Path) -> list[str]:
    """None is from an article that the classifier is scored on."""
    articles = model_labelled(data, "categories.tsv")["graph_wikispeedia", "dev"]
    scored = {record["title"] for record, _ in articles}
    texts = []
    for name, file, count in SOURCES:
        records = (r for r in read_set(data, name, file) if r.get("title") not in scored)
        found = (one.text for one in sentences(documents_of(sample(records, 8000))))
        texts += sample((t for t in found if SHORTEST < len(t.encode()) < LONGEST), count)
    return list(dict.fromkeys(texts))


def teacher_labelled(data: Path) -> list[Document]:
    rows = map(str.split, lzma.decompress(LABELS.read_bytes()).decode().splitlines())
    labels = {key: category for category, *keys in rows for key in keys}
    pairs = ((text, labels.get(fingerprint(text))) for text in unlabelled(data))
    return [Document(text=text, category=category) for text, category in pairs if category]


def main(data: Path) -> None:
    from recipes.teacher import teacher_vectors

    sets = category_sets(data)
    parts = {name: sample(genre.train, MOST_EXAMPLES_OF_A_SET) for name, genre in sets.items()}
    examples = [document for part in parts.values() for document in part]
    weights = [WRITTEN_WEIGHT if name == "written" else 1 for name in parts for _ in parts[name]]
    vectors = teacher_vectors([(d.title or d.text)[:LONGEST] for d in examples])
    labels = [d.category.partition("|")[0] for d in examples]
    teacher = LogisticRegression(C=COST, class_weight="balanced", max_iter=300)
    teacher.fit(vectors, labels, weights)
    texts, found = unlabelled(data), defaultdict(list)
    for text, own in zip(texts, teacher.predict_proba(teacher_vectors(texts)), strict=True):
        if own.max() > LEAST_PROBABILITY:
            found[teacher.classes_[own.argmax()]].append(fingerprint(text))
    lines = (" ".join([category, *found[category]]) for category in sorted(found))
    LABELS.write_bytes(lzma.compress("\n".join(lines).encode()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
