"""A centroid's entries, each one term in 32 bits."""

import numpy as np

# The top 23 bits of the word's hash,
TERM = np.uint32(0xFFFF_FE00)
# whether it is a word of a name,
NAME = np.uint32(0x100)
# and its weight in a unit vector, in 255ths.
WEIGHT = 255
