"""Commands that run servers."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from wenliu_services.cli.app import app

SAMPLE = Path(__file__).parents[1] / "sample.jsonl"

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
) -> None:
    """Run everything on this machine, in the foreground."""
    from wenliu.rpc.credentials import Credentials
    from wenliu.settings import Settings, join_address
    from wenliu_services.cli.embedded.supervisor import supervise

    _override(host=host, port=port, http_port=http_port)
    settings, credentials = Settings(), Credentials.from_environment()
    settings.check_exposure(credentials)

    def on_ready(port: int, http_port: int) -> None:
        address = join_address(settings.host, port)
        web = (
            f"http{'s' if credentials.tls_cert else ''}://{join_address(settings.host, http_port)}"
        )
        if sample:
            private = f"unix:{(data / 'run/gateway.sock').resolve()}"
            main = [sys.executable, "-P", "-m", "wenliu_services.cli.main"]
            subprocess.run([*main, "ingest", SAMPLE, "--address", private], check=False)
        print(f"Wenliu is ready: gRPC on {address}, HTTP on {web}. Ctrl-C stops it.", flush=True)
        if sample:
            elsewhere = "" if address == "127.0.0.1:7700" else f" --address {address}"
            print("In another terminal, try:")
            for query in ("青禾酸奶", "ferry"):
                print(f"  {sys.argv[0]} search {query}{elsewhere}", flush=True)

    supervise(data, settings, on_ready)


def _override(**options: object) -> None:
    """Options go into the environment, where every process reads its settings."""
    for name, value in options.items():
        if value is not None:
            os.environ[f"WENLIU_{name.upper()}"] = str(value)
