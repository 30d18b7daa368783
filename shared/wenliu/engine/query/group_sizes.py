"""How many of a query's matches share each hit's duplicate group."""

import numpy as np

from wenliu.engine.query.arrays import has_bit
from wenliu.engine.query.collector import CANDIDATE
from wenliu.engine.query.matching import ONE, match_within
from wenliu.engine.query.program import open_program
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.term_dictionary import END, START, doc_freq, find_terms
from wenliu.native.jit import I64, U16, inline, kernel
from wenliu.native.memory import from_bytes


@kernel
def count_copies(table: I64, packed: bytes, candidates: bytes) -> I64:
    """For each candidate, the matches of a packed program that are in its group."""
    page, program = from_bytes(candidates, CANDIDATE), open_program(from_bytes(packed, np.int64))
    groups, counts = np.empty(len(page), np.int64), np.zeros(len(page), np.int64)
    for hit in range(len(page)):
        groups[hit] = page[hit]["group"]
    infos = find_terms(table, groups)
    for segment in range(len(table)):
        view, wanted = open_view(table, segment), False
        for hit in range(len(page)):
            info = infos[segment, hit]
            # Usually the hit is alone in its group here, and the query need not be run again.
            if doc_freq(info) == 1:
                document = _members(table, segment, info)[0]
                if view.columns.stamps[document] == page[hit]["stamp"]:
                    counts[hit], info[END] = counts[hit] + 1, info[START]
            wanted |= doc_freq(info) > 0
        if not wanted:
            continue
        members = np.zeros(len(view.live_docs), np.uint64)
        for hit in range(len(page)):
            for document in _members(table, segment, infos[segment, hit]):
                word, bit = document >> 6, ONE << np.uint64(document & 63)
                members[word] |= view.live_docs[word] & bit
        terms = find_terms(table[segment : segment + 1], program.keys)[0]
        matches = match_within(table, segment, program.steps, terms, program.codes, members)
        for hit in range(len(page)):
            for document in _members(table, segment, infos[segment, hit]):
                counts[hit] += has_bit(matches, document)
    return counts


@inline
def _members(table: I64, segment: int, info: I64) -> U16:
    return open_view(table, segment).postings.documents[info[START] : info[END]]
