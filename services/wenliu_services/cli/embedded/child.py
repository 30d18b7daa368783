"""A child of the supervisor: `python -m ...child RUN_FOLDER LABEL SERVICE...`."""

import sys
from pathlib import Path

from wenliu.errors import WenliuError
from wenliu.hosting.host import Ports
from wenliu.settings import Settings
from wenliu.stream.embedded import Embedded
from wenliu_services.cli.process import serve


def main(folder: Path, label: str, names: list[str]) -> None:
    def on_ready(ports: Ports) -> None:
        draft = folder / f"{label}.draft"
        draft.write_text(f"{ports.grpc} {ports.http}")
        draft.replace(folder / f"{label}.ready")

    try:
        serve(label, names, Settings(), Embedded, on_ready, folder / f"{label}.sock")
    except (WenliuError, OSError) as error:
        sys.exit(f"wenliu: {error}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
