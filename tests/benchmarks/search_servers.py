"""Wenliu, OpenSearch and Meilisearch, each started on a new folder and asked through HTTP."""

import http.client
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil

BATCH = 500
QUIET: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
Json = dict[str, Any]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    ready: str

    def __init__(self, program: Path) -> None:
        self.program, self.folder, self.port = program, Path(tempfile.mkdtemp()), free_port()

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)

    def call(
        self, path: str, body: Json | str | None = None, method: str = "POST", over: Any = None
    ) -> Any:
        connection = over or self.connect()
        text = json.dumps(body, ensure_ascii=False) if isinstance(body, dict) else body or ""
        connection.request(method, path, text.encode(), {"Content-Type": "application/json"})
        reply = connection.getresponse()
        content = reply.read()
        # OpenSearch's circuit breaker, until its next garbage collection.
        if reply.status == 429:
            time.sleep(1)
            return self.call(path, body, method, over)
        if reply.status not in (200, 202):
            raise OSError(f"{path}: {reply.status} {content[:300]!r}")
        return content

    def start(self) -> None:
        self.process = self.spawn()
        while self.process.poll() is None:
            try:
                self.call(self.ready, method="GET")
                return
            except OSError:
                time.sleep(0.1)
        raise SystemExit(f"{self.program} did not start")

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def processes(self) -> list[psutil.Process]:
        root = psutil.Process(self.process.pid)
        return [root, *root.children(recursive=True)]

    def cpu(self) -> float:
        return sum(sum(process.cpu_times()[:4]) for process in self.processes())

    def major_faults(self) -> int:
        """Reads of mapped pages that were not in memory."""
        stats = (Path(f"/proc/{p.pid}/stat").read_text() for p in self.processes())
        return sum(int(stat.rpartition(")")[2].split()[9]) for stat in stats)

    def settle(self) -> None:
        """Merges belong to the cost of an ingest."""
        before = 0.0
        while self.cpu() - before > 0.4:
            before = self.cpu()
            time.sleep(8)

    def private_mb(self) -> int:
        rows = (
            Path(f"/proc/{p.pid}/smaps_rollup").read_text().splitlines() for p in self.processes()
        )
        kinds = ("Pss_Anon", "Pss_Shmem")
        return (
            sum(int(row.split()[1]) for own in rows for row in own if row.startswith(kinds)) // 1024
        )

    def files(self) -> list[Path]:
        return [path for path in (self.folder / "data").rglob("*") if path.is_file()]

    def disk_mb(self) -> int:
        return sum(path.stat().st_size for path in self.files()) >> 20

    def read_files(self) -> None:
        """Into the page cache."""
        subprocess.run(["cat", *self.files()], check=False, **QUIET)


class Wenliu(Server):
    ready = "/readyz"

    def spawn(self) -> subprocess.Popen[bytes]:
        self.grpc_port = free_port()
        ports = ["--port", str(self.grpc_port), "--http-port", str(self.port)]
        command = [self.program, "up", "--data", self.folder / "data", *ports]
        return subprocess.Popen(command, **QUIET)

    def prepare(self, docs: list[Json]) -> None:
        self.ingest([{"id": "warm", "text": "预热 warm-up"}])

    def ingest(self, docs: list[Json]) -> None:
        for start in range(0, len(docs), BATCH):
            self.call("/v1/ingest", {"documents": docs[start : start + BATCH], "wait": True})

    def request(self, kind: str, text: str) -> tuple[str, Json]:
        body: Json = {"query": f'"{text}"' if kind == "phrase" else text, "limit": 10}
        if kind == "question":
            body["match"] = "MATCH_ANY"
        if kind in ("facets", "overview"):
            body |= {"facets": ["source"], "histogram": "INTERVAL_DAY"}
        return "/v1/search", body


