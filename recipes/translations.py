"""Build the table of translations (IBM Model 1, both ways) and of words with near vectors."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import Stemmer
from scipy.sparse import coo_array, csr_array, diags_array, vstack

from recipes.bilingual import Pair, dictionary_pairs, jieba_counts, listed_pairs, sentence_pairs
from recipes.contrastive import unit
from wenliu.core.models.files import Arrays, load_shipped, save_shipped
from wenliu.core.text.folding import fold_text
from wenliu.engine.index.vectors import dequantise, phrase_hashes, read_phrases
from wenliu.engine.meaning.translations import WEIGHT_STEPS, stop_words
from wenliu.native.jit import F32, F64, I64, U8
from wenliu.nlp.segmenter.segmenter import Segmenter

ITERATIONS = 6
LONGEST_SENTENCE = 80  # in words
LONGEST_GLOSS = 3
LISTED_WEIGHT = 5.0  # a listed term counts as this many sentences
MAX_TRANSLATIONS, MAX_NEIGHBOURS = 10, 6
# A translation needs this weight, this share of the likeliest one's count, and this cosine.
MIN_WEIGHT, MIN_SHARE, MIN_COSINE = 0.12, 0.02, 0.15
# In each language, so many words get neighbours: those of a cosine above NEAR.
COMMON_WORDS = {False: 35_000, True: 20_000}  # Chinese, English
NEAR, NEIGHBOUR_WEIGHT = 0.45, 0.8
# A word's own counts are smoothed with this many of its stem's. It gets its own translations if
# this share of them then differs from the stem's, as those of "earnings" do from "earn".
STEM_COUNTS, MIN_DIFFERENCE = 4, 0.15
_ENGLISH_WORD = re.compile(r"[^\W\d_]+|\d+")


class Phrases:
    """Numbers words and phrases of both languages, as the index would tell them apart."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, ...], int] = {(): 0}  # 0 is the empty word of Model 1
        self._spellings: dict[int, Counter[str]] = defaultdict(Counter)
        self._known: dict[str, int] = {}
        self._stemmer = Stemmer.Stemmer("english")
        self.forms = {"": 0}  # English words as they are inflected

    def __len__(self) -> int:
        return len(self._numbers)

    def number(self, text: str) -> int:
        if text not in self._known:
            stems = tuple(self._stemmer.stemWords(_ENGLISH_WORD.findall(fold_text(text))))
            self._known[text] = self._numbers.setdefault(stems, len(self._numbers))
        self._spellings[self._known[text]][text] += 1
        return self._known[text]

    def form(self, text: str) -> int:
        """0 unless it is one English word."""
        word = text.lower() if text.isascii() and text.isalpha() else ""
        return self.forms.setdefault(word, len(self.forms))

    def spelling(self, number: int) -> str:
        return self._spellings[number].most_common(1)[0][0]


class Links(NamedTuple):
    """How often a Chinese phrase translates an English one, in one of its forms."""

    counts: F64
    chinese: I64
    english: I64
    forms: I64


def english_words(text: str) -> list[str]:
    return _ENGLISH_WORD.findall(re.sub(r"['’]s\b", "", text))


def model_one(sources: I64, targets: I64, groups: I64, pairs: I64, weights: F64) -> F64:
    """The probability of each link, by expectation maximisation.

    A link joins a source word to a target word of one sentence pair. The links of one target word
    share a number in `groups`, and those between the same two words a number in `pairs`.
    """
    source_of = np.zeros(pairs.max() + 1, np.int64)
    source_of[pairs] = sources
    table = np.ones(len(source_of))
    for _ in range(ITERATIONS):
        links = table[pairs] * (targets > 0)
        links /= np.bincount(groups, links)[groups] + 1e-30
        counts = np.bincount(pairs, links * weights)
        # The added count keeps a rare word from claiming every word of its sentence.
        table = counts / (np.bincount(source_of, counts)[source_of] + 1)
    return links


