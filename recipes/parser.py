"""Learn the English grammar behind `wenliu parse` from GUM."""

import sys
from pathlib import Path

from wenliu.grammar.pcfg import learn_pcfg
from wenliu.grammar.trees import read_trees
from wenliu.models.files import save_shipped

if __name__ == "__main__":
    save_shipped("parser", learn_pcfg(read_trees(Path(sys.argv[1]) / "trees_gum/train.ptb.xz")))
