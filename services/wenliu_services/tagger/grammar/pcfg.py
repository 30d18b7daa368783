"""A probabilistic grammar learnt from a treebank, and the most probable tree of a sentence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import log
from typing import NamedTuple

import numpy as np
import orjson

from wenliu.core.models.files import Arrays
from wenliu.errors import InvalidInput
from wenliu.native.jit import F64
from wenliu_services.tagger.grammar.earley import SPAN, Budget, Chart, parse
from wenliu_services.tagger.grammar.network import NetworkBuilder
from wenliu_services.tagger.grammar.trees import ROOT, Tree, escaped

MAX_WORDS = 150
BUDGET = Budget(steps=1_000_000_000, items=8_000_000)
STOP = ""  # follows the last child of a rule
# Words seen at most this often train the model of unknown words.
MAX_RARE_COUNT = 2
# The weight, as a count, of the tag distribution of a word's signature.
SIGNATURE_PRIOR = 0.5
MIN_TAG_PROBABILITY = 3e-4


class Parsed(NamedTuple):
    tree: Tree
    log_probability: float | None  # none if the grammar has no tree, and this one is flat


def learn_pcfg(trees: Iterable[Tree], history: int = 2, parents: bool = True) -> Arrays:
    """Count rules, with horizontal Markovisation of order `history` and parent annotation.

    With a long history and no parents, this is the treebank's own rules by relative frequency.
    """
    rule_counts: Counter[tuple[str, tuple[str, ...], str]] = Counter()
    words: Counter[tuple[str, str]] = Counter()

    def count(node: Tree, symbol: str) -> None:
        if node.word:
            words[node.word, symbol] += 1
            return
        below = [_annotated(child, node) if parents else child.label for child in node.children]
        for at, following in enumerate([*below, STOP]):
            rule_counts[symbol, tuple(below[max(at - history, 0) : at]), following] += 1
        for child, own in zip(node.children, below, strict=True):
            count(child, own)

    for tree in trees:
        count(tree, ROOT)
    if not words:
        raise InvalidInput("there are no trees to learn from")
    counts = {
        "history": history,
        "moves": sorted(rule_counts.items()),
        "words": sorted(words.items()),
    }
    return {"counts": np.frombuffer(orjson.dumps(counts), np.uint8)}


def _annotated(node: Tree, parent: Tree) -> str:
    """The label with its parent's and a state split: a VP's verb form, a flat NP, an S with no
    NP.
    """
    mark = ""
    if node.label == "VP":
        verb = next((c.label for c in node.children if c.label[:2] in ("VB", "TO", "MD")), "")
        mark = "finite" if verb in ("VBD", "VBP", "VBZ", "MD") else verb
    elif node.label == "NP":
        mark = "flat" if all(child.word for child in node.children) else ""
    elif node.label == "S":
        mark = "bare" if all(child.label != "NP" for child in node.children) else ""
    return f"{node.label} {parent.label} {mark}"


def _signatures(word: str) -> list[str]:
    """Unknown-word signatures of shape and suffix, from the most general to the most specific."""
    shape = f"{word[:1].isupper():d}{word.isalpha():d}{any(map(str.isdigit, word)):d}"
    return ["", *(shape + word.lower()[max(len(word) - size, 0) :] for size in range(4))]


class Pcfg:
    def __init__(self, arrays: Arrays) -> None:
        counts = orjson.loads(arrays["counts"].tobytes())
        builder: NetworkBuilder[str] = NetworkBuilder()
        self._goals = np.array([builder.symbol(ROOT)], np.int32)
        states: dict[tuple[str, ...], int] = {}
        totals: Counter[tuple[str, ...]] = Counter()
        for (symbol, history, _), count in counts["moves"]:
            if (key := (symbol, *history)) not in states:
                owner = builder.symbol(symbol)
                states[key] = builder.state(owner) if history else owner
            totals[key] += count
        for (symbol, history, following), count in counts["moves"]:
            source, weight = states[symbol, *history], log(count / totals[symbol, *history])
            if following == STOP:
                builder.finals[source] = weight
            else:
                target = states[symbol, *[*history, following][-counts["history"] :]]
                builder.arcs.append((source, builder.symbol(following), target, weight))

        tags = {tag: at for at, tag in enumerate(sorted({tag for (_, tag), _ in counts["words"]}))}
        self._tags = np.array([builder.symbol(tag) for tag in tags], np.int32)
        self._labels = {number: name.partition(" ")[0] for name, number in builder.symbols.items()}
        self._network = builder.build()
        self._tag_counts = np.zeros(len(tags))
        self._words: dict[str, Counter[int]] = defaultdict(Counter)
        self._signature_tags: dict[str, Counter[int]] = defaultdict(Counter)
        for (word, tag), count in counts["words"]:
            self._words[word][tags[tag]] = count
            self._tag_counts[tags[tag]] += count
        for word, tag_counts in self._words.items():
            if tag_counts.total() <= MAX_RARE_COUNT:
                for signature in _signatures(word):
                    self._signature_tags[signature].update(tag_counts)

    def parse(self, words: Sequence[str], tags: Sequence[str] | None = None) -> Parsed:
        """With `tags`, the probability is that of the tree above them."""
        if len(words) > MAX_WORDS:
            raise InvalidInput(f"a sentence may have {MAX_WORDS} words, not {len(words):,}")
        scores = np.array([self._emissions(word) for word in words]).reshape(-1, len(self._tags))
        if tags is not None:
            labels = np.array([self._labels[tag] for tag in self._tags.tolist()])
            scores = np.where(labels == np.array(tags, str)[:, None], 0.0, -np.inf)
        starts, choices = np.nonzero(scores > -np.inf)
        terminals = np.zeros(len(starts), SPAN)
        terminals["symbol"], terminals["score"] = self._tags[choices], scores[starts, choices]
        terminals["start"], terminals["end"] = starts, starts + 1
        chart = parse(self._network, terminals, self._goals, BUDGET)
        spans = chart.spans
        for top in np.flatnonzero(
            (spans["symbol"] == self._goals[0]) & (spans["end"] == len(words))
        ):
            return Parsed(self._tree(chart, int(top), words), float(spans["score"][top]))
        likeliest = self._tags[(scores + np.log(self._tag_counts)).argmax(axis=1)].tolist()
        leaves = (Tree(self._labels[tag], word=w) for tag, w in zip(likeliest, words, strict=True))
        return Parsed(Tree(ROOT, tuple(leaves)), None)

    def _emissions(self, word: str) -> F64:
        """log P(word | tag), by Bayes's rule from the tags of the word and of its signatures."""
        word = escaped(word)
        own = self._words.get(word) or self._words.get(word.lower()) or Counter()
        probabilities = self._tag_counts / self._tag_counts.sum()
        evidence = [
            (self._signature_tags.get(signature, Counter()), 3.0) for signature in _signatures(word)
        ]
        for tag_counts, prior in [*evidence, (own, SIGNATURE_PRIOR)]:
            probabilities = probabilities * prior
            probabilities[list(tag_counts)] += list(tag_counts.values()) or 0
            probabilities /= probabilities.sum()
        scores: F64 = np.log(probabilities * max(own.total(), 1) / self._tag_counts)
        scores[
            (probabilities < MIN_TAG_PROBABILITY) & (probabilities < probabilities.max())
        ] = -np.inf
        return scores

    def _tree(self, chart: Chart, span: int, words: Sequence[str]) -> Tree:
        symbol, start, *_ = chart.spans.item(span)
        children = [self._tree(chart, child, words) for child, _ in chart.children(span)]
        return Tree(self._labels[symbol], tuple(children[::-1]), "" if children else words[start])
