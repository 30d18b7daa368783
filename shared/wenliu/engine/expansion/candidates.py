"""A shard's candidates for completing and correcting a query, counted among the query's matches.

So a candidate fits the other words and the filters, and is in a live document.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from wenliu.core.text.folding import fold
from wenliu.engine.expansion.homophones import frequencies, sound_alikes
from wenliu.engine.expansion.lexicon import Lexicon, lexicon_of
from wenliu.engine.expansion.rewriter import Choices, findings_of
from wenliu.engine.expansion.synonyms import stems_of
from wenliu.engine.index.tokens import tokenize
from wenliu.engine.query.arrays import fill, has_bit
from wenliu.engine.query.codegen import ALTERNATIVE, WHOLE
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.matching import cardinality, match_set, push_phrase
from wenliu.engine.query.program import ANY_TERM, PHRASE, STEP, Program
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.snapshot import Snapshot
from wenliu.engine.query.syntax import Group, Node, Text
from wenliu.engine.query.term_dictionary import END, START, find_terms
from wenliu.native.intrinsics import popcount
from wenliu.native.jit import I64, kernel
from wenliu.nlp.spelling.channel import EDIT
from wenliu.v1.shard_pb2 import Candidate, ProposeWordingsResponse

# A query that finds this many documents is not corrected.
ENOUGH_MATCHES = 3
# Candidates are counted in about so many of the matches.
SAMPLE = 2000
MAX_TYPED, MAX_CANDIDATES = 16, 24
# The letters that a word needs for one edit, for one edit while it is unfinished, and for two.
ONE_EDIT, UNFINISHED_EDIT, TWO_EDITS = 3, 5, 6
_WORD = re.compile(r"[^\W\d_\u2e80-\U0003ffff]{1,40}")
_HAN = re.compile("[\u2e80-\U0003ffff]")
_NO_CODES, _NO_PAYLOADS = np.zeros(0, np.uint16), np.zeros(0, np.uint8)


class _Text(NamedTuple):
    typed: str
    text: str
    channel_score: float


def propose(snapshot: Snapshot, compiled: Callable[[Choices], Query]) -> ProposeWordingsResponse:
    """`compiled` gives the query with these corrections."""
    query, lexicon, answer = compiled(()), lexicon_of(snapshot), ProposeWordingsResponse()
    found = findings_of(query)
    prefixes = {text: lexicon.completions(text, strict) for text, strict in found.prefixes.items()}
    keys = np.concatenate([np.zeros(0, np.int64), *(own.keys for own in prefixes.values())])
    answer.matches, counts = _count_within(snapshot.table, query.program, _each_key(keys), SAMPLE)
    if found.typed and (query.question or answer.matches < ENOUGH_MATCHES):
        texts = [
            _Text(typed, *candidate)
            for typed, unfinished in _suspects(snapshot, found.typed, query.question)
            for candidate in [(typed, 0.0), *_alike(snapshot, lexicon, typed, unfinished).items()]
        ]
        choices: dict[str, tuple[str, ...]] = {}
        for typed, text, _ in texts:
            choices[typed] = (*choices.get(typed, ()), text)[text == typed :]
        if any(choices.values()):
            forgiving = compiled(tuple(choices.items())).program
            sample = 1 << 31 if query.question else SAMPLE
            _, counts = _count_within(snapshot.table, forgiving, _each_key(keys), sample)
            _, own = _count_within(snapshot.table, forgiving, _each_text(texts), sample)
            answer.corrections.extend(
                Candidate(**text._asdict(), documents=count)
                for text, count in zip(texts, own.tolist(), strict=True)
                if count
            )
    for prefix, (own_keys, places, forms) in prefixes.items():
        own, counts = counts[: len(own_keys)], counts[len(own_keys) :]
        best = np.lexsort((own_keys, -own))[: min(np.count_nonzero(own), MAX_CANDIDATES)]
        for at, text in zip(best, lexicon.spell(places[best]), strict=True):
            answer.completions.add(typed=prefix, text=text, documents=own[at])
        for text in forms[:MAX_CANDIDATES]:
            answer.completions.add(typed=prefix, text=text, documents=1)
    return answer


def _suspects(
    snapshot: Snapshot, typed: dict[str, bool], question: bool
) -> Iterator[tuple[str, bool]]:
    """A question always has matches, so only those of its words that have none are suspect."""
    suspects = list(typed.items())[: 8 * MAX_TYPED]
    if question:
        texts = _each_text([_Text("", text, 0) for text, _ in suspects])
        _, counts = _count_within(snapshot.table, Query("").program, texts, 1 << 31)
        suspects = [
            one
            for one, count in zip(suspects, counts, strict=True)
            if not count and " " not in one[0]
        ]
    return islice(suspects, MAX_TYPED)


def _alike(snapshot: Snapshot, lexicon: Lexicon, typed: str, unfinished: bool) -> dict[str, float]:
    found = sound_alikes(snapshot.table, typed, unfinished, MAX_CANDIDATES // 2)
    if " " in typed:
        if typed.count(" ") == 1 and _WORD.fullmatch(joined := typed.replace(" ", "")):
            found[joined] = EDIT
        return found
    # Several words may be joined, as in twenty-one.
    for word in islice(_WORD.finditer(typed) if not _HAN.search(typed) else (), 4):
        before, letters, after = typed[: word.start()], word[0], typed[word.end() :]
        if len(letters) >= ONE_EDIT:
            goes_on = unfinished and not after and len(letters) >= UNFINISHED_EDIT
            near = lexicon.neighbours(
                letters, 1 + (len(letters) >= TWO_EDITS), goes_on, MAX_CANDIDATES
            )
            near |= dict.fromkeys(_splits(snapshot, letters), EDIT)
            found |= {before + text + after: score for text, score in near.items()}
    # What has the same stems is found as it is.
    own, *others = stems_of([typed, *found])
    return {text: found[text] for text, stems in zip(found, others, strict=True) if stems != own}


def _splits(snapshot: Snapshot, word: str) -> list[str]:
    """The word as two that stand side by side in some document."""
    splits = [f"{word[:at]} {word[at:]}" for at in range(2, len(word) - 1)]
    ids = tokenize(fold(splits)).ids
    if not splits or len(ids) != 2 * len(splits):
        return []
    return [splits[at] for at in np.flatnonzero(frequencies(snapshot.table, ids.reshape(-1, 2)))]


def _each_key(keys: I64) -> Program:
    steps = np.zeros(len(keys), STEP)
    steps["op"], steps["first"] = ANY_TERM, np.arange(len(keys))
    return Program(steps, keys, _NO_PAYLOADS, _NO_CODES)


def _each_text(texts: list[_Text]) -> Program:
    """A step for each. A correction must occur as it is spelled, since it will be shown."""
    leaves: list[Node] = [
        Text(text, quoted=text != typed, flags=WHOLE | ALTERNATIVE) for typed, text, _ in texts
    ]
    program = Query("", rewrite=lambda *_: (Group(leaves, True), None)).program
    return program._replace(steps=program.steps[program.steps["op"] <= PHRASE])


@kernel
def _count_within(table: I64, query: Program, each: Program, sample: int) -> tuple[int, I64]:
    """Count the query's first `sample` matches or so, and those among them of each step of `each`.

    A step is one term or a phrase.
    """
    counts, total = np.zeros(len(each.steps), np.int64), 0
    for segment in range(len(table)):
        if total >= sample:
            break
        view, alone = open_view(table, segment), table[segment : segment + 1]
        matches = match_set(
            table, segment, query.steps, find_terms(alone, query.keys)[0], query.codes
        )
        end = 0
        for word in range(len(matches)):
            if total >= sample:
                matches[word] = 0
            elif matches[word]:
                total, end = total + popcount(matches[word]), 64 * word + 64
        if not end:
            continue
        infos, sets = find_terms(alone, each.keys)[0], np.empty((2, len(matches)), np.uint64)
        no_scratch = np.empty((0, 4), np.int64)
        for at in range(len(each.steps)):
            step = each.steps[at]
            if step["op"] == PHRASE:
                fill(sets.reshape(-1), np.uint64(0))
                push_phrase(table, segment, step, infos, each.codes, sets, matches, no_scratch)
                for word in range(len(matches)):
                    sets[1, word] &= matches[word]
                counts[at] += cardinality(sets[1])
                continue
            for posting in range(infos[step["first"], START], infos[step["first"], END]):
                if view.postings.documents[posting] >= end:
                    break
                counts[at] += has_bit(matches, view.postings.documents[posting])
    return total, counts
