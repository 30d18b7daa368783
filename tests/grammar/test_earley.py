import itertools
import math
import random
import re

import nltk
import numpy as np
import pytest

from wenliu.core.models.files import load_shipped
from wenliu.errors import InvalidInput
from wenliu_services.tagger.grammar.compiler import Grammar
from wenliu_services.tagger.grammar.earley import SPAN, Budget, parse
from wenliu_services.tagger.grammar.pcfg import MAX_WORDS, Pcfg, learn_pcfg
from wenliu_services.tagger.grammar.trees import Tree, read_trees, score_brackets

BUDGET = Budget(10**8, 10**6)
TREEBANK = """
(ROOT (S (NP (DT the) (NN dog)) (VP (VBD saw) (NP (NP (DT a) (NN man))
  (PP (IN with) (NP (NN hats)))))))
(ROOT (S (NP-SBJ (NN people)) (VP (VBD saw) (NP (DT the) (NN dog))
  (PP (IN with) (NP (NN lenses))))))
( (S (NP-SBJ=1 (DT a) (NN man))
     (VP (VP (VBD ran) (NP (-NONE- *T*))) (PP (IN with) (NP (DT a) (NN dog))))))
"""


def chart_of(grammar, words, budget=BUDGET):
    symbols = {terminal.base[1:]: symbol for symbol, terminal in grammar.terminals.items()}
    terminals = [(symbols[w], at, at + 1, -1, 0) for at, w in enumerate(words) if w in symbols]
    return parse(grammar.network, np.array(terminals, SPAN), grammar.goals, budget)


def probability(grammar, words):
    spans = chart_of(grammar, words).spans
    whole = spans[np.isin(spans["symbol"], grammar.goals) & (spans["end"] == len(words))]
    return math.exp(whole["score"].max(initial=-np.inf))


def random_rules(chance):
    """Ambiguous, recursive on both sides, and with cycles of unary rules."""
    lines = ["Top -> A [1.0]"]
    for head in "ABC":
        symbols = ["A", "B", "C", "'x'", "'y'"]
        bodies = {" ".join(chance.choices(symbols, k=chance.randint(1, 3))) for _ in range(4)}
        weights = {
            body: chance.randint(1, 9) for body in sorted({*bodies, chance.choice(symbols[3:])})
        }
        total = sum(weights.values())
        lines += [f"{head} -> {body} [{weight / total}]" for body, weight in weights.items()]
    return "\n".join([*lines, "Top -> 'x' 'y' 'z' [0.000001]"])


@pytest.mark.parametrize("seed", range(25))
def test_it_agrees_with_nltk_on_random_grammars(seed):
    chance = random.Random(seed)
    rules = random_rules(chance)
    grammar, theirs = Grammar(rules), nltk.PCFG.fromstring(rules)
    grammar.goals = np.array([s for s, name in grammar.names.items() if name == "Top"], np.int32)
    for words in (chance.choices("xy", k=length) for length in range(1, 8)):
        best = [tree.prob() for tree in nltk.ViterbiParser(theirs).parse(words)]
        assert probability(grammar, words) == pytest.approx(sum(best), rel=1e-9, abs=0)
        chart = nltk.EarleyChartParser(theirs).chart_parse(words)
        whole = chart.select(start=0, end=len(words), lhs=theirs.start(), is_complete=True)
        assert any(True for _ in whole) == bool(best)


@pytest.mark.parametrize(
    ("body", "pattern"),
    [
        ("'x'+ 'y'?", "x+y?"),
        ("('x' | 'y' 'y')* 'x'", "(x|yy)*x"),
        ("'x'{2,3} ('y'? 'x'?){0,2}", "x{2,3}(y?x?){0,2}"),
        ("('x'* 'y'*)+ 'y'{2}", "(x*y*)+y{2}"),
    ],
)
def test_repeats_agree_with_regular_expressions(body, pattern):
    grammar = Grammar(f"A -> {body}")
    for words in (w for n in range(1, 8) for w in itertools.product("xy", repeat=n)):
        assert probability(grammar, words) == bool(re.fullmatch(pattern, "".join(words))), words


