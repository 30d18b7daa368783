"""Ways to finish a query, by the probability of the whole."""

import re
from collections.abc import Iterator

import numpy as np

from wenliu.core.text.folding import fold_text
from wenliu.native.jit import Records
from wenliu_services.insights.corpus import highest
from wenliu_services.insights.corrections import LEFT_AS_PINYIN, PIECE
from wenliu_services.insights.vocabulary import Vocabulary

# So many of the last Han characters may be an unfinished word.
MAX_UNFINISHED = 4
# A word that is likelier than this after its context is part of the same expression.
BOUND = 0.5
MAX_BOUND_WORDS = 3
# In log probability, from the likeliest completion.
MAX_BEHIND = 6.0
_CONTEXT = re.compile(r"[\w ]{0,24}$")


def completions(vocabulary: Vocabulary, query: str, limit: int) -> list[str]:
    """The likeliest first. Each keeps what was typed, unless that was pinyin."""
    pieces = list(PIECE.finditer(query.rstrip()))
    if not pieces or not pieces[-1].lastgroup:
        return []
    model, scored = vocabulary.model, []
    # Every way is scored over the same stretch of text, so that the scores compare.
    opening = next(_CONTEXT.finditer(query)).start()
    for cut, words, slip in _ways(vocabulary, query, pieces[-1]):
        context = vocabulary.words_of(fold_text(query[min(opening, cut) : cut]))
        likelihoods = model.probabilities(context, words)
        wanted = vocabulary.telling[words] | (likelihoods > BOUND) & vocabulary.is_han[words]
        if context and cut > pieces[-1].start():
            wanted &= np.isin(words, model.followers(context[-1]))
        before = model.log_probability(context) + slip
        for at in highest(likelihoods * wanted, limit):
            text = _joined(vocabulary, query, cut, [*context, int(words[at])], bool(slip))
            if fold_text(text) != fold_text(query):
                scored.append((before + np.log(likelihoods[at]), text))
    scored.sort(reverse=True)
    close = (text for score, text in scored if score > scored[0][0] - MAX_BEHIND)
    return list(dict.fromkeys(close))[:limit]


def _ways(
    vocabulary: Vocabulary, query: str, last: re.Match[str]
) -> Iterator[tuple[int, Records, float]]:
    """Where the word to offer begins, the words that could stand there, and the cost of a slip."""
    known = vocabulary.words_of(fold_text(last[0]))[-1:]
    for word in known:
        yield len(query), vocabulary.model.followers(word), 0.0
    if last.end() < len(query):
        return
    if last.lastgroup == "latin":
        yield last.start(), vocabulary.by_form.beginning(fold_text(last[0])), 0.0
        yield last.start(), vocabulary.by_sound.beginning(fold_text(last[0])), LEFT_AS_PINYIN
    else:
        for cut in range(max(last.start(), len(query) - MAX_UNFINISHED), len(query)):
            yield cut, vocabulary.by_form.beginning(fold_text(query[cut:])), 0.0


def _joined(vocabulary: Vocabulary, query: str, cut: int, words: list[int], replaces: bool) -> str:
    word = words[-1]
    spelled = vocabulary.spelled[word]
    if not vocabulary.is_han[word]:
        gap = " " * (cut == len(query) and not query[-1].isspace())
        return query + gap + spelled[len(query) - cut :].lower()
    text = query[:cut] + spelled if replaces else query + spelled[len(query) - cut :]
    # Basic words are short: 共和 goes on with 国.
    for _ in range(MAX_BOUND_WORDS):
        followers = vocabulary.model.followers(words[-1])
        bound = followers[vocabulary.model.probabilities(words, followers) > BOUND]
        if not len(bound) or not vocabulary.is_han[bound[0]]:
            break
        words.append(int(bound[0]))
        text += vocabulary.spelled[bound[0]]
    return text
