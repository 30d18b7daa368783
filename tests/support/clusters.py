import threading
import uuid

from tests.support.processes import WENLIU, Process, environment
from tests.support.servers import START_SECONDS, Gateway
from tests.support.waiting import eventually
from wenliu import WenliuError
from wenliu.runtime.settings import Settings
from wenliu.runtime.stream.topology import enabled_services

# Faust would obey these, and then nothing would flow.
FOR_OTHER_PROGRAMS = {"BROKER_URL": "not-a-scheme://", "DJANGO_SETTINGS_MODULE": "absent"}


class Cluster(Gateway):
    """`wenliu run` processes, restarted when they end as a container would be."""

    def __init__(self, folder, kafka, redis_url, launcher=WENLIU, **settings):
        super().__init__()
        self.folder, self.kafka, self._launcher = folder, kafka, launcher
        self.prefix = f"test-{uuid.uuid4().hex[:8]}"
        self.settings = {
            "kafka": kafka.address,
            "kafka_prefix": self.prefix,
            "kafka_session_seconds": 4,
            "redis_url": redis_url,
        } | settings
        self.services = enabled_services(
            Settings(without=settings.get("without", Settings().without)).without
        )
        self.processes = {}
        self._changing = threading.RLock()
        self._closed = threading.Event()
        threading.Thread(target=self._restart_the_dead, daemon=True).start()

    def add(self, label, *names, **settings):
        names = [name for name in names or [label] if name in self.services]
        if "gateway" in names:
            settings |= {"port": self.port, "http_port": self.http_port}
        variables = environment(**self.settings | settings) | {"OPENBLAS_NUM_THREADS": "1"}
        variables |= FOR_OTHER_PROGRAMS
        with self._changing:
            command = [*self._launcher, "run", *names]
            self.processes[label] = Process(command, self.folder / f"{label}.log", variables)

    def remove(self, label, gracefully=True):
        with self._changing:
            process = self.processes.pop(label)
        process.popen.terminate() if gracefully else process.popen.kill()
        return process.popen.wait()

    def ready(self):
        eventually(lambda: self.client.status().ready, START_SECONDS, ignoring=WenliuError)
        return self

    def logs(self, label):
        return (self.folder / f"{label}.log").read_text()

    def _restart_the_dead(self):
        while not self._closed.wait(0.2):
            with self._changing:
                for process in self.processes.values():
                    if not process.alive:
                        with process.log.open("a") as log:
                            print(f"[exit status {process.popen.returncode}]", file=log)
                        process.start()

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self._closed.set()
        for label in list(self.processes):
            self.remove(label, gracefully=False)
            if failure:
                print(f"--- {label}\n{self.logs(label)[-2000:]}")
        self.client.close()
