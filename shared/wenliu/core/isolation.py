"""Running a file's parser in a child process, with limits on its memory and CPU time.

A few kilobytes of PDF or Office file can ask a parser for any amount of either.
"""

import pickle
import resource
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from wenliu.errors import InvalidInput

Item = TypeVar("Item")


def run_isolated(
    parse: Callable[[bytes], Iterator[Item]], content: bytes, megabytes: int, seconds: int
) -> Iterator[Item]:
    """What `parse`, a module-level function, yields. Any failure of it is an `InvalidInput`."""
    command = [sys.executable, "-P", "-m", __name__, str(megabytes), str(seconds)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child:
        assert child.stdin and child.stdout
        try:
            with suppress(BrokenPipeError), child.stdin:
                pickle.dump((parse, content), child.stdin)
            with suppress(EOFError, pickle.UnpicklingError):
                while not isinstance(item := pickle.load(child.stdout), InvalidInput):
                    yield item
                raise item
            if child.wait() == -signal.SIGXCPU:
                raise InvalidInput(f"reading it takes more than the limit of {seconds} seconds")
            if child.returncode:
                raise InvalidInput(
                    f"it is damaged, or takes more than the limit of {megabytes:,} MB of memory"
                )
        finally:
            child.kill()


def _serve(megabytes: int, seconds: int) -> None:
    limits = {
        resource.RLIMIT_DATA: megabytes << 20,
        resource.RLIMIT_CPU: seconds,
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in limits.items():
        # It fails where a lower limit is already in force.
        with suppress(ValueError):
            resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    parse, content = pickle.load(sys.stdin.buffer)
    try:
        for item in parse(content):
            pickle.dump(item, output)
    except InvalidInput as error:
        pickle.dump(error, output)
    except MemoryError:
        raise
    except Exception as error:
        pickle.dump(InvalidInput(f"it is damaged or cut short: {str(error)[:200]}"), output)
    output.flush()


if __name__ == "__main__":
    _serve(*map(int, sys.argv[1:]))
