"""English sentences with their names: the teacher's labels, and lines that have no name."""

import random
import re
from collections import Counter, defaultdict
from pathlib import Path

from recipes.names.label_english import CORPORA, web_sentences
from recipes.names.texts import Name, english, fingerprint, read_labels, records
from wenliu.nlp.segmenter.corpora import Sentence, Span

TITLE = re.compile(r"(?:Mrs?|Ms|Dr|Prof|Sir)\b\.? ?")
ADDRESS = re.compile(r"\w@\w+\.|://|\.(?:pdf|doc|xls|jpg|gif|htm|ppt)", re.I)


def news(data: Path) -> list[Sentence]:
    labels = read_labels("english")
    named = [
        repair_spans(text, labels[key])
        for name, field, _ in CORPORA
        for text in english(data, name, field)
        if (key := fingerprint(text)) in labels
    ]
    simple = [sentence for sentence in named if sentence.text.isascii()]
    # Headlines come in capitals, with every word capitalised, or with no capital.
    uppercased = [s._replace(text=s.text.upper()) for s in simple[::8]]
    titled = [s._replace(text=capitalised(s.text)) for s in simple[1::10]]
    lowercased = [s._replace(text=s.text.lower()) for s in simple[2::10]]
    return sentence_pairs(named + negative_examples(data), " ") + uppercased + titled + lowercased


def web(data: Path) -> list[Sentence]:
    """Mail, reviews and blogs. A name must hold one of the treebank's proper nouns."""
    labels = read_labels("english")
    labelled = [
        (text, proper, [name for name in labels[key] if any(_covers(name, a) for a, _ in proper)])
        if (key := fingerprint(text)) in labels
        else (text, proper, [])
        for text, proper in web_sentences(data)
        if len(text) < 300
    ]
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for text, proper, names in labelled:
        for start, end in proper:
            kinds = [name[2] for name in names if _covers(name, start)]
            votes[text[start:end].lower()].update(kinds or ["O"])
    sentences = []
    for text, proper, names in labelled:
        # The teacher is weakest on a line of a few words, such as a signature.
        for start, end in proper if len(text.split()) <= 3 else ():
            kind = votes[text[start:end].lower()].most_common(1)[0][0]
            if kind == "PER" and len(proper) == 1:
                names[:] = [(start, end, kind)]
        sentences.append(repair_spans(text, names))
    return sentences


def _covers(name: Name, at: int) -> bool:
    return name[0] <= at < name[1]


def repair_spans(text: str, spans: list[Name]) -> Sentence:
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
        if text[start:end].endswith(("Inc", "Corp", "Ltd")):
            end += text.startswith(".", end)
        around = re.findall(r"\S*$", text[:start])[0] + text[start:].split(" ")[0]
        if re.search("[A-Za-z]", text[start:end]) and not ADDRESS.search(around):
            names.append(Span(start, end, label))
    return Sentence(text, [], names)


def negative_examples(data: Path) -> list[Sentence]:
    """Lines with no capital but their first, which starts a common word: prose and tables alike."""
    texts = [
        record["text"]
        for name in ("en_stream_reuters/all", "en_news_bbc/train")
        for record in records(data, name)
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
