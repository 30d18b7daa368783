"""`wenliu synonyms`: words that a query takes for each other."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from wenliu.client.client import Client
from wenliu.errors import InvalidInput
from wenliu.v1 import synonyms_pb2 as pb
from wenliu.v1.search_pb2 import ProposeAliasesRequest, ProposeAliasesResponse
from wenliu_services.cli.app import Address, AsJson, Encoding, group, show
from wenliu_services.cli.readers.solr_synonyms import format_rule, parse_rule, read_rules

synonyms = group("synonyms", "Synonyms and aliases, which searches and alerts follow at once.")

Words = Annotated[list[str] | None, typer.Argument(help="Quote an entry that has spaces.")]


@synonyms.command()
def add(
    word: Words = None,
    files: Annotated[list[Path] | None, typer.Option("--file", help="In Solr's format.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Remove all other rules.")] = False,
    encoding: Encoding = None,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Add a rule, as in: 特斯拉 Tesla, or 'nyc => new york'. Or add the rules of a file."""
    if word and len(word) == 1 and len(word[0].encode()) < 256 and Path(word[0]).is_file():
        files = [Path(word.pop()), *(files or ())]
    if not word and not files:
        raise InvalidInput("name two words or more, or a file of rules with --file")
    rules = [rule for path in files or () for rule in read_rules(path, encoding)]
    rules += [parse_rule(",".join(word))] if word else []
    request = pb.AddSynonymsRequest(rules=rules, replace=replace)
    response = Client(address).call(request, pb.AddSynonymsResponse)
    removed = f"; {response.removed:,} removed" * replace
    show(response, as_json, f"{response.added:,} new, of {len(rules):,}{removed}")


@synonyms.command()
def remove(
    word: Words = None,
    every: Annotated[bool, typer.Option("--all", help="Remove every rule.")] = False,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Remove the rules that have all these words."""
    request = pb.RemoveSynonymsRequest(words=_entries(word), all=every)
    response = Client(address).call(request, pb.RemoveSynonymsResponse)
    lines = (f"Removed {format_rule(rule)}" for rule in response.removed)
    show(response, as_json, lines, "No rule has these words.")


@synonyms.command("list")
def list_rules(word: Words = None, address: Address = None, as_json: AsJson = False) -> None:
    """Print all rules, or those with these words, in a form that `add --file` reads back."""
    request = pb.ListSynonymsRequest(words=_entries(word))
    response = Client(address).call(request, pb.ListSynonymsResponse)
    show(response, as_json, map(format_rule, response.rules))


@synonyms.command()
def propose(name: list[str], address: Address = None, as_json: AsJson = False) -> None:
    """Propose a name's aliases in both languages, from the dictionary and your documents."""
    request, client = ProposeAliasesRequest(name=" ".join(name)), Client(address)
    response = client.call(request, ProposeAliasesResponse)
    lines = [
        f"{alias.text}  (from {alias.source}; in {alias.documents:,} documents, "
        f"{alias.with_name:,} with the name)"
        for alias in response.aliases
    ]
    command = ["wenliu", "synonyms", "add", request.name, *(one.text for one in response.aliases)]
    command += ["--collection", client.collection] if client.collection else []
    quoted = " ".join(word if word.isalnum() else shlex.quote(word) for word in command)
    hint = ["", "To accept them, leave out any that is wrong, and run:", f"  {quoted}"]
    show(response, as_json, lines and lines + hint, "No alias is known for this name.")


def _entries(words: list[str] | None) -> list[str]:
    """They may be written as a rule, as `list` prints it."""
    if not words:
        return []
    line = ",".join(words)
    # A rule needs two entries, and one word is enough here.
    rule = parse_rule(line if "=>" in line else f"{line},{line}")
    return [*rule.words, *rule.replacements]
