"""The entry point."""

import gc
import pkgutil
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import cast

from wenliu.errors import WenliuError
from wenliu_services.cli import commands


def main() -> None:
    # Imported objects are never freed, and collecting them takes a fifth of a short command's time.
    gc.disable()
    from wenliu_services.cli.app import command_line, has_command, printable

    wanted = "".join(sys.argv[1:2])
    modules = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    # Every command that is loaded costs time, so the likeliest module comes first.
    for name in sorted(modules, key=lambda name: name != wanted):
        if not has_command(wanted):
            import_module(f"{commands.__name__}.{name}")
    gc.freeze()
    gc.enable()
    for stream in (sys.stdout, sys.stderr):
        cast(TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        command_line()(prog_name="wenliu")
    except (WenliuError, OSError) as error:
        sys.exit(f"wenliu: {printable(str(error))}")
    except UnicodeEncodeError as error:
        sys.exit(f"wenliu: {error.object[:60]!r} is not UTF-8; check the terminal's encoding")


if __name__ == "__main__":
    main()
