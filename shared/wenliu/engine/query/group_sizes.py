"""How many documents share each of some duplicate groups."""

import numpy as np

from wenliu.engine.query.term_dictionary import doc_freq, find_terms
from wenliu.native.jit import I64, kernel


@kernel
def count_postings(table: I64, groups: I64) -> I64:
    """Over all segments, deleted documents included."""
    infos, counts = find_terms(table, groups), np.zeros(len(groups), np.int64)
    for segment in range(len(table)):
        for group in range(len(groups)):
            counts[group] += doc_freq(infos[segment, group])
    return counts
