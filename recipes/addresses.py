"""Train the address parser on the corpus of Li, Lu, Xie and Li."""

import random
import sys
from pathlib import Path

from wenliu.core.models.files import save_shipped
from wenliu.nlp.addresses.parser import LEVEL_PARTS, part_named
from wenliu.nlp.addresses.training import train_parser
from wenliu.nlp.segmenter.corpora import Sentence, read_corpus


def with_typos(addresses: list[Sentence]) -> list[Sentence]:
    """Copies of some, with one character of a division's name wrong."""
    rng = random.Random(0)
    chars = [char for address in addresses for char in address.text if char > "㐀"]
    copies = []
    for address in addresses[::4]:
        if spans := [s for s in address.entities or () if part_named(s.label) in LEVEL_PARTS]:
            at = rng.randrange(*rng.choice(spans)[:2])
            text = address.text[:at] + rng.choice(chars) + address.text[at + 1 :]
            copies.append(address._replace(text=text))
    return copies


if __name__ == "__main__":
    corpus = read_corpus(Path(sys.argv[1]) / "address_ncap/train.bio.xz")
    save_shipped("addresses", train_parser(corpus + with_typos(corpus)))
