"""The command groups, and what every command shares. It must import quickly."""

import os
import sys
from collections.abc import Iterable
from typing import Annotated, Any

import orjson
import typer
from google.protobuf.message import Message
from typer.core import TyperOption

from wenliu.client.json_format import to_json

app = typer.Typer(
    help="A real-time pipeline and search engine for Chinese and English documents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def group(name: str, summary: str, has_default_command: bool = False) -> typer.Typer:
    commands = typer.Typer(
        help=summary,
        invoke_without_command=has_default_command,
        no_args_is_help=not has_default_command,
        rich_markup_mode=None,
    )
    app.add_typer(commands, name=name)
    return commands


def has_no_subcommand(invocation: typer.Context) -> bool:
    """Whether a group has no command after it, which would not get the group's options."""
    command, options = invocation.invoked_subcommand, invocation.command.params
    options = [one for one in options if one.expose_value]
    if command and any(invocation.params[str(one.name)] != one.default for one in options):
        raise typer.BadParameter(f"write the options after `{command}`")
    return not command


def has_command(name: str) -> bool:
    return any(one.callback and one.callback.__name__ == name for one in app.registered_commands)


def command_line() -> Any:
    """The loaded commands. Each one that calls a server also takes `--collection`."""
    root = typer.main.get_command(app)
    waiting: list[Any] = [root]
    while waiting:
        command = waiting.pop()
        waiting += getattr(command, "commands", {}).values()
        if any(option.name == "address" for option in command.params):
            command.params.append(
                TyperOption(
                    param_decls=["--collection"],
                    metavar="NAME",
                    help="[default: WENLIU_COLLECTION or the default collection]",
                    expose_value=False,
                    callback=_choose_collection,
                )
            )
    return root


def _choose_collection(_: object, __: object, name: str | None) -> None:
    if name is not None:
        os.environ["WENLIU_COLLECTION"] = name


train = group("train", "Train a model on your own data.")
evaluate = group("evaluate", "Score a model on labelled data.")

Address = Annotated[
    str | None,
    typer.Option(help="The server.  [default: WENLIU_ADDRESS or 127.0.0.1:7700]"),
]
Encoding = Annotated[str | None, typer.Option(help="Such as gb18030 or big5.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

# Replace control characters, so that a document cannot inject terminal escapes.
_CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {ord("\n"), ord("\t")}, "\ufffd")


def printable(text: str) -> str:
    return text.replace("\r\n", "\n").translate(_CONTROLS)


def print_json(value: object) -> None:
    """One line of JSON, from a message or from plain values."""
    plain = to_json(value) if isinstance(value, Message) else value
    sys.stdout.buffer.write(orjson.dumps(plain, option=orjson.OPT_APPEND_NEWLINE))
    sys.stdout.buffer.flush()


def show(answer: object, as_json: bool, lines: str | Iterable[str], nothing: str = "") -> None:
    """The answer as JSON, or else these lines, or `nothing` if there are none."""
    if as_json:
        print_json(answer)
    elif text := (lines if isinstance(lines, str) else "\n".join(lines)) or nothing:
        print(printable(text))
