import json
from urllib.request import Request, urlopen

import pytest

from wenliu.errors import NotFound


def test_search_follows_ingest_replacement_and_delete(deployment):
    client = deployment.client
    client.ingest(
        {"id": f"qh{n}", "title": f"晴鹤{n}号", "text": "晴鹤牌酸奶" * n} for n in range(1, 8)
    )
    client.ingest([{"id": "qh1", "text": "晴鹤牌面包"}])
    client.delete("qh2")
    assert client.search("晴鹤").total == 6
    hits = client.search("晴鶴 -面包", unfold=True).hits
    assert {hit.id for hit in hits} == {f"qh{n}" for n in range(3, 8)}
    assert [document.id for document in client.export("晴鹤 面包")] == ["qh1"]
    with pytest.raises(NotFound):
        client.get("qh2")

    body = json.dumps({"query": "晴鹤面包", "match": "MATCH_ALL", "limit": 10, "unfold": False})
    request = Request(
        f"{deployment.http}/v1/search", body.encode(), {"Content-Type": "application/json"}
    )
    with urlopen(request) as reply:
        answer = json.load(reply)
    (hit,) = answer["hits"]
    assert (answer["total"], answer["next_page_token"], hit["duplicates"]) == (1, "", 0)
    assert hit["highlights"] == [
        {"field": "text", "start": 0, "end": 2, "stands_for": ""},
        {"field": "text", "start": 3, "end": 5, "stands_for": ""},
    ]


def test_commands(server):
    text = "雾鹿\x1b[2J 山茶"
    server.client.ingest(
        [{"id": "wl", "title": "雾鹿", "text": text, "source": "wlrb", "n": 2**60}]
    )
    shown = server.run("search", "-面包", "雾鹿", "--facet", "source", "--explain").stdout
    assert "1 match\n" in shown and "source: wlrb 1" in shown and "\x1b" not in shown
    assert (
        json.loads(server.run("search", "--any", "雾鹿在哪里？", "--json").stdout)["hits"][0]["id"]
        == "wl"
    )
    assert "source: wlrb" in server.run("get", "wl").stdout
    exported = json.loads(server.run("export", "source:wlrb").stdout)
    assert (exported["text"], exported["metadata"]) == (text, {"n": 2**60})
    failed = server.run("search", '雾鹿 "山')
    assert failed.returncode and "never closed, at character 4" in failed.stderr
