"""The shipped segmenter, tagger and address parser: their scores, and their speed beside rjieba.

python -m tests.benchmarks.segmenting DATA_FOLDER
"""

import gc
import re
import sys
import time
from itertools import accumulate, pairwise
from pathlib import Path

import rjieba

from tests.benchmarks.meters import load
from wenliu import Tagger
from wenliu.core.batch import Batch
from wenliu.core.columns import ENTITIES
from wenliu.core.text.folding import fold
from wenliu.nlp.addresses.parser import parse_address
from wenliu.nlp.addresses.training import score_parts
from wenliu.nlp.segmenter.corpora import read_corpus
from wenliu.nlp.segmenter.scoring import score_spans, score_words
from wenliu.nlp.tagger.scoring import pos_accuracy, score_entities
from wenliu.v1.document_pb2 import Document
from wenliu_services.segmenter.language import detect_languages
from wenliu_services.tagger.names import describe_documents

ARTICLES_A_BATCH = 180


def fastest(*contenders, rounds=3):
    """CPU seconds of each (function, inputs), taking turns so that all meet the same noise."""
    best = [float("inf")] * len(contenders)
    for _ in range(rounds):
        for number, (function, inputs) in enumerate(contenders):
            start = time.process_time()
            for one in inputs:
                function(one)
            best[number] = min(best[number], time.process_time() - start)
    return best


def batches(items, size):
    return [items[first : first + size] for first in range(0, len(items), size)]


def peer_f1(sentences):
    cuts = (pairwise(accumulate(map(len, rjieba.cut(s.text)), initial=0)) for s in sentences)
    words = (
        [w for w in cut if s.text[slice(*w)].strip()]
        for s, cut in zip(sentences, cuts, strict=True)
    )
    return score_spans(words, ([word[:2] for word in s.words] for s in sentences)).f1


def scores(data, tagger):
    for name in ("ud_zh_gsdsimp/dev.conllu.xz", "ud_zh_gsd/dev.conllu.xz"):
        sentences = read_corpus(data / name)
        own = score_words(tagger.segmenter, sentences).f1
        print(f"words, {name}: F1 {own}, rjieba {peer_f1(sentences)}")
    for name in ("ud_zh_gsdsimp/dev_pos_projected.tsv.xz", "ud_en_ewt/dev.conllu.xz"):
        print(f"parts of speech, {name}: {pos_accuracy(tagger, read_corpus(data / name))}")
    for name in (
        "ner_peoples_daily/dev.bio.xz",
        "uner_zh_gsdsimp/dev.iob2.xz",
        "uner_en_ewt/dev.iob2.xz",
    ):
        found = score_entities(tagger, read_corpus(data / name))
        print(
            f"entities, {name}:",
            found["entities"],
            {kind: found[kind].f1 for kind in list(found)[1:]},
        )
    addresses = read_corpus(data / "address_ncap/dev.bio.xz")
    [seconds] = fastest((parse_address, [address.text for address in addresses]), rounds=2)
    print(f"addresses: {score_parts(addresses)}, {seconds / len(addresses) * 1e6:.0f} µs each")


def speeds(articles, english, tagger):
    segmenter = tagger.segmenter
    texts = [article["text"] for article in articles]
    sentences = [sentence for text in texts[:800] for sentence in re.findall("[^。\n]+。", text)]
    grouped = batches(texts, ARTICLES_A_BATCH)
    huge = ["".join(texts)[:1_400_000]]

    def peer_cut(group):
        return [rjieba.cut(text) for text in group]

    def peer_tag(group):
        return [rjieba.tag(text) for text in group]

    def columns(group):
        return tagger.entities(folded := fold(group), segmenter.words(folded))

    for name, ours, theirs, inputs in [
        ("offsets, articles", segmenter.offsets, peer_cut, grouped),
        ("cut_batch, articles", segmenter.cut_batch, peer_cut, grouped),
        ("cut, sentences", segmenter.cut, rjieba.cut, sentences),
        ("cut, headlines", segmenter.cut, rjieba.cut, [article["title"] for article in articles]),
        ("cut, 4 MB", segmenter.cut, rjieba.cut, huge),
        ("cut, 4 MB with no punctuation", segmenter.cut, rjieba.cut, [re.sub(r"\W", "", huge[0])]),
        ("cut_batch, English", segmenter.cut_batch, peer_cut, batches(english, ARTICLES_A_BATCH)),
        ("words and entities as columns", columns, peer_tag, grouped),
        ("tag_batch, no entities", lambda group: tagger.tag_batch(group, False), peer_tag, grouped),
        ("tag_batch", tagger.tag_batch, peer_tag, grouped),
        ("tag, sentences", tagger.tag, rjieba.tag, sentences[:4000]),
    ]:
        ours(inputs[0])
        own, peer = fastest((ours, inputs), (theirs, inputs))
        size = sum(len("".join(one)) for one in inputs) / 1e6
        print(
            f"{name}: {size / own:.1f} M characters/s, rjieba {size / peer:.1f}: {peer / own:.2f}x"
        )


def stages(articles, tagger):
    def segment(documents):
        batch = Batch.of(documents)
        words = tagger.segmenter.words(batch.folded)
        detect_languages(batch.folded, words)
        return batch, words

    def both(documents):
        batch, words = segment(documents)
        batch[ENTITIES] = tagger.entities(batch.folded, words)
        describe_documents(batch)

    documents = [Document(title=article["title"], text=article["text"]) for article in articles]
    for size in (ARTICLES_A_BATCH, 1):
        groups = batches(documents, size)
        timed = fastest(
            (lambda group: Batch.of(group).folded, groups), (segment, groups), (both, groups)
        )
        folding, first, second = (seconds / len(documents) * 1e6 for seconds in timed)
        print(
            f"µs an article, {size} a batch: batch and folding {folding:.0f}, "
            f"segmenter {first - folding:.0f}, tagger {second - first:.0f}"
        )


if __name__ == "__main__":
    folder, shipped = Path(sys.argv[1]), Tagger()
    scores(folder, shipped)
    news = load(folder / "zh_news_thucnews/dev.jsonl.xz")[::4]
    bbc = [article["text"] for article in load(folder / "en_news_bbc/dev.jsonl.xz")]
    gc.freeze()
    speeds(news, bbc, shipped)
    stages(news, shipped)
