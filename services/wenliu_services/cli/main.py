"""The entry point."""

import pkgutil
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import cast

from wenliu.errors import WenliuError
from wenliu_services.cli import commands
from wenliu_services.cli.app import app, printable


def main() -> None:
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    for stream in (sys.stdout, sys.stderr):
        cast(TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="wenliu")
    except (WenliuError, OSError) as error:
        sys.exit(f"wenliu: {printable(str(error))}")


if __name__ == "__main__":
    main()