class OpenSearch(Server):
    ready = "/_cluster/health?wait_for_status=yellow"

    def spawn(self) -> subprocess.Popen[bytes]:
        home, config = self.program / "libexec/opensearch", self.folder / "config"
        (home / "plugins").mkdir(exist_ok=True)
        shutil.copytree(home / "config", config, dirs_exist_ok=True)
        options = (home / "config/jvm.options").read_text().splitlines()
        (config / "jvm.options").write_text("\n".join(row for row in options if "logs/" not in row))
        user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if user:
            subprocess.run(["chown", "-R", user, self.folder], check=True)
        settings = {
            "discovery.type": "single-node",
            "http.port": self.port,
            "transport.port": free_port(),
            "path.data": self.folder / "data",
            "path.logs": self.folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        command = [
            self.program / "bin/opensearch",
            *(f"-E{name}={value}" for name, value in settings.items()),
        ]
        env = {
            "PATH": "/usr/bin:/bin",
            "OPENSEARCH_PATH_CONF": str(config),
            "OPENSEARCH_TMPDIR": str(self.folder),
            "OPENSEARCH_JAVA_HOME": str(self.program / "lib/jvm"),
        }
        return subprocess.Popen(command, env=env, user=user, cwd=self.folder, **QUIET)

    def prepare(self, docs: list[Json]) -> None:
        text = {"type": "text", "analyzer": "cjk", "index_options": "offsets"}
        fields = {
            "title": text,
            "text": text,
            "source": {"type": "keyword"},
            "published": {"type": "date"},
        }
        settings = {"number_of_replicas": 0, "requests.cache.enable": False}
        index = {"settings": settings, "mappings": {"dynamic": False, "properties": fields}}
        self.call("/articles?ignore_unavailable=true", method="DELETE")
        self.call("/articles", index, "PUT")
        self.ingest(docs[:10000])
        self.call("/articles", method="DELETE")
        self.call("/articles", index, "PUT")

    def ingest(self, docs: list[Json]) -> None:
        for start in range(0, len(docs), BATCH):
            rows = (
                row
                for doc in docs[start : start + BATCH]
                for row in ({"index": {"_id": doc["id"]}}, doc)
            )
            reply = self.call(
                "/articles/_bulk",
                "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows),
            )
            assert not json.loads(reply)["errors"]
        self.call("/articles/_refresh")
        self.call("/articles/_flush")

    def request(self, kind: str, text: str) -> tuple[str, Json]:
        match = {
            "query": text,
            "fields": ["title^3", "text"],
            "operator": "or" if kind == "question" else "and",
        }
        query = {"multi_match": match | {"type": "phrase" if kind == "phrase" else "best_fields"}}
        body: Json = {
            "query": query if text else {"match_all": {}},
            "track_total_hits": True,
            "_source": ["title"],
            "highlight": {"fields": {"text": {"number_of_fragments": 1}}},
        }
        if kind in ("facets", "overview"):
            days = {"date_histogram": {"field": "published", "calendar_interval": "day"}}
            body["aggs"] = {"sources": {"terms": {"field": "source"}}, "days": days}
        return "/articles/_search", body


class Meilisearch(Server):
    ready = "/health"

    def spawn(self) -> subprocess.Popen[bytes]:
        options = ["--db-path", self.folder / "data", "--http-addr", f"127.0.0.1:{self.port}"]
        return subprocess.Popen(
            [self.program, *options, "--no-analytics"], cwd=self.folder, **QUIET
        )

    def prepare(self, docs: list[Json]) -> None:
        settings = {
            "searchableAttributes": ["title", "text"],
            "filterableAttributes": ["source", "published"],
            "typoTolerance": {"enabled": False},
            "pagination": {"maxTotalHits": 10**9},
        }
        self.await_task(self.call("/indexes/articles/settings", settings, "PATCH"))

    def ingest(self, docs: list[Json]) -> None:
        """It indexes the batches that wait in one go, so only the last is awaited."""
        for start in range(0, len(docs), BATCH):
            rows = [doc | {"id": doc["id"].encode().hex()} for doc in docs[start : start + BATCH]]
            reply = self.call("/indexes/articles/documents", json.dumps(rows, ensure_ascii=False))
        self.await_task(reply)

    def await_task(self, reply: bytes) -> None:
        path = f"/tasks/{json.loads(reply)['taskUid']}"
        while (task := json.loads(self.call(path, method="GET")))["status"] != "succeeded":
            assert task["status"] != "failed", task
            time.sleep(0.5)

    def request(self, kind: str, text: str) -> tuple[str, Json]:
        body: Json = {
            "q": f'"{text}"' if kind == "phrase" else text,
            "matchingStrategy": "last" if kind == "question" else "all",
            "hitsPerPage": 10,
            "attributesToRetrieve": ["title"],
            "attributesToHighlight": ["title", "text"],
            "attributesToCrop": ["text:50"],
        }
        if kind in ("facets", "overview"):
            # It has no histogram, but each day is one value here.
            body["facets"] = ["source", "published"]
        return "/indexes/articles/search", body
