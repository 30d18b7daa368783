import asyncio
import base64
import fcntl
import hashlib
import os
import shutil
import socket
import subprocess
from functools import cache
from pathlib import Path

import platformdirs
from aiokafka.admin import AIOKafkaAdminClient

from tests.support.processes import Process, free_port
from tests.support.waiting import eventually
from wenliu_services.cli.embedded.conda import installed

POM = Path(__file__).with_name("kafka.pom.xml")
# The quick compiler alone: a broker that lives for minutes never earns back the other.
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


@cache
def java_with_kafka():
    """Fetches Apache Kafka on first use, and Java and Maven too if the machine has none."""
    java, maven, environment = shutil.which("java"), shutil.which("mvn"), dict(os.environ)
    if not (java and maven):
        prefix = installed("java", ["openjdk>=17", "maven"])
        java, maven = prefix / "bin/java", prefix / "bin/mvn"
        environment["JAVA_HOME"] = str(prefix / "lib/jvm")
    version = hashlib.sha256(POM.read_bytes()).hexdigest()[:12]
    jars = platformdirs.user_cache_path("wenliu", ensure_exists=True) / f"kafka-{version}"
    with jars.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (jars / "complete").exists():
            fetch = ["dependency:copy-dependencies", f"-DoutputDirectory={jars}"]
            subprocess.run([maven, "-q", "-B", "-f", POM, *fetch], env=environment, check=True)
            (jars / "complete").touch()
    return [java, "-Xmx1g", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", f"{jars}/*"]


def single_node(port, controller_port):
    return {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.quorum.voters": f"1@127.0.0.1:{controller_port}",
        "listeners": f"PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller_port}",
        "controller.listener.names": "CONTROLLER",
        "auto.create.topics.enable": "false",
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "transaction.state.log.num.partitions": 1,
        "group.initial.rebalance.delay.ms": 0,
        "group.min.session.timeout.ms": 1000,
        # A broker that was killed waits this long for its old self to be given up.
        "broker.session.timeout.ms": 4000,
        "broker.heartbeat.interval.ms": 500,
    }


class KafkaServer(Process):
    def __init__(self, folder, properties=single_node, java_options=QUICK_START, port=None):
        self.port = port or free_port()
        self.address = f"127.0.0.1:{self.port}"
        folder.mkdir(parents=True, exist_ok=True)
        settings = properties(self.port, free_port()) | {"log.dirs": folder / "data"}
        file = folder / "server.properties"
        file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        java = [*java_with_kafka(), *java_options]
        cluster = base64.b32encode(os.urandom(15)).decode()[:21] + "A"
        formatting = ["kafka.tools.StorageTool", "format", "-t", cluster, "-c", file]
        subprocess.run([*java, *formatting], check=True, capture_output=True)
        super().__init__([*java, "kafka.Kafka", file], folder / "kafka.log")
        self.await_port()

    def await_port(self):
        def listening():
            assert self.alive, self.output()
            with socket.create_connection(("127.0.0.1", self.port)):
                return True

        eventually(listening, ignoring=OSError)

    def administer(self, action):
        async def run():
            admin = AIOKafkaAdminClient(bootstrap_servers=self.address)
            await admin.start()
            try:
                return await action(admin)
            finally:
                await admin.close()

        return asyncio.run(run())
