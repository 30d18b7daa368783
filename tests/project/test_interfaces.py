"""Programs in other languages: the OpenAPI description, and the docs' gRPC client."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from tests.support.http import fetch
from wenliu import Client
from wenliu.client.methods import all_methods
from wenliu_services.cli.commands.servers import SAMPLE
from wenliu_services.cli.embedded.conda import installed

ROOT = Path(__file__).parents[2]
COLLECTION = "openapi"
# The other writes take URLs that the server would fetch, or change what all tests share.
WRITES = {"ingest", "update", "delete", "add_synonyms", "remove_synonyms"}
CALLS = [
    method
    for method in all_methods()
    if method.public and not method.streams and (method.read_only or method.snake_name in WRITES)
    if method.snake_name not in ("preview_source", "await_origins", "await_receipt")
]


@pytest.fixture(scope="module")
def api(server):
    Client(server.address, collection=COLLECTION).ingest(map(json.loads, SAMPLE.open()))
    return schemathesis.openapi.from_url(f"{server.http}/openapi.json")


def test_the_description_is_valid_and_has_the_protos_comments(server, api):
    api.validate()
    described = json.loads(fetch(f"{server.http}/openapi.json")[1])
    assert "durable" in described["paths"]["/v1/ingest"]["post"]["description"]
    limit = described["components"]["schemas"]["SearchRequest"]["properties"]["limit"]
    assert "1,000 at most" in limit["description"]
    assert len(described["paths"]) == sum(method.public for method in all_methods())


@pytest.mark.parametrize("method", CALLS, ids=lambda method: method.snake_name)
def test_answers_follow_the_description(api, method):
    examples = 8 if method.request.DESCRIPTOR.fields else 1

    @settings(
        max_examples=examples, derandomize=True, deadline=None, suppress_health_check=HealthCheck
    )
    @given(api[f"/v1/{method.snake_name}"]["POST"].as_strategy())
    def check(case):
        if "collection" in method.request.DESCRIPTOR.fields_by_name:
            case.body = (case.body if isinstance(case.body, dict) else {}) | {
                "collection": COLLECTION
            }
            case.media_type = "application/json"
        case.call_and_validate(
            checks=[not_a_server_error, content_type_conformance, response_schema_conformance]
        )

    check()


def test_the_docs_client_in_javascript_runs(server, tmp_path):
    page = (ROOT / "docs/interfaces.md").read_text()
    programs = installed("nodejs", ["nodejs 22.*"]) / "bin"
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    install = shlex.split(re.search(r"`(npm install .*?)`", page)[1])
    subprocess.run([*install, "--no-audit"], cwd=tmp_path, env=environment, check=True)
    (tmp_path / "protos").symlink_to(ROOT / "protos")
    program = re.search(r"```js\n(.*?)```", page, re.DOTALL)[1]
    printed = subprocess.check_output(
        ["node", "-e", program.replace("127.0.0.1:7700", server.address)],
        cwd=tmp_path,
        env=environment,
        text=True,
    )
    assert printed == "青禾推出杨梅酸奶\n"
