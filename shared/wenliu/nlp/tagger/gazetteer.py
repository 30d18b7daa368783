"""The shipped gazetteer: lists of names, and word usage classes, as features for taggers."""

from functools import cache

from wenliu.core.models.files import load_shipped
from wenliu.native.jit import U64
from wenliu.native.perfect_hash import build_table
from wenliu.nlp.segmenter.phrases import phrase_entries

# A phrase's value, from the low bits up:
#   8 bits  two each for PER, LOC, ORG and any other name: the lists' confidence
#  10 bits  its class. In Chinese: its tag in jieba (5 bits) and how common it is (2). In English:
#           how often it has a capital in mid-sentence (3), follows an article (2), and follows
#           `to` or a modal (2), and whether it also comes with -ing, -ly and -s (3)
#   6 bits  what its definitions in CC-CEDICT suggest: a verb, a noun, an adjective, and so on
NAME_BITS = 8
NAME_MASK = (1 << NAME_BITS) - 1
CLASS_BITS = 10
SENSE_SHIFT = NAME_BITS + CLASS_BITS
CAPITALS_MASK = 7


@cache
def gazetteer() -> U64:
    return build_table(*phrase_entries(load_shipped("gazetteer"), prefix_mask=NAME_MASK))
