"""Query completion, ranked by the n-gram probability of the whole query."""

import re
from collections.abc import Iterator

import numpy as np

from wenliu.core.text.folding import fold_text
from wenliu.native.jit import Records
from wenliu.nlp.spelling.channel import LEFT_AS_PINYIN
from wenliu_services.insights.corpus import highest
from wenliu_services.insights.corrections import QUERY_TOKEN
from wenliu_services.insights.vocabulary import Vocabulary

# Up to this many trailing Han characters may be an unfinished word.
MAX_UNFINISHED = 4
# A word with a higher probability than this after its context is part of a collocation.
COLLOCATION_PROBABILITY = 0.5
MAX_COLLOCATION_WORDS = 3
# The most that a completion's log probability may fall below the best one's.
MAX_SCORE_GAP = 6.0
_CONTEXT = re.compile(r"[\w ]{0,24}$")


def completions(vocabulary: Vocabulary, query: str, limit: int) -> list[str]:
    """The likeliest first. Each keeps what was typed, unless that was pinyin."""
    pieces = list(QUERY_TOKEN.finditer(query.rstrip()))
    if not pieces or not pieces[-1].lastgroup:
        return []
    model, scored = vocabulary.model, []
    # Every candidate is scored over the same span of text, so that scores are comparable.
    opening = next(_CONTEXT.finditer(query)).start()
    for cut, words, channel_score in _candidates(vocabulary, query, pieces[-1]):
        context = vocabulary.words_of(fold_text(query[min(opening, cut) : cut]))
        likelihoods = model.probabilities(context, words)
        wanted = (
            vocabulary.telling[words]
            | (likelihoods > COLLOCATION_PROBABILITY) & vocabulary.is_han[words]
        )
        if context and cut > pieces[-1].start():
            wanted &= np.isin(words, model.followers(context[-1]))
        before = model.log_probability(context) + channel_score
        for at in highest(likelihoods * wanted, limit):
            text = _completed_text(
                vocabulary, query, cut, [*context, int(words[at])], bool(channel_score)
            )
            if fold_text(text) != fold_text(query):
                scored.append((before + np.log(likelihoods[at]), text))
    scored.sort(reverse=True)
    close = (text for score, text in scored if score > scored[0][0] - MAX_SCORE_GAP)
    return list(dict.fromkeys(close))[:limit]


def _candidates(
    vocabulary: Vocabulary, query: str, last: re.Match[str]
) -> Iterator[tuple[int, Records, float]]:
    """Yield where a completing word starts, the candidate words, and the channel's log cost."""
    known = vocabulary.words_of(fold_text(last[0]))[-1:]
    for word in known:
        yield len(query), vocabulary.model.followers(word), 0.0
    if last.end() < len(query):
        return
    if last.lastgroup == "latin":
        yield last.start(), vocabulary.by_form.with_prefix(fold_text(last[0])), 0.0
        yield last.start(), vocabulary.by_pinyin.with_prefix(fold_text(last[0])), LEFT_AS_PINYIN
    else:
        for cut in range(max(last.start(), len(query) - MAX_UNFINISHED), len(query)):
            yield cut, vocabulary.by_form.with_prefix(fold_text(query[cut:])), 0.0


def _completed_text(
    vocabulary: Vocabulary, query: str, cut: int, words: list[int], replaces: bool
) -> str:
    word = words[-1]
    spelled = vocabulary.spelled[word]
    if not vocabulary.is_han[word]:
        gap = " " * (cut == len(query) and not query[-1].isspace())
        return query + gap + spelled[len(query) - cut :].lower()
    text = query[:cut] + spelled if replaces else query + spelled[len(query) - cut :]
    # Basic words are short: 共和 goes on with 国.
    for _ in range(MAX_COLLOCATION_WORDS):
        followers = vocabulary.model.followers(words[-1])
        collocates = followers[
            vocabulary.model.probabilities(words, followers) > COLLOCATION_PROBABILITY
        ]
        if not len(collocates) or not vocabulary.is_han[collocates[0]]:
            break
        words.append(int(collocates[0]))
        text += vocabulary.spelled[collocates[0]]
    return text