def aligned_links(texts: list[Pair], weights: list[float], phrases: Phrases) -> Links:
    """Of the words that both directions align."""
    chinese = Segmenter().cut_batch(fold_text(pair.chinese) for pair in texts)
    words: tuple[list[int], list[int]] = [], []
    forms: list[int] = []
    sizes = np.zeros((2, len(texts)), np.int64)
    for number, (own, pair) in enumerate(zip(chinese, texts, strict=True)):
        for side, sentence in enumerate((own, english_words(pair.english))):
            known = [word for word in sentence[:LONGEST_SENTENCE] if word.isalpha()]
            words[side].extend([0, *map(phrases.number, known)])
            forms += [0, *map(phrases.form, known)] if side else []
            sizes[side, number] = 1 + len(known)
    starts, links = sizes.cumsum(1) - sizes, sizes.prod(0)
    text = np.repeat(np.arange(len(texts)), links)
    within = np.divmod(np.arange(len(text)) - (links.cumsum() - links)[text], sizes[1, text])
    at_zh, at_en = starts[0, text] + within[0], starts[1, text] + within[1]
    zh, en, weight = np.array(words[0])[at_zh], np.array(words[1])[at_en], np.array(weights)[text]
    pairs = np.unique(zh << 32 | en, return_inverse=True)[1]
    both = model_one(zh, en, at_en, pairs, weight) * model_one(en, zh, at_zh, pairs, weight)
    kept = both > 1e-4
    counts = np.sqrt(both[kept]) * weight[kept]
    return Links(counts, zh[kept], en[kept], np.array(forms)[at_en[kept]])


def all_links(data: Path) -> tuple[Phrases, Links]:
    """By alignment, and as whole entries."""
    common, phrases = jieba_counts(data), Phrases()
    # A dictionary entry counts for more if its word is common, and its gloss comes early.
    entries = [
        (pair, (0.02 * common[pair.chinese] + 0.1) ** 0.5 / (1 + 0.3 * place))
        for pair, place in dictionary_pairs(data)
    ]
    entries += [(pair, LISTED_WEIGHT) for pair in listed_pairs()]
    texts, weights = zip(*entries, *((pair, 1.0) for pair in sentence_pairs(data)), strict=True)
    aligned = aligned_links(list(texts), list(weights), phrases)
    whole = [
        (weight, *map(phrases.number, pair), phrases.form(pair.english))
        for pair, weight in entries
        if weight == LISTED_WEIGHT or len(english_words(pair.english)) <= LONGEST_GLOSS
    ]
    return phrases, Links._make(map(np.append, aligned, zip(*whole, strict=True)))


def distinct_forms(links: Links, counts: csr_array) -> tuple[I64, I64, F64, csr_array]:
    """The forms that differ from their stems, those stems, the share of translations that the two
    have in common, and the forms' counts on the stems' scale."""
    shape = links.forms.max() + 1, counts.shape[1]
    own = coo_array((links.counts, (links.forms, links.chinese)), shape).tocsr()
    stems = np.zeros(shape[0], np.int64)
    stems[links.forms] = links.english
    totals = counts.sum(1)[stems].clip(1e-9)
    usual = diags_array(1 / totals) @ counts[stems]
    smoothed = diags_array(1 / (own.sum(1) + STEM_COUNTS)) @ (own + STEM_COUNTS * usual)
    differences = abs(smoothed - usual).sum(1) / 2
    forms = np.flatnonzero(differences[1:] >= MIN_DIFFERENCE) + 1
    return (
        forms,
        stems[forms],
        1 - differences[forms],
        (diags_array(totals) @ smoothed).tocsr()[forms],
    )


def translations(both: coo_array, rows: I64, vectors: F32) -> csr_array:
    """Each source's translations, with weights of at most 1. `rows` index `vectors`, or are -1.

    `both` has a row of counts for each phrase, and then for each form.
    """
    (sources, targets), totals = both.coords, both.sum(1)
    parts = np.array_split(rows[np.array(both.coords)], 100, axis=1)
    cosines = np.concatenate([np.einsum("ij,ij->i", *vectors[part]) for part in parts])
    cosines[(rows[sources] < 0) | (rows[targets] < 0)] = 0.5
    # A translation must be likely in both directions, and near by its vector.
    weights = both.data**0.4 * (both.data / totals[targets]) ** 0.3 * cosines.clip(0) ** 0.5
    best = np.full(len(totals), 1e-9)
    np.maximum.at(best, sources, weights)
    weights /= best[sources]
    likeliest = both.max(1).toarray()[sources]
    kept = (weights >= MIN_WEIGHT) & (both.data >= MIN_SHARE * likeliest) & (cosines > MIN_COSINE)
    return coo_array((weights[kept], (sources[kept], targets[kept])), both.shape).tocsr()


