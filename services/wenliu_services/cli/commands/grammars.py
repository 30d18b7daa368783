"""`wenliu grammars`: the rules that find events. `wenliu parse`: the trees of sentences."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wenliu.client.client import Client
from wenliu.errors import InvalidInput, NotFound
from wenliu.v1 import events_pb2 as pb
from wenliu_services.cli.app import (
    Address,
    AsJson,
    Encoding,
    app,
    evaluate,
    group,
    print_json,
    printable,
    show,
    train,
)

if TYPE_CHECKING:
    from wenliu_services.tagger.grammar.pcfg import Pcfg

grammars = group("grammars", "Manage the grammars that find events in documents.")

ParserModel = Annotated[Path | None, typer.Option(help="A file from `wenliu train parser`.")]


def _read(file: Path, encoding: str | None) -> str:
    from wenliu.core.files import read_lines

    return "\n".join(line for _, line in read_lines(file, encoding)) + "\n"


def _line(grammar: pb.EventGrammar) -> str:
    types = " ".join(f"event:{name}" for name in grammar.types)
    return f"{'on ' if grammar.on else 'off'}  {grammar.name}  {types}"


def _report(answer: pb.PutGrammarResponse | pb.SwitchGrammarResponse, as_json: bool) -> None:
    show(answer, as_json, [_line(answer.grammar), "Stored documents follow on `wenliu reprocess`."])


@grammars.command("list")
def list_grammars(as_json: AsJson = False, address: Address = None) -> None:
    """List the shipped grammars and your own."""
    found = Client(address).call(pb.ListGrammarsRequest(), pb.ListGrammarsResponse)
    show(found, as_json, map(_line, found.grammars))


@grammars.command("show")
def show_rules(name: str, as_json: AsJson = False, address: Address = None) -> None:
    """Print a grammar's rules."""
    found = Client(address).call(pb.ListGrammarsRequest(), pb.ListGrammarsResponse)
    if not (grammar := next((one for one in found.grammars if one.name == name), None)):
        raise NotFound(f"there is no grammar {name!r}")
    show(grammar, as_json, grammar.rules.rstrip())


@grammars.command()
def add(
    file: Path,
    name: Annotated[str, typer.Option(help="By default the file's.")] = "",
    encoding: Encoding = None,
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """Store a grammar and switch it on. It replaces one of the same name."""
    request = pb.PutGrammarRequest(name=name or file.stem, rules=_read(file, encoding))
    _report(Client(address).call(request, pb.PutGrammarResponse), as_json)


@grammars.command()
def on(name: str, as_json: AsJson = False, address: Address = None) -> None:
    """Switch a grammar on."""
    request = pb.SwitchGrammarRequest(name=name, on=True)
    _report(Client(address).call(request, pb.SwitchGrammarResponse), as_json)


@grammars.command()
def off(name: str, as_json: AsJson = False, address: Address = None) -> None:
    """Switch a grammar off."""
    request = pb.SwitchGrammarRequest(name=name, on=False)
    _report(Client(address).call(request, pb.SwitchGrammarResponse), as_json)


@grammars.command()
def remove(name: str, address: Address = None) -> None:
    """Remove a grammar. A shipped one returns to its shipped rules, switched off."""
    Client(address).call(pb.RemoveGrammarRequest(name=name), pb.RemoveGrammarResponse)


@grammars.command("try")
def try_text(
    text: str,
    name: Annotated[str, typer.Option(help="A grammar, on or off.")] = "",
    file: Annotated[Path | None, typer.Option(help="Rules that are not stored.")] = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """Show the events in a text, by default under the grammars that are on."""
    request = pb.FindEventsRequest(
        text=text, name=name, rules=_read(file, encoding) if file else ""
    )
    found = Client(address).call(request, pb.FindEventsResponse)
    lines = []
    for event in found.events:
        lines.append(f"{event.type}: {event.text}")
        lines += (f"  {role}: {words}" for role, words in sorted(event.roles.items()))
    show(found, as_json, lines, "No events. `wenliu tag` shows a text's words and names.")


def _parser(model: Path | None) -> "Pcfg":
    from wenliu.core.models.files import load_shipped, read_model
    from wenliu_services.tagger.grammar.pcfg import Pcfg

    return read_model(model, "parser", Pcfg) if model else Pcfg(load_shipped("parser"))


@app.command()
def parse(
    file: Annotated[Path, typer.Argument(help="A sentence a line.")] = Path("-"),
    model: ParserModel = None,
    spaced: Annotated[bool, typer.Option("--spaced", help="Spaces part the words.")] = False,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Print each sentence's most probable tree. The shipped grammar is English. Needs no server."""
    from wenliu.core.files import read_lines
    from wenliu.nlp.segmenter.segmenter import Segmenter

    parser, split = _parser(model), str.split if spaced else Segmenter().cut
    for number, line in read_lines(file, encoding):
        try:
            tree, score = parser.parse(words) if (words := split(line)) else ("", None)
        except InvalidInput as error:
            raise InvalidInput(f"{file}:{number}: {error}") from None
        if as_json:
            print_json({"tree": str(tree), "log_probability": score})
        else:
            print(printable(str(tree)), flush=True)


@train.command("parser")
def train_parser(
    files: list[Path],
    output: Annotated[Path, typer.Option(help="Where to write the model.")],
    encoding: Encoding = None,
) -> None:
    """Learn a probabilistic grammar from trees in the Penn Treebank's brackets."""
    from wenliu.core.models.files import pack
    from wenliu_services.tagger.grammar.pcfg import learn_pcfg
    from wenliu_services.tagger.grammar.trees import read_trees

    trees = (tree for file in files for tree in read_trees(file, encoding))
    output.write_bytes(pack(learn_pcfg(trees)))


@evaluate.command("parser")
def evaluate_parser(
    file: Path, model: ParserModel = None, encoding: Encoding = None, as_json: AsJson = False
) -> None:
    """Score labelled brackets against a treebank, from its words alone."""
    from wenliu_services.tagger.grammar.pcfg import MAX_WORDS
    from wenliu_services.tagger.grammar.trees import read_trees, score_brackets

    parser, trees = _parser(model), list(read_trees(file, encoding))
    if not (short := [tree for tree in trees if len(tree.leaves()) <= MAX_WORDS]):
        raise InvalidInput(f"{file} has no trees of up to {MAX_WORDS} words")
    guesses = (parser.parse([leaf.word for leaf in tree.leaves()]).tree for tree in short)
    scores = score_brackets(zip(short, guesses, strict=True))._asdict()
    scores |= {"sentences": len(short), "too_long": len(trees) - len(short)}
    show(scores, as_json, "  ".join(f"{name} {round(value, 4)}" for name, value in scores.items()))
