"""Matches a query that requires all its clauses, starting from the postings of its rarest term."""

import numpy as np

from wenliu.engine.index.terms import IN_TITLE
from wenliu.engine.query import program as ops
from wenliu.engine.query.arrays import PADDING, has_bit, indices_at_least
from wenliu.engine.query.phrases import has_phrase, title_of
from wenliu.engine.query.scoring import CachedPayloads, gather_payloads
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.term_dictionary import END, START, doc_freq
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import F32, I64, U16, Records, as_int64, kernel, noalloc
from wenliu.native.memory import reused_scratch
from wenliu.native.overdue import is_overdue

# Cache lines of the next document's forward index to prefetch while one is checked.
_LINES_AHEAD = 12


@kernel
def intersect(
    table: I64,
    segment: int,
    steps: Records,
    infos: I64,
    lead: int,
    into: U16,
    cached: CachedPayloads,
) -> tuple[int, int]:
    """Write to `into` the live documents of the term `lead` that have every term of `steps`.

    Term at a time: each term filters the documents that are left, and its payloads are cached for
    scoring. `steps` must be a conjunction (see `rarest_term`), and `into` and `cached.payloads` as
    long as the lead's postings. Phrases are left to `filter_phrases`.

    Returns the number of documents, and the number of terms cached.
    """
    view, start, end = open_view(table, segment), infos[lead, START], infos[lead, END]
    documents, own = view.postings.documents[start:end], view.postings.payloads[start:end]
    for at in range(len(documents)):
        into[at], cached.payloads[at] = documents[at], own[at]
    cached.starts[0], terms, count = start, 1, len(documents)
    payloads, places = reused_scratch(count, np.uint8), reused_scratch(count + PADDING, np.uint16)
    for at in range(len(steps)):
        step = steps[at]
        if step["op"] == ops.AND:
            continue
        least = np.uint8(IN_TITLE if step["flags"] & ops.TITLE else 1)
        for term in range(step["first"], step["last"]):
            if term % 32 == 31 and is_overdue():
                return 0, terms
            if count and (term != lead or least == IN_TITLE):
                gather_payloads(table, segment, infos[term], into[:count], payloads)
                # A multiplier that moves a payload to its byte, or 0 once the cache is full.
                shift = np.uint64(0)
                if terms < len(cached.starts):
                    cached.starts[terms], shift = infos[term, START], np.uint64(1 << 8 * terms)
                    terms += 1
                count = indices_at_least(payloads[:count], least, places)
                for kept in range(count):
                    place = places[kept]
                    into[kept] = into[place]
                    cached.payloads[kept] = cached.payloads[place] + payloads[place] * shift
    if view.num_docs < view.max_doc:
        size, count = count, 0
        for at in range(size):
            into[count], cached.payloads[count] = into[at], cached.payloads[at]
            count += has_bit(view.live_docs, into[at])
    return count, terms


@kernel
def filter_phrases(
    table: I64, segment: int, steps: Records, infos: I64, codes: U16, documents: U16, scores: F32
) -> int:
    """Move the documents that have every phrase to the front, with their scores, and count them.

    A posting of the phrase's word term confirms it. Otherwise the forward index is searched.
    """
    view, count = open_view(table, segment), np.uint64(len(documents))
    payloads = reused_scratch(len(documents), np.uint8)
    for at in range(len(steps)):
        step = steps[at]
        if step["op"] != ops.PHRASE or not count:
            continue
        needed = IN_TITLE if step["flags"] & ops.TITLE else 0xFF
        has_word_term = (step["flags"] & ops.WORD_TERM) > 0
        if has_word_term:
            gather_payloads(table, segment, infos[step["last"]], documents[:count], payloads)
        for document in documents[:count]:
            prefetch(view.forward_bounds, document)
        phrase, size, count = codes[step["begin"] : step["end"]], as_int64(count), np.uint64(0)
        for place in range(size):
            if (place % 32 == 31 or (at > 8 and not place)) and is_overdue():
                return 0
            document = documents[count] = documents[place]
            scores[count] = scores[place]
            if place + 1 < size and not (has_word_term and payloads[place + 1] & needed):
                following = view.forward_bounds[documents[place + 1]]
                for line in range(_LINES_AHEAD):
                    prefetch(view.forward, following + 32 * line)
            matched = has_word_term and payloads[place] & needed != 0
            if not matched:
                text = view.forward[
                    view.forward_bounds[document] : view.forward_bounds[document + 1]
                ]
                text = title_of(text) if needed == IN_TITLE else text
                matched = has_phrase(text, phrase, (step["flags"] & ops.EXACT) > 0)
            count += np.uint64(matched)
    return as_int64(count)


@noalloc
def rarest_term(steps: Records, infos: I64) -> int:
    """The required term with the fewest postings, or -1 if the steps are not a conjunction."""
    rarest, fewest = -1, 1 << 32
    for at in range(len(steps)):
        op, first, last = steps[at]["op"], steps[at]["first"], steps[at]["last"]
        if op == ops.PHRASE or (op == ops.ANY_TERM and last - first == 1):
            for term in range(first, last):
                if doc_freq(infos[term]) < fewest:
                    rarest, fewest = term, doc_freq(infos[term])
        elif op != ops.AND:
            return -1
    return rarest
