"""Character classes. The order matters: DIGIT and above are word characters."""

SPACE = 0
PUNCTUATION = 1
SYMBOL = 2
EMOJI = 3
DIGIT = 4
LOWER = 5
UPPER = 6  # a capital in the stored text, which folding has lowered
HAN = 7
UNSPACED = 8  # kana, Hangul, Thai and other scripts that are matched by character, as Han is
