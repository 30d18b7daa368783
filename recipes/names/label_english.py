"""Have dslim/bert-base-NER mark the names in English text, and write `labels/english.txt.xz`.

    python -m recipes.names.label_english DATA_FOLDER

It needs torch and transformers, and nothing of Wenliu's.
"""

import lzma
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from recipes.names.texts import LABELS, Name, english, label_line

MODEL = "dslim/bert-base-NER"
# Each corpus, its field, and how many of its sentences are labelled.
CORPORA = (
    ("en_news_masakha/train", "text", 2200),
    ("parallel_wmt/train", "en", 1500),
    ("en_sentiment_newsmtsc/train", "text", 600),
    ("en_sentiment_sentfin/train", "title", 900),
    ("en_news_bbc/train", "text", 1000),
    ("en_news_ag/train", "text", 900),
    ("en_stream_reuters/all", "text", 700),
    ("en_sentiment_tweets/train", "text", 600),
)
BATCH = 24
NAME = re.compile(r"(?<=[a-z,] )[A-Z][\w.]+")


def web_sentences(data: Path) -> Iterator[tuple[str, list[tuple[int, int]]]]:
    """Each sentence of EWT's train file, with the spans of its proper nouns."""
    with lzma.open(data / "ud_en_ewt/train.conllu.xz", "rt", encoding="utf-8") as file:
        blocks = file.read().strip().split("\n\n")
    for block in blocks:
        text, at, proper = block.split("# text = ")[1].partition("\n")[0], 0, []
        for row in (line.split("\t") for line in block.splitlines()):
            if row[0].isdecimal() and (start := text.find(row[1], at)) >= 0:
                at = start + len(row[1])
                proper += [(start, at)] * (row[3] == "PROPN")
        yield text, proper


def true_cased(text: str, proper: list[tuple[int, int]]) -> str:
    """The teacher finds few names that lack a capital, and the treebank knows where they are."""
    letters = list(text)
    for start, _ in proper:
        letters[start] = letters[start].upper()[0]
    return "".join(letters)


def select_sentences(sentences: list[str], count: int, seen: Counter[str]) -> list[str]:
    """Those whose capitalised words are common in the corpus, and not yet well covered."""
    doc_freq = Counter(name for text in sentences for name in set(NAME.findall(text)))
    chosen: dict[str, None] = {}
    for min_doc_freq in (16, 8, 4, 2, 1):
        for text in sentences:
            names = NAME.findall(text)
            wanted = any(doc_freq[name] >= min_doc_freq and seen[name] < 2 for name in names)
            if wanted and len(chosen) < count and len(text) < 180:
                chosen[text] = None
                seen.update(names)
    return list(chosen)


def teach(texts: list[str]) -> Iterator[tuple[str, list[Name]]]:
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModelForTokenClassification.from_pretrained(MODEL)
    model = model.eval().to(torch.bfloat16)
    texts = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))
    for first in range(0, len(texts), BATCH):
        batch = texts[first : first + BATCH]
        encoded = tokenizer(batch, padding=True, return_tensors="pt")
        with torch.inference_mode():
            predictions = model(**encoded).logits.argmax(-1).tolist()
        print(f"{first:,} of {len(texts):,}", end="\r", file=sys.stderr)
        for text, pieces, labels in zip(batch, encoded.encodings, predictions, strict=True):
            names: list[Name] = []
            before = "O"
            for word in sorted(set(pieces.word_ids) - {None}):
                tag = model.config.id2label[labels[pieces.word_to_tokens(word)[0]]]
                start, end = pieces.word_to_chars(word)
                if tag[0] == "I" and tag[2:] == before[2:]:
                    start = names.pop()[0]
                if tag != "O":
                    names.append((start, end, tag[2:]))
                before = tag
            yield text, names


def main(data: Path) -> None:
    seen: Counter[str] = Counter()
    originals = {
        true_cased(text, proper): text
        for text, proper in web_sentences(data)
        if proper and len(text) < 300
    }
    for name, field, count in CORPORA:
        chosen = select_sentences(english(data, name, field), count, seen)
        originals |= {text: text for text in chosen}
    with lzma.open(LABELS / "english.txt.xz", "wt", encoding="utf-8") as file:
        for text, names in teach(list(originals)):
            print(label_line(originals[text], names), file=file)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
