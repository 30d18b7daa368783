import json

from tests.support.processes import WENLIU, Process, environment
from tests.support.servers import Up
from tests.support.waiting import eventually


def test_a_message_under_way_and_a_watcher_survive_a_kill(tmp_path, endpoint):
    without = "tagger,spam,classifier,stories,pagerank,frontier,insights"
    with Up(tmp_path, without=without) as up:
        command = [*WENLIU, "watch", "ferry", "--json", "--limit", 3]
        watcher = Process(command, tmp_path / "watch.log", environment(address=up.address))
        try:
            eventually(lambda: watcher.has_said("Listening"))
            endpoint.answer = endpoint.hang
            assert up.run("alerts", "add", "ferry", "--webhook", endpoint.url).returncode == 0
            up.client.ingest({"id": "a", "text": "The night ferry is back"})
            eventually(lambda: endpoint.received)
            up.client.ingest({"id": "b", "text": "A ferry firm reports a profit"})
            eventually(lambda: watcher.has_said('"id":"b"'))

            for child in up.process.family()[1:]:
                child.kill()
            endpoint.answer = lambda request: (200, "")
            up.client.ingest({"id": "c", "text": "Nurses campaign for their ferry"})
            eventually(lambda: "c" in endpoint.ids() and not watcher.alive)
        finally:
            watcher.kill()
    assert endpoint.ids()[-4:] == ["a", "a", "b", "c"]
    assert len({request.headers["webhook-id"] for request in endpoint.received}) == 3
    lines = [line for line in watcher.output().splitlines() if line.startswith("{")]
    assert [json.loads(line)["id"] for line in lines] == ["a", "b", "c"]
