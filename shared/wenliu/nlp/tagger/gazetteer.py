"""The shipped gazetteer: lists of names, and word usage classes, as features for taggers."""

from functools import cache

from wenliu.core.models.files import load_shipped
from wenliu.native.jit import U64
from wenliu.native.perfect_hash import build_table
from wenliu.nlp.segmenter.phrases import phrase_entries

# A phrase's value, from the low bits up:
#   8 bits  two each for PER, LOC, ORG and any other name: the dictionaries' confidence
#   3 bits  what our own lists call it
#  10 bits  its class. In Chinese: its tag in jieba (5 bits) and how common it is (2). In English:
#           how often it has a capital in mid-sentence (3), follows an article (2), and follows
#           `to` or a modal (2), and whether it also comes with -ing, -ly and -s (3)
#  10 bits  its cluster of word vectors, from 1
NAME_BITS, LISTED_BITS, CLASS_BITS, CLUSTER_BITS = 8, 3, 10, 10
NAME_MASK = (1 << NAME_BITS) - 1
LISTED_MASK = (1 << LISTED_BITS) - 1
CLASS_SHIFT = NAME_BITS + LISTED_BITS
CLUSTER_SHIFT = CLASS_SHIFT + CLASS_BITS
CAPITALS_MASK = 7

# A listed name is SURE plus the index of its type, unless it is also a common word. A COMMON word
# only looks like a name, or holds one: 张冠李戴, 小米粥. An ENDING is a word such as 集团 or Inc,
# which a firm's short name leaves out.
SURE, MAYBE_PERSON, MAYBE_FIRM, COMMON, ENDING = 1, 4, 5, 6, 7


@cache
def gazetteer() -> U64:
    names = (1 << CLASS_SHIFT) - 1
    return build_table(*phrase_entries(load_shipped("gazetteer"), prefix_mask=names))


@cache
def senses() -> U64:
    """Six bits for what a word's definitions in CC-CEDICT suggest: a verb, a noun, and so on."""
    return build_table(*phrase_entries(load_shipped("senses"), prefix_mask=0))
