"""Build the word vectors: a transformer's vector of each word, reduced, tuned and quantised."""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import Stemmer
from scipy.sparse import csr_array

from recipes import bilingual
from recipes.bilingual import HAN_WORD, Pair, Text
from recipes.contrastive import tune, unit
from wenliu.core.models.files import save_shipped
from wenliu.core.text.folding import fold, fold_text
from wenliu.engine.index.terms import word_sizes
from wenliu.engine.index.tokens import tokenize
from wenliu.engine.index.vectors import (
    DIMENSIONS,
    phrase_hashes,
    phrase_table,
    quantise,
    vocabulary_rows,
)
from wenliu.native.jit import F32, F64, I64, U64, Bools
from wenliu.native.ragged import Ragged
from wenliu.nlp.segmenter.decoding import as_matrix
from wenliu.nlp.segmenter.segmenter import Segmenter

CHINESE_WORDS, ENGLISH_STEMS, LONGEST_WORD = 72_000, 46_000, 4
STEPS, BATCH = 3200, 512
# The kinds of pair that take turns. A crop is a few words of a body, with the words that follow.
TURNS = "sentences", "entries", "zh", "sentences", "entries", "en", "zh crop", "en crop"
BODY_WORDS, CROP_WORDS = 80, 40
_PART = 5000  # texts that are segmented at once


def chinese_words(data: Path, texts: list[str], entries: list[Pair]) -> list[str]:
    counts: Counter[str] = Counter()
    for first in range(0, len(texts), _PART):
        for words in Segmenter().cut_batch(map(fold_text, texts[first : first + _PART])):
            counts.update(words)
    jieba, known = bilingual.jieba_counts(data), {pair.chinese for pair in entries}

    def rank(word: str) -> tuple[float, str]:
        return -(counts[word] + 0.3 * jieba[word] + 1) * (1 if word in known else 0.25), word

    def fits(word: str) -> bool:
        return len(word) <= LONGEST_WORD and bool(HAN_WORD.fullmatch(word))

    common = sorted(filter(fits, {*counts, *jieba, *known}), key=rank)[:CHINESE_WORDS]
    return common + [pair.chinese for pair in bilingual.listed_pairs() if fits(pair.chinese)]


def english_words(texts: list[str], entries: list[Pair]) -> list[str]:
    """The most common spelling of each of the most common stems."""
    glosses = [pair.english for pair in entries * 2 + bilingual.listed_pairs() * 20]
    counts = Counter(re.findall("[A-Za-z]+", " ".join(texts + glosses)))
    stemmer, stems, spellings = Stemmer.Stemmer("english"), Counter[str](), dict[str, str]()
    for word, count in counts.most_common():
        stem = stemmer.stemWord(word.lower())
        stems[stem] += count
        spellings.setdefault(stem, word)
    return [spellings[stem] for stem, _ in stems.most_common(ENGLISH_STEMS)]


def taught(words: list[str], cache: Path) -> F32:
    """The teacher's vectors. `cache` keeps them for the next build."""
    known = dict(zip(*np.load(cache).values(), strict=True)) if cache.exists() else {}
    if new := [word for word in words if word not in known]:
        from recipes.teacher import teacher_vectors

        known.update(zip(new, teacher_vectors(new).astype(np.float16), strict=True))
        np.savez(cache, words=list(known), vectors=list(known.values()))
    return np.array([known[word] for word in words], np.float32)


def reduced(vectors: F32, shares: F64, chinese: Bools) -> F32:
    """Centred for each language, then whitened on the principal components of common words."""
    vectors, weights = unit(vectors), np.sqrt(shares, dtype=np.float32)
    for language in chinese, ~chinese:
        vectors[language] -= np.average(vectors[language], 0, weights[language])
    common = shares > 1e-6
    variances, axes = np.linalg.eigh((vectors[common].T * weights[common]) @ vectors[common])
    vectors = vectors @ (axes / np.sqrt(variances.clip(1e-9)))[:, -DIMENSIONS:]
    # A word that is far from the centre says more, so it keeps part of its length.
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled: F32 = vectors / np.sqrt(norms * norms.mean())
    return scaled


