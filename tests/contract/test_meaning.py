"""Search by meaning as users reach it: gRPC, HTTP, the commands and MCP."""

import asyncio
import json
from urllib.request import Request, urlopen

import mcp
import pytest

from tests.search.test_meaning import NEWS
from tests.support.processes import WENLIU, environment
from wenliu import Client
from wenliu.errors import InvalidInput
from wenliu.v1 import alerts_pb2
from wenliu_services.cli.readers.judgments import read_judgments

COLLECTION = "bilingual"
TESLA = {"recall-zh", "recall-en", "factory-zh"}


def loaded(deployment):
    client = Client(deployment.address, collection=COLLECTION)
    client.ingest({"id": id, "text": text} for id, text in NEWS.items())
    return client


def test_both_languages_are_found_and_alerts_refuse(deployment):
    client = loaded(deployment)
    assert {hit.id for hit in client.search("特斯拉", match="MATCH_MEANING").hits} == TESLA
    body = {"query": "earthquake", "match": "MATCH_MEANING", "filter": "lang:zh", "passages": 1}
    body = json.dumps(body | {"collection": COLLECTION}).encode()
    headers = {"Content-Type": "application/json"}
    with urlopen(Request(f"{deployment.http}/v1/search", body, headers)) as response:
        (hit,) = json.load(response)["hits"]
    assert hit["highlights"][0]["stands_for"] == "earthquake"
    assert hit["passages"][0]["text"] == NEWS["quake-zh"]
    assert client.propose_aliases("Tesla")[0].text == "特斯拉"
    saved = {"query": "Tesla", "match": "MATCH_MEANING"}
    with pytest.raises(InvalidInput, match="cannot match by meaning"):
        client.call(alerts_pb2.AddAlertRequest(**saved), alerts_pb2.AddAlertResponse)
    with pytest.raises(InvalidInput, match="cannot match by meaning"):
        next(client.stream(alerts_pb2.WatchRequest(**saved), alerts_pb2.WatchResponse))


def test_commands(server, tmp_path):
    def run(*words):
        done = server.run(*words, "--collection", COLLECTION)
        assert not done.returncode, done.stderr
        return done.stdout

    loaded(server)
    assert "特斯拉, for tesla" in run("search", "--meaning", "--explain", "Tesla")
    exported = run("export", "--meaning", "Tesla").splitlines()
    assert {json.loads(line)["id"] for line in exported} == TESLA
    assert "wenliu synonyms add Tesla 特斯拉" in run("synonyms", "propose", "Tesla")
    rows = (
        'query,id,grade\n地震,quake-zh,1\n地震,quake-en,1\n"""eggs",soup-zh,0\n"""eggs",soup-en,2'
    )
    (judged := tmp_path / "judged.csv").write_text(rows, "utf-8")
    results = json.loads(run("evaluate", "search", judged, "--json"))["results"]
    assert [own["recall"] for own in results.values()] == [0.25, 0.75, 1]
    assert results["any"]["ndcg"] == pytest.approx((1 + 1 / 1.63093) / 2, abs=1e-4)
    assert (results["all"]["refused"], results["all"]["mrr"]) == (1, 0.5)


def test_judgments_are_read_in_each_form(tmp_path):
    def read(**files):
        for name, content in files.items():
            (tmp_path / name).write_text(content, "utf-8")
        paths = [tmp_path / name for name in files]
        return read_judgments(paths[0], paths[1] if paths[1:] else None, None)

    expected, queries = {"茶": {"7": 2, "b": 1}}, '{"_id": "q1", "text": "茶"}'
    assert read(a="Query;Doc ID;Relevance\n茶;7;2\n茶;b;1\n水;b;0\n") == expected
    assert read(a='{"query": "茶", "relevant": {"7": 2, "b": 1}}') == expected
    assert read(a="text,query,id,grade\n绿茶,茶,7,2\n红茶,茶,b,1\n") == expected
    assert read(a='{"query": "茶", "relevant": [7]}') == {"茶": {"7": 1}}
    assert read(a=queries, b="q1 0 7 2\nq1 0 b 1\n") == expected
    assert read(a=queries, b="query-id\tcorpus-id\tscore\nq1\t7\t2\nq1\tb\t1\n") == expected
    with pytest.raises(InvalidInput, match=r"a:2: no value .* grade"):
        read(a="query,id,grade\n茶,7,\n茶,b,1\n")
    with pytest.raises(InvalidInput, match="a:3: the grade 'high'"):
        read(a="query,id,grade\n茶,7,2\n茶,b,high\n")


def test_the_mcp_server_reads_and_never_writes(server):
    loaded(server)
    program, *arguments = map(str, [*WENLIU, "mcp", "--collection", COLLECTION])
    env = environment(address=server.address)

    async def session():
        async with mcp.Client(
            mcp.StdioServerParameters(command=program, args=arguments, env=env)
        ) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                assert not result.is_error, result.content
                return result.structured_content

            tools = (await client.list_tools()).tools
            assert len(tools) == 5 and all(tool.annotations.read_only_hint for tool in tools)
            found = await call("search", query="earthquake", filter="lang:zh", facets=["language"])
            ((hit,), (passage,)) = found["hits"], found["hits"][0]["passages"]
            assert (found["total"], passage["text"]) == (1, NEWS["quake-zh"])
            part = await call("get_document", id=hit["id"], start=2, length=2)
            assert part["text"] == "昨晚"
            story = await call("get_story", id=hit["story"])
            assert "quake-zh" in [one["id"] for one in story["hits"]]
            stories = (await call("list_stories", query="地震"))["stories"]
            assert [one["id"] for one in stories] == [story["story"]["id"]]
            assert "地震" in (await call("get_briefing", query="地震"))["result"]
            missing = await client.call_tool("get_document", {"id": "nothing"})
            assert missing.is_error and "no document has the id" in missing.content[0].text

    asyncio.run(session())