def test_features_agree_as_in_nltk():
    rules = """
        S -> NP[num=?n] VP[num=?n]
        NP[num=?n] -> Det[num=?n] N[num=?n]
        VP[num=?n] -> V[num=?n] | V[num=?n] NP
        Det[num=sg] -> 'this'
        Det[num=pl] -> 'these'
        Det -> 'the'
        N[num=sg] -> 'dog'
        N[num=pl] -> 'dogs'
        V[num=sg] -> 'sees'
        V[num=pl] -> 'see'
    """
    grammar = Grammar(rules)
    theirs = nltk.FeatureEarleyChartParser(nltk.grammar.FeatureGrammar.fromstring(rules))
    phrases = [[det, noun] for det in ("this", "these", "the") for noun in ("dog", "dogs")]
    sentences = [[*a, v, *b] for a in phrases for v in ("see", "sees") for b in [[], *phrases]]
    accepted = [words for words in sentences if probability(grammar, words)]
    assert accepted == [words for words in sentences if theirs.parse_one(words)]
    assert len(accepted) == 20


def test_ambiguity_costs_a_cube_and_stops_at_the_budget():
    grammar = Grammar("A -> A A [0.5] | A A A [0.5] | A | 'x'")
    assert chart_of(grammar, "x" * 100).steps < 10 * chart_of(grammar, "x" * 50).steps
    stopped = chart_of(grammar, "x" * 200, Budget(100_000, 10**6))
    assert not len(stopped.spans)
    assert stopped.steps < 110_000
    assert not len(chart_of(grammar, "x" * 200, Budget(10**8, 1000)).spans)


@pytest.fixture
def trees(tmp_path):
    (tmp_path / "trees.ptb").write_text(TREEBANK)
    return list(read_trees(tmp_path / "trees.ptb"))


def test_trees_lose_function_tags_and_empty_elements(trees):
    assert str(trees[2]) == (
        "(ROOT (S (NP (DT a) (NN man)) (VP (VP (VBD ran)) (PP (IN with) (NP (DT a) (NN dog))))))"
    )


@pytest.mark.parametrize("text", ["(S (NN a)", "(S (NN a)))", "a dog", "(S a (NN b))", "(" * 999])
def test_a_broken_treebank_names_its_line(tmp_path, text):
    (tmp_path / "bad.ptb").write_text(f"\n{text}")
    with pytest.raises(InvalidInput, match=r"bad\.ptb:2"):
        list(read_trees(tmp_path / "bad.ptb"))


def test_a_learnt_grammar_gives_nltks_tree_and_probability(trees):
    def over_tags(tree):
        return tree.label if tree.word else nltk.Tree(tree.label, map(over_tags, tree.children))

    rules = [rule for tree in trees for rule in over_tags(tree).productions()]
    theirs = nltk.ViterbiParser(nltk.induce_pcfg(nltk.Nonterminal("ROOT"), rules))
    tags = ["NN", "VBD", "DT", "NN", "IN", "NN"]
    best = theirs.parse_one(tags)
    tree, score = Pcfg(learn_pcfg(trees, history=99, parents=False)).parse(tags, tags)
    assert over_tags(tree) == nltk.Tree.convert(best)
    assert math.exp(score) == pytest.approx(best.prob())


def test_a_sentence_with_no_tree_comes_back_flat(trees):
    tree, score = Pcfg(learn_pcfg(trees)).parse(["with", "with"])
    assert (str(tree), score) == ("(ROOT (IN with) (IN with))", None)


def test_bracket_scores(trees):
    assert score_brackets([(trees[0], trees[0])]).f1 == 1
    leaves = trees[0].leaves()
    guess = Tree(
        "ROOT", (Tree("S", (Tree("NP", tuple(leaves[:2])), Tree("X", tuple(leaves[2:])))),)
    )
    assert score_brackets([(trees[0], guess)]) == pytest.approx((2 / 3, 2 / 7, 0.4))


def test_the_shipped_grammar_parses_english_with_unknown_words():
    parser = Pcfg(load_shipped("parser"))
    assert str(parser.parse(["The", "committee", "glorped", "the", "plan", "."]).tree) == (
        "(ROOT (S (NP (DT The) (NN committee)) (VP (VBD glorped) (NP (DT the) (NN plan))) (. .)))"
    )
    with pytest.raises(InvalidInput, match=str(MAX_WORDS)):
        parser.parse(["word"] * (MAX_WORDS + 1))
