"""What every `wenliu train` shares: where its model comes from, and where it goes."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from google.protobuf.message import Message

from wenliu.client.client import Client
from wenliu.errors import InvalidInput, Unavailable

Output = Annotated[Path | None, typer.Option(help="Write the model here, and use no server.")]
ToPublish = Annotated[Path | None, typer.Option("--model", help="Publish this; train nothing.")]
Shipped = Annotated[bool, typer.Option("--shipped", help="Go back to the shipped model.")]


class Destination(NamedTuple):
    """A file if one is named, else the server."""

    output: Path | None
    address: str | None
    request: Callable[..., Message]
    response: type[Message]

    def check(self) -> None:
        """Before training, which may take minutes."""
        if self.output:
            if not self.output.parent.is_dir():
                raise InvalidInput(f"there is no folder {self.output.parent}")
            return
        try:
            Client(self.address).status()
        except Unavailable as error:
            raise Unavailable(f"{error} (--output FILE needs no server)") from None

    def deliver(self, content: bytes) -> str:
        if self.output:
            self.output.write_bytes(content)
            return f"Wrote {self.output}."
        Client(self.address).call(self.request(model=content), self.response)
        return "The model is in use. `wenliu reprocess` applies it to stored documents."


def pretrained_model(
    files: Sequence[Path] | None, model: Path | None, shipped: bool, destination: Destination
) -> bytes:
    """Checks the options, and reads `--model`. No content stands for the shipped model."""
    if bool(files) + bool(model) + shipped != 1 or (destination.output and not files):
        raise InvalidInput("give files to train on, or --model or --shipped alone")
    content = model.read_bytes() if model else b""
    if model and not content:
        raise InvalidInput(f"{model} is empty")
    destination.check()
    return content
