import subprocess

from tests.support.processes import WENLIU, Process, environment, free_port
from tests.support.waiting import eventually
from wenliu import Client

# The first start on a machine compiles.
START_SECONDS = 580


class Gateway:
    """A running Wenliu, as its users reach it."""

    def __init__(self):
        self.port, self.http_port = free_port(), free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.http = f"http://127.0.0.1:{self.http_port}"
        self.client = Client(self.address)

    def run(self, *arguments, input=None, **settings):
        return subprocess.run(
            [*WENLIU, *map(str, arguments)],
            env=environment(address=self.address, **settings),
            input=input,
            capture_output=True,
            text=True,
            timeout=300,
        )


class Up(Gateway):
    """`wenliu up`."""

    def __init__(self, folder, *arguments, launcher=WENLIU, **settings):
        super().__init__()
        self.data = folder / "data"
        options = ["--data", self.data, "--port", self.port, "--http-port", self.http_port]
        command = [*launcher, "up", *options, *arguments]
        self.process = Process(command, folder / "up.log", environment(**settings))

    def ready(self):
        eventually(lambda: self.process.has_said("Wenliu is ready"), START_SECONDS)
        return self

    def __enter__(self):
        try:
            return self.ready()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, failure=True, *_):
        self.client.close()
        self.process.popen.terminate()
        self.process.popen.wait()
        if failure:
            print(self.process.log.read_text()[-4000:])
