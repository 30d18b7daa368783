"""The shipped dictionary of Chinese words, which every segmenter and tagger draws features from."""

from functools import cache

from wenliu.core.models.files import load_shipped
from wenliu.native.jit import U32, U64
from wenliu.native.perfect_hash import build_table
from wenliu.nlp.segmenter.phrases import phrase_entries

# A word's value, from the low bits up. The first three fields are its class, which models see.
#   3 bits  how common it is, 0 if jieba does not count it
#   4 bits  its part of speech in jieba's dictionary, as an index of TAGS
#   2 bits  in CC-CEDICT as a common word (1), as a name (2), or both
#   6 bits  how common it is, more finely: LEVELS_PER_DOUBLING * log2(count)
TAG_SHIFT = 3
CEDICT_SHIFT = 7
CLASS_BITS = 9
CLASS_MASK = (1 << CLASS_BITS) - 1
LEVELS_PER_DOUBLING, LEVEL_MASK = 2, 63
VALUE_BITS = CLASS_BITS + 6
TAGS = ("", "n", "v", "a", "d", "m", "r", "t", "i", "l", "nr", "nrt", "ns", "nt", "nz", "j")
# The class of well-known names that stay whole. No other word has it: no pronoun is only a name.
WHOLE_NAME = TAGS.index("r") << TAG_SHIFT | 2 << CEDICT_SHIFT


@cache
def lexicon_entries() -> tuple[U64, U32]:
    return phrase_entries(load_shipped("lexicon"))


@cache
def lexicon() -> U64:
    return build_table(*lexicon_entries())
