import json
import subprocess
import time

from tests.support.endpoint import Endpoint
from tests.support.processes import WENLIU, environment
from tests.support.waiting import eventually
from wenliu import Client
from wenliu.core.times import format_time
from wenliu.v1 import alerts_pb2 as pb

REPORT = (
    "鹤汀市轮渡五号线今天上午正式开通运营。航线全长二十八公里，设码头六座，连接老港区与大学城。"
    "运营方表示，工作日高峰时段发船间隔为十分钟，开通首周乘客可享受半价优惠。"
    "沿线十二条公交线路也将同步调整，方便居民换乘。"
)


def test_alerts_and_search_agree(deployment):
    client = deployment.client
    queries = [
        "鹭洲酸奶",
        '"首次公开" -广告',
        "title:鷺洲 OR ferries",
        '"night ferry"~2 lang:en',
        "(酸奶 OR harbor) after:2024-03-01",
        "NOT 鹭洲",
    ]
    queries = [f"source:agreeing ({query})" for query in queries]
    for query in queries:
        client.call(pb.AddAlertRequest(query=query), pb.AddAlertResponse)
    texts = [
        ("鹭洲乳业", "新的酸奶上市", "2024-03-02"),
        ("招股", "鹭洲公司首次公开发行", "2024-01-02"),
        ("", "首次公开的广告，还有酸奶", "2024-02-02"),
        ("Harbor news", "The night and weekend ferry will run again this year.", "2024-04-01"),
        ("Buses", "Nobody takes the ferry at night, and that is a pity.", "2024-04-01"),
    ]
    client.ingest(
        {
            "id": f"agreeing/{n}",
            "title": title,
            "text": text,
            "published": day,
            "source": "agreeing",
        }
        for n, (title, text, day) in enumerate(texts)
    )

    def alerted(query):
        answer = client.call(pb.ListAlertMatchesRequest(alert=query), pb.ListAlertMatchesResponse)
        return {match.hit.id: list(match.hit.highlights) for match in answer.matches}

    for query in queries:
        found = {hit.id: list(hit.highlights) for hit in client.search(query).hits}
        assert 0 < len(found) < len(texts)
        eventually(lambda query=query, found=found: alerted(query) == found)
        client.call(pb.RemoveAlertRequest(alert=query), pb.RemoveAlertResponse)


def test_a_surge_alert_is_edited_sent_and_restored(server, tmp_path):
    def run(*arguments):
        done = server.run("alerts", *arguments, "--collection", "surging", "--json")
        return json.loads(done.stdout)["alert"]

    def publish(ages):
        Client(server.address, collection="surging").ingest(
            {
                "id": f"{age}",
                "title": f"雾岭酸奶 {age}",
                "published": format_time(time.time() - age),
            }
            for age in ages
        )

    publish(range(100_000, 900_000, 90_000))
    with Endpoint() as endpoint:
        run("add", "渡轮", "--name", "buzz", "--surge-min", "9", "--webhook", endpoint.url)
        alert = run("edit", "buzz", "--query", "雾岭", "--format", "slack", "--briefing", "7")
        assert (alert["briefing"]["time"], alert["surge"]["min_documents"]) == ("07:00", 9)
        assert not run("edit", "buzz", "--briefing", "")["next_briefing_time"]
        publish(range(1, 16))
        eventually(lambda: endpoint.received)
        assert "声量激增：buzz" in endpoint.received[0].json["text"]
        assert "雾岭酸奶" in endpoint.received[0].json["text"]

    client, request = Client(server.address, collection="surging"), pb.GetAlertRequest(alert="buzz")
    before = client.call(request, pb.GetAlertResponse).alert
    server.run("backup", str(tmp_path / "backup"), "--collection", "surging")
    client.call(pb.RemoveAlertRequest(alert="buzz"), pb.RemoveAlertResponse)
    server.run("restore", str(tmp_path / "backup"), "--merge")
    after = client.call(request, pb.GetAlertResponse).alert
    assert (after.surge, after.last_surge) == (before.surge, before.last_surge)
    assert after.last_surge.documents >= 9
    client.call(pb.RemoveAlertRequest(alert="buzz"), pb.RemoveAlertResponse)


def test_a_watcher_and_a_webhook_hear_of_a_story_once(deployment):
    ingest = deployment.client.ingest
    with Endpoint() as endpoint:
        added = deployment.run("alerts", "add", "鹤汀", "--webhook", endpoint.url, "--json")
        assert json.loads(added.stdout)["secret"].startswith("whsec_")
        with subprocess.Popen(
            [*WENLIU, "watch", "鹤汀", "--json", "--limit", "1", "--keep", "10m"],
            env=environment(address=deployment.address),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as watcher:
            assert watcher.stderr.readline().startswith("Listening")
            ingest({"id": "heard/first", "title": "轮渡五号线开通", "text": REPORT})
            first = json.loads(watcher.communicate(timeout=120)[0])
        ingest(
            {"id": "heard/reprint", "title": "好消息！五号线来了", "text": f"来源：日报。{REPORT}"}
        )
        ingest({"id": "heard/first", "title": "五号线开通，首周半价", "text": REPORT})
        deployment.client.reprocess(["heard/first"])
        ingest({"id": "heard/other", "text": "鹤汀大学今年扩招。"})
        resumed = deployment.run("watch", "--cursor", first["cursor"], "--limit", 1, "--json")
        assert [first["id"], json.loads(resumed.stdout)["id"]] == ["heard/first", "heard/other"]
        eventually(
            lambda: "2 matches" in (out := deployment.run("alerts").stdout) and "2 sent" in out
        )
        assert endpoint.ids() == ["heard/first", "heard/other"]
    assert deployment.run("alerts", "remove", "鹤汀").returncode == 0
    assert "there is no alert" in deployment.run("alerts", "test", "鹤汀").stderr
