"""docker-compose.yml, with no Docker: its very commands and environments run as local processes.

Only places change. Each container gets a loopback address of its own, and each volume a folder.
"""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.http import fetch
from tests.support.kafka_servers import KafkaServer
from tests.support.processes import Process, free_port
from tests.support.servers import START_SECONDS
from tests.support.waiting import eventually
from wenliu import Client, WenliuError
from wenliu.client.credentials import Credentials
from wenliu.runtime.stream.topology import SERVICES
from wenliu_services.cli.commands.servers import SAMPLE
from wenliu_services.cli.embedded.conda import installed
from wenliu_services.cli.embedded.redis_server import find_redis

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def containers():
    program = installed("docker-compose", ["docker-compose"]) / "bin/docker-compose"
    command = [program, "--profile", "monitoring", "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=ROOT))["services"]


def test_every_service_is_there_and_only_loopback_is_published(containers):
    for name in (*SERVICES, "kafka", "redis"):
        assert containers[name]["restart"] and containers[name]["healthcheck"]["test"]
    ports = [port for one in containers.values() for port in one.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_the_health_check_passes_with_a_proxy_set(containers, server):
    _, *command, url = containers["gateway"]["healthcheck"]["test"]
    proxies = dict.fromkeys(["http_proxy", "all_proxy"], f"http://127.0.0.1:{free_port()}")
    url = url.replace(":7701", f":{server.http_port}")
    subprocess.run([*command, url], env=os.environ | proxies, check=True)


def test_its_commands_do_the_main_job(containers, tmp_path):
    kafka_port, redis_port = free_port(), free_port()
    places = {
        "kafka:9092": f"127.0.0.1:{kafka_port}",
        "kafka:9093": f"127.0.0.1:{free_port()}",
        "redis:6379": f"127.0.0.1:{redis_port}",
        "/secrets": str(tmp_path),
        "/redis-data": str(tmp_path),
        "/home/wenliu/cache": str(tmp_path / "cache"),
    }
    addresses = {name: f"127.0.77.{number}" for number, name in enumerate(SERVICES, 1)}
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def local(text):
        for inside, here in places.items():
            text = text.replace(inside, here)
        return text

    def kafka_properties(*_):
        variables = containers["kafka"]["environment"].items()
        return {name[6:].lower().replace("_", "."): local(value) for name, value in variables}

    tokens = [local(word) for word in containers["tokens"]["command"]]
    subprocess.run(tokens, env=os.environ | path, check=True)
    token = (tmp_path / "token").read_text()
    subprocess.run(tokens, env=os.environ | path, check=True)
    assert (tmp_path / "token").read_text() == token != (tmp_path / "read-token").read_text()

    with ExitStack() as running:
        running.callback(KafkaServer(tmp_path / "kafka", kafka_properties, port=kafka_port).kill)
        place = ["--bind", "127.0.0.1", "--port", redis_port, "--dir", tmp_path]
        redis = [find_redis(), *containers["redis"]["command"][1:], *place]
        running.callback(Process(redis, tmp_path / "redis.log").kill)
        processes = []
        for name, address in addresses.items():
            variables = {
                key: local(value) for key, value in containers[name]["environment"].items()
            }
            variables = os.environ | path | variables | {"WENLIU_HOST": address}
            processes.append(
                Process(containers[name]["command"], tmp_path / f"{name}.log", variables)
            )
            running.callback(processes[-1].kill)
        for process in processes:
            eventually(lambda process=process: process.has_said("is ready"), START_SECONDS)

        client = running.enter_context(Client(f"{addresses['gateway']}:7700", Credentials(token)))
        eventually(lambda: client.status().ready, ignoring=WenliuError)
        client.ingest(map(json.loads, SAMPLE.read_text().splitlines()))
        assert client.search("联赛 category:sports place:四川").total == 1
        for name, address in addresses.items():
            check = containers[name]["healthcheck"]["test"][-1].replace("127.0.0.1", address)
            assert fetch(check)[0] == 200
        reader = {"Authorization": f"Bearer {(tmp_path / 'read-token').read_text()}"}
        _, metrics = fetch(f"http://{addresses['tagger']}:7701/metrics", headers=reader)
        assert 'wenliu_documents_total{service="tagger"} 14.0' in metrics
