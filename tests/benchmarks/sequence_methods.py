"""Every way to train a segmenter or tagger: the table in docs/measurements.md.

python -m tests.benchmarks.sequence_methods DATA_FOLDER
"""

import sys
import time
from pathlib import Path

from tests.benchmarks.meters import load
from tests.benchmarks.segmenting import batches, fastest, peer_f1
from wenliu import Segmenter, Tagger
from wenliu.nlp.segmenter.corpora import read_corpus
from wenliu.nlp.segmenter.scoring import score_words
from wenliu.nlp.segmenter.segmenter import parse_segmenter
from wenliu.nlp.segmenter.training import METHODS, train_segmenter
from wenliu.nlp.sequence.training import CHAIN_METHODS
from wenliu.nlp.tagger.scoring import pos_accuracy, score_entities
from wenliu.nlp.tagger.tagger import parse_tagger
from wenliu.nlp.tagger.training import train_tagger

# People's Daily is nine times the size of GSDSimp, and needs fewer passes.
DAILY_EPOCHS = 8


def main(data):
    def split(pattern):
        return [read_corpus(data / pattern.format(part)) for part in ("train", "dev")]

    gsd = read_corpus(data / "ud_zh_gsdsimp/train.seg.xz")
    gsd_dev = read_corpus(data / "ud_zh_gsdsimp/dev.conllu.xz")
    daily, daily_dev = split("pd1998/{}.pos.xz")
    tags, tags_dev = split("ud_zh_gsdsimp/{}_pos_projected.tsv.xz")
    names, names_dev = split("uner_zh_gsdsimp/{}.iob2.xz")
    news = [article["text"] for article in load(data / "zh_news_thucnews/dev.jsonl.xz")[::20]]

    print("method | GSDSimp F1 | pd1998 F1 | M characters/s | training, s | POS | entity F1")
    for method in METHODS:
        start = time.process_time()
        model = train_segmenter(gsd, method)
        training = time.process_time() - start
        segmenter = Segmenter(model=parse_segmenter(model))
        [seconds] = fastest((segmenter.offsets, batches(news, 90)))
        row = [
            score_words(segmenter, gsd_dev).f1,
            word_f1(train_segmenter(daily, method, DAILY_EPOCHS), daily_dev),
            sum(map(len, news)) / seconds / 1e6,
            training,
        ]
        if method in CHAIN_METHODS:
            tagger = Tagger(model=parse_tagger(train_tagger(tags + names, method)))
            row += [
                pos_accuracy(tagger, tags_dev),
                score_entities(tagger, names_dev)["entities"].f1,
            ]
        print(method, *(f"{figure:.1f}" for figure in row), sep=" | ", flush=True)
    print("rjieba", peer_f1(gsd_dev), peer_f1(daily_dev), sep=" | ")

    few, plain = daily[:100], [sentence.text for sentence in daily[100:4000]]
    counted, adapted = (train_segmenter(few, "hmm", unlabelled=texts) for texts in ([], plain))
    print("hmm on 100 paragraphs:", word_f1(counted, daily_dev))
    print("after Baum-Welch on 3,900 more:", word_f1(adapted, daily_dev))


def word_f1(model, sentences):
    return score_words(Segmenter(model=parse_segmenter(model)), sentences).f1


if __name__ == "__main__":
    main(Path(sys.argv[1]))
