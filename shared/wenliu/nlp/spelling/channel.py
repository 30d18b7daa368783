"""The noisy channel: the log probability of each kind of typing error."""

from math import log

EDIT = log(1e-3)
HOMOPHONE, EACH_WRONG_CHARACTER = log(1e-2), log(1e-1)
LEFT_AS_PINYIN = log(1e-1)
FUZZY_PINYIN = log(3e-2)
# That a misspelt word is also unfinished.
UNFINISHED = log(3e-2)
