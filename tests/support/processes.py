import os
import socket
import subprocess
import sys
from contextlib import suppress

import psutil

WENLIU = [sys.executable, "-m", "wenliu_services.cli.main"]

_handed_out = set()
# Two workers never draw the same port.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))


def free_port():
    """Below the range of outgoing connections, so that it stays free across a restart."""
    while True:
        port = 10000 + int.from_bytes(os.urandom(2)) % 6000 * 2 + _WORKER % 2
        if port not in _handed_out:
            with suppress(OSError), socket.create_server(("127.0.0.1", port)):
                _handed_out.add(port)
                return port


def environment(**settings):
    """This process's environment, with these WENLIU_ variables."""
    return os.environ | {f"WENLIU_{name.upper()}": str(value) for name, value in settings.items()}


class Process:
    """A real process that logs to a file, and can be killed and started again."""

    def __init__(self, command, log, env=None):
        self.command, self.log, self.env = [str(word) for word in command], log, env
        self.start()

    def start(self):
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self._logged_before = log.tell()
            self.popen = subprocess.Popen(
                self.command, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    @property
    def alive(self):
        return self.popen.poll() is None

    def output(self):
        """Since its last start."""
        return self.log.read_bytes()[self._logged_before :].decode(errors="replace")

    def has_said(self, words):
        alive, output = self.alive, self.output()
        assert alive or words in output, f"{self.command} ended:\n{output[-4000:]}"
        return words in output

    def family(self):
        parent = psutil.Process(self.popen.pid)
        return [parent, *parent.children(recursive=True)]

    def kill(self):
        self.popen.kill()
        self.popen.wait()
