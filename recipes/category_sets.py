"""The labelled texts that the classifier learns from and is scored on, under our categories."""

import random
import re
from pathlib import Path

from recipes.genres import (
    Genre,
    model_labelled,
    read_text,
    sample,
    sentences,
    split_set,
    table_rows,
    written,
)
from recipes.linear import relabelled
from wenliu.v1.document_pb2 import Document

# Each set's classes that we name otherwise. In "a|b", the first is taught and either is right.
# A class that is named "" has no counterpart.
_NAMES = {
    "zh_news_thucnews": "",
    "zh_headlines_thucnews": "science=tech|science",
    "zh_headlines_toutiao": "car=auto edu=education house=realty stock=stocks story= agriculture="
    " finance=finance|stocks world=politics|military|society military=military|politics",
    "zh_headlines_nlpcc2017": "car=auto discovery=science regimen=health history=culture|military"
    " finance=finance|stocks|realty world=politics|military|society military=military|politics"
    " baby= story= essay=",
    "en_news_bbc": "business=finance|stocks sport=sports tech=tech|game",
    "en_news_ag": "Business=finance|stocks Sci/Tech=tech|science|game Sports=sports"
    " World=politics|military|society",
    "en_news_masakha": "business=finance technology=tech",
    "en_headlines_huffpost": "business=finance crime=society world=politics|military|society"
    " environment=science|society|politics religion=culture|society media= family=",
}
_FINANCE_SETS = {
    "zh_sentiment_finnews": "finance|stocks",
    "zh_sentiment_finfe": "stocks",
    "en_sentiment_sentfin": "finance|stocks",
}
# Company news is `stocks` only if it speaks of shares. Otherwise even a product recall would be.
_SHARES = re.compile(
    r"股[价票权东市]|\d股|[涨跌]停|[增减]持|[停复]牌|回购|上市|退市|定增|市值|证监|交所"
    r"|(?i:stock|share|sensex|nifty|[ld]cap|target|\b(?:buy|sell|bse|nse|ipo)\b)"
)
MOST_OF_A_FINANCE_SET = 1500
_THUOCL = {"car": "auto", "food": "food", "medical": "health", "IT": "tech", "poem": "culture"}
COMMONEST_WORDS, RUNS_OF_A_LIST = 2000, 200
ARTICLE_CHARACTERS, SENTENCES_OF_AN_ARTICLE = 4000, 12


def category_sets(data: Path) -> dict[str, Genre]:
    sets = {}
    for name, pairs in _NAMES.items():
        names = dict(pair.split("=") for pair in pairs.split())
        sets[name] = Genre(*(relabelled(part, names) for part in split_set(data, name)))
    for name, label in _FINANCE_SETS.items():
        documents = sample(split_set(data, name).train, MOST_OF_A_FINANCE_SET)
        for document in documents:
            of_shares = "|" in label and _SHARES.search(document.title or document.text)
            document.category = "stocks|finance" if of_shares else label
        sets[name] = Genre(documents, [])
    for (name, split), labelled in model_labelled(data, "categories.tsv").items():
        for record, label in labelled:
            for form, documents in _forms(name, record).items():
                for document in documents:
                    document.category = label
                getattr(sets.setdefault(form, Genre([], [])), split).extend(documents)
    sets["written"] = Genre(written("categories.tsv"), [])
    for file in ("categories_dev.tsv", "categories_test.tsv"):
        for document in written(file):
            language = "en" if document.text.isascii() else "zh"
            sets.setdefault(f"{language} {file}", Genre([], [])).dev.append(document)
    return sets | {"listed words": Genre(_listed_words(), []), "THUOCL": Genre(_thuocl(data), [])}


def _forms(name: str, record: dict[str, str]) -> dict[str, list[Document]]:
    if name == "parallel_wmt":
        return {f"{lang} news sentences": [Document(text=record[lang])] for lang in ("zh", "en")}
    whole = Document(title=record["title"], text=record.get("text", "")[:ARTICLE_CHARACTERS])
    if name != "graph_wikispeedia":
        return {name: [whole]}
    long = [one for one in sentences([whole]) if len(one.text) > 60]
    return {name: [whole], "en encyclopedia sentences": sample(long, SENTENCES_OF_AN_ARTICLE)}


def _runs(words: list[str], category: str) -> list[Document]:
    chance = random.Random(0)
    runs = (chance.sample(words, chance.randint(2, 12)) for _ in range(RUNS_OF_A_LIST))
    return [Document(text=", ".join(run), category=category) for run in runs]


def _listed_words() -> list[Document]:
    """Each word alone, and runs of them."""
    documents = []
    for category, line in table_rows("word_lists/categories.tsv"):
        words = [word.replace("_", " ") for word in line.split()]
        documents += [Document(text=word, category=category) for word in words]
        documents += _runs(words, category)[: len(words)]
    return documents


def _thuocl(data: Path) -> list[Document]:
    documents = []
    for name, category in _THUOCL.items():
        lines = read_text(data / "dict_thuocl" / f"{name}.txt.xz").splitlines()[:COMMONEST_WORDS]
        documents += _runs([line.split("\t")[0].strip() for line in lines], category)
    return documents
