"""Train the tagger: `python -m recipes.tagger DATA_FOLDER english.jsonl`.

The second file comes from `recipes/label_english.py`.
"""

import json
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from recipes.peoples_daily import with_entities
from wenliu.core.files import read_lines
from wenliu.core.models.files import save_shipped
from wenliu.core.text.folding import fold_text
from wenliu.nlp.segmenter.corpora import Sentence, Span, read_corpus
from wenliu.nlp.tagger.training import train_tagger

SHINGLE = 16
TITLE = re.compile(r"(?:Mrs?|Ms|Dr|Prof|Sir)\b\.? ?")


def tagged_sentences(data: Path) -> list[Sentence]:
    chinese = read_corpus(data / "ud_zh_gsdsimp/train_pos_projected.tsv.xz")
    english = read_corpus(data / "ud_en_ewt/train.conllu.xz")
    contracted = [whole for part in english if (whole := with_contractions(part)) != part]
    return chinese + english + contracted[::2]


def with_contractions(sentence: Sentence) -> Sentence:
    """The treebank splits "don't" and "we'll", and the segmenter does not."""
    words: list[Span] = []
    for word in sentence.words:
        spelled = fold_text(sentence.text[word.start : word.end])
        if words and spelled in ("n't", "'ll", "'re", "'ve", "'m", "'d"):
            words[-1] = words[-1]._replace(end=word.end)
        else:
            words.append(word)
    return sentence._replace(words=words)


def cluener(data: Path) -> Iterator[Sentence]:
    for _, line in read_lines(data / "ner_cluener/train.jsonl.xz"):
        record = json.loads(line)
        spans = [
            Span(start, last + 1, label)
            for label, names in record["label"].items()
            for places in names.values()
            for start, last in places
        ]
        yield Sentence(record["text"], [], spans)


def peoples_daily(data: Path) -> list[Sentence]:
    """Without any paragraph that shares a passage with the evaluation set from the same paper."""

    def shingles(text: str) -> set[str]:
        folded = fold_text(text)
        return {folded[at : at + SHINGLE] for at in range(len(folded) - SHINGLE + 1)}

    held_out = read_corpus(data / "ner_peoples_daily/dev.bio.xz")
    seen = set().union(*(shingles(sentence.text) for sentence in held_out))
    paragraphs = read_corpus(data / "pd1998/train.pos.xz")
    return [with_entities(p) for p in paragraphs if seen.isdisjoint(shingles(p.text))]


def english_news(data: Path, labelled: Path) -> list[Sentence]:
    records = (json.loads(line) for _, line in read_lines(labelled))
    named = [repair_spans(record["text"], record["entities"]) for record in records]
    simple = [sentence for sentence in named if sentence.text.isascii()]
    # Headlines come in capitals, or with every word capitalised.
    uppercased = [s._replace(text=s.text.upper()) for s in simple[::6]]
    titled = [s._replace(text=capitalised(s.text)) for s in simple[1::10]]
    return sentence_pairs(named + negative_examples(data), " ") + uppercased + titled


def repair_spans(text: str, spans: list[tuple[int, int, str]]) -> Sentence:
    """Rejoin names that the labelling model split, such as U.S., and strip titles such as Ms."""
    names: list[Span] = []
    for start, end, label in spans:
        if title := TITLE.match(text, start, end):
            start = title.end()
        if (
            names
            and text[names[-1].end : start] in ("", ".", "-")
            and names[-1].label == label != "LOC"
        ):
            start = names.pop().start
        if re.search("[A-Za-z]", text[start:end]):
            names.append(Span(start, end, label))
    return Sentence(text, [], names)


def negative_examples(data: Path) -> list[Sentence]:
    """Lines with no capital but their first, which starts a common word: prose and tables alike."""
    texts = [
        json.loads(line)["text"]
        for name in ("en_stream_reuters/all.jsonl.xz", "en_news_bbc/train.jsonl.xz")
        for _, line in read_lines(data / name)
    ]
    lowercase = Counter(word for text in texts for word in re.findall(r" ([a-z]+)", text))
    by_first_word = defaultdict(list)
    for text in texts:
        for line in re.split(r"\n\s+|(?<=[a-z]{3}\.) (?=[A-Z])", text):
            plain = re.fullmatch(
                r"\"?([A-Z][a-z]*(?:'\w+)?|NOTE:) [^A-Z]{10,150}", " ".join(line.split())
            )
            if plain and lowercase[re.split("[':]", plain[1].lower())[0]] >= 10:
                by_first_word[plain[1]].append(Sentence(plain[0], [], []))
    return [s for lines in by_first_word.values() for s in lines[: 2 + len(lines) // 40]]


def capitalised(text: str) -> str:
    return " ".join(w[0].upper() + w[1:] if len(w) > 2 else w for w in text.split(" "))


def sentence_pairs(sentences: list[Sentence], gap: str) -> list[Sentence]:
    """Join sentences in pairs, so that the model sees full stops that are not in abbreviations."""
    shuffled = random.Random(0).sample(sentences, len(sentences))
    pairs = []
    for first, second in zip(shuffled[::2], shuffled[1::2], strict=False):
        lead = first.text + (gap if first.text.endswith((".", "。", "，")) else "\n\n")
        moved = [Span(a + len(lead), b + len(lead), name) for a, b, name in second.entities or ()]
        pairs.append(Sentence(lead + second.text, [], [*(first.entities or ()), *moved]))
    return pairs


def named_sentences(data: Path, english: Path) -> list[Sentence]:
    wikipedia = read_corpus(data / "uner_zh_gsdsimp/train.iob2.xz")
    return [
        *peoples_daily(data),
        *sentence_pairs(wikipedia, ""),
        *wikipedia,
        *cluener(data),
        *english_news(data, english),
    ]


if __name__ == "__main__":
    folder, english_file = map(Path, sys.argv[1:])
    unmarked = [s._replace(words=[]) for s in named_sentences(folder, english_file)]
    tags = train_tagger(tagged_sentences(folder), "svm", epochs=8, min_count=2)
    save_shipped("tagger", tags | train_tagger(unmarked, "crf", epochs=7, min_count=2))
