import json
import subprocess

from tests.support.processes import WENLIU


def run(*arguments, input=None):
    command = [*WENLIU, *map(str, arguments)]
    done = subprocess.run(command, input=input, capture_output=True, encoding="utf-8", check=True)
    return done.stdout


def test_a_parser_is_trained_scored_and_used(tmp_path):
    tree = "(ROOT (IP (NP (NN 猫)) (VP (VV 吃) (NP (NN 鱼)))))"
    trees, model = tmp_path / "trees.ptb", tmp_path / "parser.npz"
    trees.write_text(tree, "utf-8")
    run("train", "parser", trees, "--output", model)
    assert json.loads(run("evaluate", "parser", trees, "--model", model, "--json"))["f1"] == 1
    assert run("parse", "--model", model, "--spaced", input="\n猫 吃 鱼\n") == f"\n{tree}\n"
