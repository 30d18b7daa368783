"""The passages of a text that hold most of a query: whole sentences, with their offsets."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from wenliu.core.text.utf16 import Unfolded
from wenliu.engine.query.marking import Phrases, find_marks
from wenliu.errors import InvalidInput
from wenliu.native.jit import F32, I64
from wenliu.v1.search_pb2 import Passage

MAX_PASSAGES = 20
DEFAULT_LENGTH, LENGTHS = 500, range(20, 10_001)
# Later sentences are not read, and further words share columns.
MAX_SENTENCES, MAX_WORDS = 20_000, 64

# A full stop ends no sentence after an initial or a common abbreviation, or before a small letter.
_SENTENCE_END = re.compile(
    r"""[。！？]+[”’」』）)"]*|\n|[!?]+[”’"')]*(?=\s|$|[^\x00-\x7f])"""
    r"|\.(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|No|vs)\.)(?<!\bMrs\.)(?<!\bProf\.)"
    r"""[”’"')]*(?=\s+[^\sa-z])"""
)
_CLAUSE_END = re.compile(r"(?s).*[，、；：,;:\s]")


class Importance(NamedTuple):
    """By row of the phrases."""

    words: I64  # which of the query's words it counts for
    frequencies: F32  # what one occurrence counts as
    weights: F32  # of its word


def check_passages(count: int, length: int) -> None:
    if count > MAX_PASSAGES:
        raise InvalidInput(f"a hit may have {MAX_PASSAGES} passages, not {count:,}")
    if length and length not in LENGTHS:
        raise InvalidInput(f"passage_length must be from {LENGTHS[0]} to {LENGTHS[-1]:,}")


def best_passages(
    text: str, phrases: Phrases, importance: Importance | None, count: int, length: int
) -> list[Passage]:
    """Without `importance`, each phrase is a word that weighs by its length.

    A text with none of the phrases gives its opening.
    """
    length = length or DEFAULT_LENGTH
    if not (spans := list(islice(sentences(text, length), MAX_SENTENCES))):
        return []
    starts, ends = np.array(spans).T
    frequencies, weights = _word_frequencies(text, starts, ends, phrases, importance)
    # A word that is in every sentence does not tell them apart.
    weights *= np.log1p(len(starts) / (np.count_nonzero(frequencies, axis=0) + 1))
    weights /= max(weights.sum(), 1e-9)
    alone = frequencies / (frequencies + 0.5) @ weights
    totals = np.vstack([np.zeros(len(weights)), frequencies.cumsum(axis=0)])
    firsts, passages = np.arange(len(starts)), list[Passage]()
    lasts = ends.searchsorted(starts + length, "right")
    while len(passages) < count:
        inside = totals[lasts] - totals[firsts]
        scores = inside / (inside + 0.5) @ weights
        # Of windows with the same words, the best begins with a sentence that has them.
        first = int(np.argmax(np.where(lasts > firsts, scores + 0.2 * alone, -1)))
        if (last := lasts[first]) == first or (passages and not scores[first]):
            break
        start, end = starts[first], ends[last - 1]
        passages.append(Passage(text=text[start:end], start=start, end=end, score=scores[first]))
        # Other windows stop before this one.
        lasts[:last] = np.maximum(np.minimum(lasts[:last], first), firsts[:last])
    return sorted(passages, key=lambda passage: -passage.score)


def sentences(text: str, longest: int) -> Iterator[tuple[int, int]]:
    """Their spans, without white space. One that is too long is cut at a clause or a space."""
    start = 0
    for stop in (*(end.end() for end in _SENTENCE_END.finditer(text)), len(text)):
        while start < stop:
            end = min(stop, start + longest)
            if end < stop and (clause := _CLAUSE_END.match(text, start + longest // 2, end)):
                end = clause.end()
            if stripped := (own := text[start:end]).strip():
                start += len(own) - len(own.lstrip())
                yield start, start + len(stripped)
            start = end


def _word_frequencies(
    text: str, starts: I64, ends: I64, phrases: Phrases, importance: Importance | None
) -> tuple[F32, F32]:
    """A row for each sentence and a column for each word that occurs, and those words' weights."""
    sizes = (phrases.rows[:, 1] - phrases.rows[:, 0]).astype(np.float32)
    counts = 1 - phrases.rows[:, 4].astype(np.float32)
    importance = importance or Importance(np.arange(len(sizes)), counts, np.sqrt(sizes))
    # Each sentence is marked as a body, after an empty title.
    texts = [part for a, b in zip(starts, ends, strict=True) for part in ("", text[a:b])]
    marks, bounds = find_marks(phrases, Unfolded.of(texts), join=False)
    rows, sentence = marks[:, 2], np.repeat(np.arange(len(starts)), np.diff(bounds[::2]))
    kept = importance.frequencies[rows] > 0
    rows, sentence = rows[kept], sentence[kept]
    words, columns = np.unique(importance.words[rows], return_inverse=True)
    frequencies = np.zeros((len(starts), min(len(words), MAX_WORDS)), np.float32)
    np.add.at(frequencies, (sentence, columns % MAX_WORDS), importance.frequencies[rows])
    weights = np.zeros(frequencies.shape[1], np.float32)
    np.maximum.at(weights, columns % MAX_WORDS, importance.weights[rows])
    return frequencies, weights