def neighbours(words: list[str], vectors: F32) -> Iterator[tuple[int, int, float]]:
    """For each common word, the nearest of its language. The words are the commonest first."""
    for is_english, common in COMMON_WORDS.items():
        rows = np.flatnonzero([word.isascii() == is_english for word in words])[:common]
        for first in range(0, len(rows), 1000):
            cosines = vectors[rows[first : first + 1000]] @ vectors[rows].T
            for source, target in zip(*np.nonzero(cosines > NEAR), strict=True):
                nearness = (cosines[source, target] - NEAR) / (1 - NEAR)
                one, other = words[rows[first + source]], words[rows[target]]
                # Names are near to others of their kind: Monday to Thursday, Japan to Korea.
                if one[:4] == other[:4] or not (one[0].isupper() or other[0].isupper()):
                    yield rows[first + source], rows[target], NEIGHBOUR_WEIGHT * nearness


def build(numbered: Phrases, links: Links) -> Arrays:
    model = load_shipped("vectors")
    words, vectors = read_phrases(model["words"]), unit(dequantise(model["codes"]))
    # Phrases are numbered again by their hashes, since words with vectors join them.
    phrases = [*words, "", *map(numbered.spelling, range(1, len(numbered)))]
    hashes = phrase_hashes(phrases)
    _, firsts, places = np.unique(hashes, return_index=True, return_inverse=True)
    own = firsts[places][len(words) :]
    counts = coo_array((links.counts, (links.chinese, links.english)), (len(own),) * 2)
    counts = (counts + counts.T).tocsr()
    forms, stems, overlaps, form_counts = distinct_forms(links, counts)
    rows = np.append(own, own[stems])
    rows[rows >= len(words)] = -1
    table = translations(vstack([counts, form_counts]).tocoo(), rows, vectors).tocoo()
    # Forms are numbered after all phrases.
    sources = np.append(own, len(phrases) + np.arange(len(forms)))[table.coords[0]]
    found = zip(sources.tolist(), own[table.coords[1]].tolist(), table.data, strict=True)
    # Both kinds have their own limit, so that neighbours do not displace translations.
    choices: dict[tuple[int, int], dict[int, float]] = defaultdict(dict)
    unusable = np.isin(
        np.append(hashes, hashes[own[stems]]), [*stop_words(), *phrase_hashes([""])]
    ).tolist()
    for most, triples in (MAX_TRANSLATIONS, found), (MAX_NEIGHBOURS, neighbours(words, vectors)):
        for source, target, weight in triples:
            if source != target and weight > 0.08 and not (unusable[source] or unusable[target]):
                choices[source, most][target] = weight
    spelled, form_numbers = list(numbered.forms), {}
    for number, form, stem, overlap in zip(count(len(phrases)), forms, own[stems], overlaps):
        if (number, MAX_TRANSLATIONS) in choices:
            form_numbers[spelled[form]] = number
            # The neighbours of "good" are hardly those of "goods".
            near = choices.get((stem, MAX_NEIGHBOURS), {}).items()
            choices[number, MAX_NEIGHBOURS] = {one: weight * overlap for one, weight in near}
    entries: dict[int, dict[int, float]] = defaultdict(dict)
    for (source, most), targets in choices.items():
        entries[source] |= Counter(targets).most_common(most)
    used = sorted({*entries, *(target for own in entries.values() for target in own)})
    renumbered = {number: place for place, number in enumerate(used)}
    listed = [sorted(entries[number].items(), key=lambda pair: -pair[1]) for number in used]
    return {
        "phrases": _lines(phrases[number] for number in used if number < len(phrases)),
        "forms": _lines(form_numbers),
        "counts": np.array([*map(len, listed)], np.uint8),
        "targets": np.array([renumbered[target] for row in listed for target, _ in row], np.uint32),
        "weights": np.array([round(w * WEIGHT_STEPS) for row in listed for _, w in row], np.uint8),
    }


def _lines(texts: Iterable[str]) -> U8:
    return np.frombuffer("\n".join(texts).encode(), np.uint8)


if __name__ == "__main__":
    save_shipped("translations", build(*all_links(Path(sys.argv[1]))))
