"""Have dslim/bert-base-NER mark the names in English text, for `recipes.tagger` to learn from.

    python recipes/label_english.py DATA_FOLDER > english.jsonl

It needs torch and transformers, and nothing of Wenliu's. It takes about ten minutes.
"""

import json
import lzma
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import torch  # type: ignore[import-not-found]
import transformers  # type: ignore[import-not-found]

MODEL = "dslim/bert-base-NER"
SENTENCES = {
    "en_news_bbc/train.jsonl.xz": 5000,
    "en_news_ag/train.jsonl.xz": 3500,
    "en_stream_reuters/all.jsonl.xz": 2500,
    "ud_en_ewt/train.conllu.xz": 3000,
}
BATCH = 16
BATCHES = 590
NAME = re.compile(r"(?<=[a-z,] )[A-Z][\w.]+")
SENTENCE_END = re.compile(r"(?<=[a-z\d)]{3}[.!?])(?<!Corp\.)\s+(?=[A-Z\"])|\n\s+")


def sentences_in(path: Path) -> Iterator[str]:
    with lzma.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        for line in lines:
            if line.startswith("# text = "):
                yield line.removeprefix("# text = ").strip()
            elif line.startswith("{"):
                parts = SENTENCE_END.split(json.loads(line)["text"].replace("\\", " "))
                yield from (" ".join(part.split()) for part in parts)


def select_sentences(sentences: list[str], count: int, seen: Counter[str]) -> list[str]:
    """Those whose capitalised words are common in the corpus, and not yet well covered."""
    usable = sorted({text for text in sentences if 15 < len(text) < 260})
    random.Random(0).shuffle(usable)
    doc_freq = Counter(name for text in usable for name in set(NAME.findall(text)))
    chosen: dict[str, None] = {}
    for min_doc_freq in (16, 8, 4, 2, 1):
        for text in usable:
            names = NAME.findall(text)
            if len(chosen) < count and any(
                doc_freq[n] >= min_doc_freq and seen[n] < 2 for n in names
            ):
                chosen[text] = None
                seen.update(names)
    return list(chosen)


def main(data: Path) -> None:
    seen: Counter[str] = Counter()
    texts = [
        text
        for name, count in SENTENCES.items()
        for text in select_sentences(list(sentences_in(data / name)), count, seen)
    ]
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModelForTokenClassification.from_pretrained(MODEL).eval()
    model = torch.quantization.quantize_dynamic(
        model, {torch.nn.Linear: torch.quantization.per_channel_dynamic_qconfig}
    )
    texts.sort(key=lambda text: len(tokenizer.tokenize(text)))
    batches = [texts[first : first + BATCH] for first in range(0, len(texts), BATCH)]
    random.Random(0).shuffle(batches)
    for batch in batches[:BATCHES]:
        encoded = tokenizer(batch, padding=True, return_tensors="pt")
        with torch.inference_mode():
            predictions = model(**encoded).logits.argmax(-1).tolist()
        for text, pieces, labels in zip(batch, encoded.encodings, predictions, strict=True):
            names: list[tuple[int, int, str]] = []
            before = "O"
            for word in sorted(set(pieces.word_ids) - {None}):
                tag = model.config.id2label[labels[pieces.word_to_tokens(word)[0]]]
                start, end = pieces.word_to_chars(word)
                if tag[0] == "I" and tag[2:] == before[2:]:
                    start = names.pop()[0]
                if tag != "O":
                    names.append((start, end, tag[2:]))
                before = tag
            print(json.dumps({"text": text, "entities": names}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
