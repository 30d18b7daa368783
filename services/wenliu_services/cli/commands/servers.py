"""Commands that run servers."""

import os
import secrets
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from wenliu.client.client import DEFAULT_ADDRESS
from wenliu.errors import InvalidInput
from wenliu_services.cli.app import app

SAMPLES = Path(__file__).parents[1] / "samples"
SAMPLE = SAMPLES / "news.jsonl"
_LOADING_SAMPLES: list[list[str | Path]] = [
    ["ingest", SAMPLE, SAMPLES / "brand.jsonl"],
    ["collections", "set", "shop", "--without", "dedup,stories,spam", "--search", "brand=2"],
    ["ingest", SAMPLES / "shop.csv", "--collection", "shop"],
]
_TRY = (
    "search 青禾酸奶",
    "search --meaning ferry",
    "briefing 青禾乳业",
    "search --fuzzy necklase --collection shop",
)

Host = Annotated[
    str | None,
    typer.Option(help="Any but a loopback one needs WENLIU_TOKEN.  [default: 127.0.0.1]"),
]
Port = Annotated[int | None, typer.Option(help="For gRPC.  [default: 7700 for the gateway]")]
HttpPort = Annotated[int | None, typer.Option(help="For HTTP.  [default: 7701 for the gateway]")]


@app.command()
def up(
    data: Annotated[Path, typer.Option(envvar="WENLIU_DATA", help="The data folder.")] = Path(
        "wenliu-data"
    ),
    port: Port = None,
    http_port: HttpPort = None,
    host: Host = None,
    sample: Annotated[bool, typer.Option("--sample", help="Load a fictional sample.")] = False,
    on_disk: Annotated[
        bool, typer.Option("--on-disk", help="Make a folder that may outgrow memory, on Kvrocks.")
    ] = False,
) -> None:
    """Run everything on this machine, in the foreground."""
    from wenliu.client.credentials import Credentials
    from wenliu.runtime.settings import Settings, join_address
    from wenliu_services.cli.embedded.supervisor import supervise

    _override(host=host, port=port, http_port=http_port, on_disk=on_disk or None)
    settings, credentials = Settings(), Credentials.from_environment()
    settings.check_exposure(credentials)

    def on_ready(port: int, http_port: int) -> None:
        address = join_address(settings.host, port)
        scheme = "https" if credentials.tls_cert else "http"
        web = f"{scheme}://{join_address(settings.host, http_port)}"
        if sample:
            private = f"unix:{(data / 'run/gateway.sock').resolve()}"
            main = [sys.executable, "-P", "-m", "wenliu_services.cli.main"]
            for arguments in _LOADING_SAMPLES:
                subprocess.run([*main, *arguments, "--address", private], check=False)
        print(f"Wenliu is ready: gRPC on {address}, HTTP on {web}. Ctrl-C stops it.", flush=True)
        if sample:
            elsewhere = "" if address == DEFAULT_ADDRESS else f" --address {address}"
            print("In another terminal, try:")
            for command in _TRY:
                print(f"  {sys.argv[0]} {command}{elsewhere}", flush=True)

    supervise(data, settings, on_ready)


@app.command()
def run(
    names: Annotated[list[str], typer.Argument(help="Such as segmenter, search or gateway.")],
    port: Port = None,
    http_port: HttpPort = None,
    host: Host = None,
) -> None:
    """Run services on Kafka. Needs WENLIU_KAFKA and WENLIU_REDIS_URL."""
    from wenliu.runtime.host import Ports
    from wenliu.runtime.settings import Settings
    from wenliu.runtime.stream.kafka.runner import KafkaRunner
    from wenliu.runtime.stream.kafka.settings import KafkaSettings
    from wenliu.runtime.stream.topology import enabled_services
    from wenliu_services.cli.process import serve

    _override(host=host, port=port, http_port=http_port)
    settings = Settings()
    known, label = enabled_services(settings.without), "+".join(names)
    if unknown := [name for name in names if name not in known]:
        raise InvalidInput(f"no service {', '.join(unknown)}; there are: {', '.join(known)}")
    if not (KafkaSettings().kafka and settings.redis_url):
        raise InvalidInput("set WENLIU_KAFKA (host:port) and WENLIU_REDIS_URL (redis://host:port)")

    def on_ready(ports: Ports) -> None:
        print(
            f"{label} is ready: gRPC on port {ports.grpc}, HTTP on port {ports.http}.", flush=True
        )

    serve(label, names, settings, KafkaRunner, on_ready)


@app.command()
def token(files: list[Path]) -> None:
    """Write a random token into each file that has none, for WENLIU_TOKEN_FILE."""
    for file in files:
        file.touch(mode=0o600)
        if not file.read_text().strip():
            file.write_text(secrets.token_urlsafe(32))


def _override(**options: object) -> None:
    """Options go into the environment, where every process reads its settings."""
    for name, value in options.items():
        if value is not None:
            os.environ[f"WENLIU_{name.upper()}"] = str(value)
