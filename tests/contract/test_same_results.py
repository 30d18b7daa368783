import json

from wenliu_services.cli.commands.servers import SAMPLE

# These follow from arrival: its time, its order, and what other tests have sent.
BY_ARRIVAL = ("ingested", "duplicate_group", "story", "rank")


def test_both_runners_give_the_same_documents(server, cluster):
    def outcome(deployment):
        assert deployment.run("ingest", SAMPLE).returncode == 0
        ids = [json.loads(line)["id"] for line in SAMPLE.read_text().splitlines()]
        documents = [deployment.client.get(id_) for id_ in ids]
        groups = [document.duplicate_group for document in documents]
        for document in documents:
            for name in BY_ARRIVAL:
                document.ClearField(name)
        return documents, [groups.index(group) for group in groups]

    assert outcome(server) == outcome(cluster)


def test_another_companys_results_are_another_story(deployment):
    template = (
        "{} Corp said its quarterly net earnings rose, as revenues and dividends per share "
        "exceeded forecasts. Earnings exclude extraordinary gains from discontinued operations."
    )
    stories = []
    for number, firm in enumerate(["Halvorsen", "Brightwater", "Halvorsen"]):
        record = {"id": f"results{number}", "text": template.format(firm)}
        deployment.client.ingest(record | {"published": "1991-03-01"})
        stories.append(deployment.client.get(record["id"]).story)
    first, other, again = stories
    assert first == again != other
