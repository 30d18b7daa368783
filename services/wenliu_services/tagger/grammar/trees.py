"""Trees in the Penn Treebank's brackets, and scoring one against another."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from wenliu.core.files import read_lines
from wenliu.errors import InvalidInput

ROOT = "ROOT"
MAX_DEPTH = 200
_ESCAPES = {"(": "-LRB-", ")": "-RRB-"}
# As EVALB leaves them out.
_PUNCTUATION = frozenset({",", ":", "``", "''", ".", "PU"})


class Tree(NamedTuple):
    """A part of speech has its word, and any other node has children."""

    label: str
    children: tuple["Tree", ...] = ()
    word: str = ""

    def __str__(self) -> str:
        return f"({self.label} {escaped(self.word) or ' '.join(map(str, self.children))})"

    def leaves(self) -> list["Tree"]:
        return [self] if self.word else [leaf for one in self.children for leaf in one.leaves()]


def escaped(word: str) -> str:
    return word.translate(str.maketrans(_ESCAPES))


def read_trees(path: Path, encoding: str | None = None) -> Iterator[Tree]:
    """Each under a ROOT, without function tags and empty elements. A tree may span lines."""
    open_nodes: list[tuple[list[str], list[Tree]]] = []  # the label and the word, and the children
    number = 0
    for number, line in read_lines(path, encoding):
        if not open_nodes and line.lstrip().startswith(("#", "<")):
            continue
        for token in re.findall(r"[()]|[^\s()]+", line):
            if token == "(" and len(open_nodes) < MAX_DEPTH:
                open_nodes.append(([], []))
                continue
            if token == "(" or not open_nodes:
                problem = "the tree is too deep" if open_nodes else f"{token[:30]!r} is in no tree"
                raise InvalidInput(f"{path}:{number}: {problem}; expected (S (NP (DT the) ...")
            atoms, children = open_nodes[-1]
            if token != ")":
                atoms.append(token)
                continue
            if len(atoms) > 2 - bool(children):
                raise InvalidInput(
                    f"{path}:{number}: each word needs brackets and a tag of its own"
                )
            open_nodes.pop()
            label, word = [*atoms, "", ""][:2]
            node = Tree(re.sub(r"(?<=[^-])[-=].+", "", label) or ROOT, tuple(children), word)
            if label == "-NONE-" or not (word or children):
                continue
            if open_nodes:
                open_nodes[-1][1].append(node)
            else:
                yield Tree(ROOT, node.children if node.label in (ROOT, "TOP") else (node,))
    if open_nodes:
        raise InvalidInput(f"{path}:{number}: the last tree is never closed")


class BracketScores(NamedTuple):
    precision: float
    recall: float
    f1: float


def score_brackets(pairs: Iterable[tuple[Tree, Tree]]) -> BracketScores:
    """Labelled brackets of (reference, guess), without the root, tags and punctuation."""
    correct = gold_total = predicted_total = 0
    for reference, guess in pairs:
        counted = [leaf.label not in _PUNCTUATION for leaf in reference.leaves()]
        predicted, gold = _brackets(guess, counted), _brackets(reference, counted)
        correct += (predicted & gold).total()
        gold_total, predicted_total = gold_total + gold.total(), predicted_total + predicted.total()
    return BracketScores(
        correct / max(predicted_total, 1),
        correct / max(gold_total, 1),
        2 * correct / max(gold_total + predicted_total, 1),
    )


def _brackets(tree: Tree, counted: list[bool]) -> Counter[tuple[str, int, int]]:
    brackets: Counter[tuple[str, int, int]] = Counter()
    widths = iter(counted)

    def walk(node: Tree, start: int) -> int:
        end = start + (next(widths) if node.word else 0)
        for child in node.children:
            end = walk(child, end)
        if node.children and node is not tree and end > start:
            brackets[node.label, start, end] += 1
        return end

    walk(tree, 0)
    return brackets