def rows_of(texts: Sequence[str], table: U64) -> Ragged:
    rows, counts = [], []
    for first in range(0, len(texts), _PART):
        folded = fold(texts[first : first + _PART])
        tokens, words = tokenize(folded), Segmenter().words(folded)
        sizes = word_sizes(
            tokens.starts, tokens.bounds, folded.bounds, as_matrix(words), words.bounds
        )
        own, bounds = vocabulary_rows(tokens.ids, sizes, tokens.bounds, table)
        rows.append(own)
        counts.append(np.diff(bounds))
    return Ragged.of(np.concatenate(rows), np.concatenate(counts))


def batches(pairs: dict[str, list[Ragged]], idf: F32) -> Iterator[csr_array]:
    random = np.random.default_rng(0)
    lengths = {kind: np.diff([side.bounds for side in sides]) for kind, sides in pairs.items()}
    usable = {}
    for turn in TURNS:
        kind, *crop = turn.split()
        left, right = lengths[kind]
        usable[turn] = np.flatnonzero((right > 24 * (len(kind) == 2)) & ((left > 0) | bool(crop)))
    for step in range(STEPS):
        kind, *crop = (turn := TURNS[step % len(TURNS)]).split()
        chosen = random.choice(usable[turn], BATCH, replace=False)
        (first, second), (left, right) = pairs[kind], lengths[kind][:, chosen]
        starts = first.bounds[chosen], second.bounds[chosen]
        if crop:
            first, left = second, random.integers(2, 10, BATCH)
            spare, right = right - left, np.minimum(right - left, CROP_WORDS)
            start = starts[1] + random.integers(0, spare - right + 1)
            starts = start, start + left - left // 3
        right = np.minimum(right, BODY_WORDS)
        sides = first.items[_ranges(starts[0], left)], second.items[_ranges(starts[1], right)]
        rows, bounds = Ragged.of(np.concatenate(sides), np.concatenate([left, right]))
        yield csr_array((idf[rows], rows, bounds), (2 * BATCH, len(idf)))


def _ranges(starts: I64, sizes: I64) -> I64:
    places: I64 = np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
    return places


def main(data: Path, cache: Path) -> None:
    sentences, senses = bilingual.sentence_pairs(data), list(bilingual.dictionary_pairs(data))
    texts: dict[str, Sequence[Pair | Text]] = {
        "sentences": sentences,
        "entries": [pair for pair, place in senses if place < 4] + bilingual.listed_pairs() * 5,
        **{language: bilingual.monolingual(data, language) for language in ("zh", "en")},
    }
    entries = [pair for pair, _ in senses]
    words = chinese_words(data, [*map(" ".join, texts["zh"]), *(p[0] for p in sentences)], entries)
    words += english_words([*map(" ".join, texts["en"]), *(p[1] for p in sentences)], entries)
    words = [words[at] for at in np.sort(np.unique(phrase_hashes(words), return_index=True)[1])]
    table, chinese = phrase_table(words), np.array([not word.isascii() for word in words])
    pairs = {
        kind: [rows_of([pair[side][:2500] for pair in own], table) for side in (0, 1)]
        for kind, own in texts.items()
    }
    shares = np.zeros(len(words))
    for side, (name, language) in enumerate((("zh", chinese), ("en", ~chinese))):
        used = np.concatenate([rows.items for rows in (*pairs[name], pairs["sentences"][side])])
        counts = np.bincount(used, minlength=len(words))[language] + 1
        shares[language] = counts / counts.sum()
    # As if documents had a hundred words.
    idf = np.log1p(1 / (100 * shares + 3e-4), dtype=np.float32)
    vectors = reduced(taught(words, cache), shares, chinese)
    vectors = tune(vectors, batches(pairs, idf), rate=0.6, damping=0.5)
    weights = idf * np.linalg.norm(vectors, axis=1)
    order = np.argsort(-shares, kind="stable")
    arrays = {
        "words": np.frombuffer("\n".join(words[at] for at in order).encode(), np.uint8),
        "codes": quantise(unit(vectors[order])),
        "weights": np.rint(weights[order] * 255 / weights.max()).astype(np.uint8),
    }
    save_shipped("vectors", arrays)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
