"""Starts a server process that hosts the named services."""

import faulthandler
import os
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from wenliu.runtime.host import Host, Ports, Runner, open_context
from wenliu.runtime.service import Context, Service
from wenliu.runtime.settings import Settings
from wenliu.storage.connection import Store
from wenliu_services.cli.logs import start_logging
from wenliu_services.cli.resources import allow_many_files, manage_freed_memory


def builder_of(name: str) -> Callable[[Context], Service]:
    build: Callable[[Context], Service] = import_module(f"wenliu_services.{name}.service").build
    return build


def set_up_process(label: str) -> None:
    faulthandler.enable()
    start_logging(label)
    manage_freed_memory()
    allow_many_files()


def serve(
    label: str,
    names: list[str],
    settings: Settings,
    open_runner: Callable[[Store, int], Runner],
    on_ready: Callable[[Ports], None],
    private_socket: Path | None = None,
) -> NoReturn:
    set_up_process(label)
    context, runner = open_context(settings, open_runner)
    builders = {name: builder_of(name) for name in names}
    Host(context, runner, builders).run(private_socket, on_ready)
    sys.stdout.flush()
    # A thread that is still waiting on something must not hold the process up.
    os._exit(0)
