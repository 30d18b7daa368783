"""Decides once how a query is expanded, so that every shard and every page reads it alike."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC
from math import log

from wenliu.engine.expansion.candidates import ENOUGH_MATCHES
from wenliu.engine.expansion.rewriter import Choices, Findings, Rewriter, findings_of, may_expand
from wenliu.engine.expansion.synonyms import synonyms_of
from wenliu.engine.query.field_syntax import QUOTES
from wenliu.engine.query.syntax import check_length, parse
from wenliu.errors import InvalidInput
from wenliu.native.deadlines import needs_thread
from wenliu.nlp.spelling.channel import EDIT
from wenliu.nlp.spelling.pinyin import syllables
from wenliu.runtime.service import Context
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.field_requests import named_requests
from wenliu_services.search.meaning import read_meaning
from wenliu_services.search.requests import query_of, zone_of
from wenliu_services.search.routing import Route, Router

# For each typed word, so many completions score, and so many corrections match.
SCORED_COMPLETIONS, MAX_CORRECTIONS = 8, 4
# The most that a correction's log probability may fall below the best one's.
MAX_SCORE_GAP = 3.0
# Where a query finds something as it is, shorter words are taken as meant.
_DOUBTED_LETTERS, _DOUBTED_HAN = 5, 3
_SYNTAX = re.compile(rf"[-－:：(（)）{QUOTES}「」『』]")


def while_typing(request: pb.SearchRequest) -> pb.SearchRequest:
    """An unfinished query may be malformed, as `Dune (Dune Chr` is. It is then only its words."""
    if not request.prefix or request.match > pb.MATCH_ALL:
        return request
    check_length(request.query)
    try:
        parse(request.query, UTC)
        return request
    except InvalidInput:
        words = pb.SearchRequest()
        words.CopyFrom(request)
        words.query = _SYNTAX.sub(" ", request.query).lower()
        return words


def expand(
    request: pb.SearchRequest, context: Context, router: Router, route: Route
) -> shard.Expansion | None:
    """None for a query that stands as it is written."""
    expansion = _expand_words(request, context, router, route)
    if request.match == pb.MATCH_MEANING and request.query.strip():
        expansion = expansion or shard.Expansion()
        expansion.meaning.CopyFrom(read_meaning(request, context, router, route))
    return expansion


def _expand_words(
    request: pb.SearchRequest, context: Context, router: Router, route: Route
) -> shard.Expansion | None:
    synonyms = synonyms_of(context.store, request.collection)
    forgiving = (request.prefix or request.fuzzy) and not request.like
    named = (one.query for one in request.queries)
    if not (forgiving or synonyms.longest or may_expand(request.query, request.filter, *named)):
        return None
    unfinished = forgiving and request.prefix and not request.query[-1:].isspace()
    zone, fuzzy = zone_of(request, context), forgiving and request.fuzzy
    rewriter = Rewriter(zone, synonyms, prefix=unfinished, fuzzy=fuzzy)
    found = _findings(request, context, rewriter)
    if found.prefixes or found.typed:
        needs_thread()
        query = shard.ShardQuery(request=request, expansion=_expansion(rewriter, found))
        call = shard.ProposeWordingsRequest(query=query)
        answers = router.ask(route, call, shard.ProposeWordingsResponse)
        completions = _completions(answers)
        corrections = _corrections(answers, completions, request.match == pb.MATCH_ANY)
        rewriter = replace(
            rewriter, fuzzy=bool(corrections), completions=completions, corrections=corrections
        )
        if synonyms.longest:
            # The new words have synonyms too.
            found = _findings(request, context, rewriter)
    needed = found.synonyms or found.prefixes or found.is_relative or rewriter.corrections
    return _expansion(rewriter, found) if needed else None


def _findings(request: pb.SearchRequest, context: Context, rewriter: Rewriter) -> Findings:
    """Of the query, and of the named queries that are counted beside it."""
    found = Findings()
    for own in [request, *named_requests(request)]:
        more = findings_of(query_of(own, context, rewriter))
        found.synonyms |= more.synonyms
        found.prefixes |= more.prefixes
        found.typed |= more.typed
        found.is_relative |= more.is_relative
    return found


def _expansion(rewriter: Rewriter, found: Findings) -> shard.Expansion:
    completions = dict.fromkeys(found.prefixes, ()) | dict(rewriter.completions)
    return shard.Expansion(
        now=round(time.time() * 1000) if found.is_relative else 0,
        synonyms=[{"words": [word], "replacements": own} for word, own in found.synonyms.items()],
        prefix=rewriter.prefix,
        fuzzy=rewriter.fuzzy,
        completions=[{"typed": typed, "words": words} for typed, words in completions.items()],
        corrections=[{"typed": typed, "words": words} for typed, words in rewriter.corrections],
    )


def _summed(candidates: Iterable[shard.Candidate]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for candidate in candidates:
        counts[candidate.typed][candidate.text] += candidate.documents
    return counts


def _completions(answers: list[shard.ProposeWordingsResponse]) -> Choices:
    counts = _summed(one for answer in answers for one in answer.completions)
    return tuple(
        (typed, tuple(sorted(own, key=lambda word: (-own[word], word))[:SCORED_COMPLETIONS]))
        for typed, own in counts.items()
    )


def _corrections(
    answers: list[shard.ProposeWordingsResponse], completions: Choices, question: bool
) -> Choices:
    """The likeliest by the noisy channel, of those that find as much as what was typed."""
    matches = 0 if question else sum(answer.matches for answer in answers)
    if matches >= ENOUGH_MATCHES:
        return ()
    candidates = [one for answer in answers for one in answer.corrections]
    channel = {(one.typed, one.text): one.channel_score for one in candidates}
    completed = {typed for typed, words in completions if set(words) - {typed}}
    chosen = []
    for typed, counts in _summed(candidates).items():
        as_typed = counts.pop(typed, 0)
        shortest = _DOUBTED_HAN if typed[0] in syllables() else _DOUBTED_LETTERS
        if (question and as_typed) or (matches and len(typed) < shortest):
            continue
        scores = {
            text: log(count) + channel[typed, text]
            for text, count in counts.items()
            if count >= as_typed and not (as_typed and channel[typed, text] < EDIT)
            # An unfinished word is no typo, though it may be pinyin.
            if not (typed in completed and text[0] not in syllables())
        }
        best = sorted(scores, key=lambda text: (-scores[text], text))[:MAX_CORRECTIONS]
        if close := tuple(text for text in best if scores[text] > scores[best[0]] - MAX_SCORE_GAP):
            chosen.append((typed, close))
    return tuple(chosen)
