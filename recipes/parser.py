"""Learn the English grammar behind `wenliu parse` from GUM."""

import sys
from pathlib import Path

from wenliu.core.models.files import save_shipped
from wenliu_services.tagger.grammar.pcfg import learn_pcfg
from wenliu_services.tagger.grammar.trees import read_trees

if __name__ == "__main__":
    save_shipped("parser", learn_pcfg(read_trees(Path(sys.argv[1]) / "trees_gum/train.ptb.xz")))
