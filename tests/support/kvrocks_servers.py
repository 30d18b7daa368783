from redis import RedisError

from tests.support.processes import Process
from tests.support.waiting import eventually
from wenliu.storage.connection import open_store
from wenliu_services.cli.embedded.kvrocks_server import kvrocks_command


class KvrocksServer(Process):
    def __init__(self, folder, *options, launcher=()):
        self.folder, self.url = folder, f"unix://{folder}/s"
        command = [*launcher, *kvrocks_command(folder, folder / "s"), *options]
        super().__init__(command, folder / "output.log")

    def start(self):
        super().start()
        self.client = eventually(lambda: open_store(self.url), ignoring=RedisError)
