"""Train the segmenter on UD Chinese GSDSimp."""

import sys
from pathlib import Path

from wenliu.core.models.files import save_shipped
from wenliu.nlp.segmenter.corpora import read_corpus
from wenliu.nlp.segmenter.training import train_segmenter

if __name__ == "__main__":
    sentences = read_corpus(Path(sys.argv[1]) / "ud_zh_gsdsimp/train.seg.xz")
    save_shipped("segmenter", train_segmenter(sentences))
