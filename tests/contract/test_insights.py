import json
import random


def output(deployment, *arguments, **options):
    done = deployment.run(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def about(*subjects):
    return " ".join(f"insight{subject}w{word}" for subject in subjects for word in range(12))


def test_merged_stories_read_as_one(deployment):
    client = deployment.client
    for id, subjects in enumerate([[1], [1], [2], [1, 1, 2], [1, 1, 2]]):
        fields = {"text": about(*subjects), "source": f"paper{id % 3}", "published": "1971-05-01"}
        client.ingest({"id": f"merging{id}", **fields})
        if id == 2:
            absorbed = client.get("merging2").story
    (story,) = output(deployment, "stories", "--after", "1971", "--before", "1972")["stories"]
    assert (story["documents"], story["sources"]) == (5, 3)
    assert client.get("merging2").story == story["id"] != absorbed
    assert [document.story for document in client.export(f"story:{absorbed}")] == [story["id"]] * 5
    assert output(deployment, "story", absorbed)["story"]["id"] == story["id"]


def test_trends_topics_and_new_words_straight_after_an_ingest(deployment):
    chance = random.Random(0)

    def report(number, day, subject):
        filler = (
            "".join(chr(chance.randrange(0x5000, 0x5400)) for _ in range(9)) for _ in range(2)
        )
        text = f"{'鲲啵乐'.join(filler)} {subject}"
        return {"id": f"{day}/{number}", "text": text, "source": "insights", "published": day}

    old = [report(number, "1972-01-01", "harvest wheat barley") for number in range(30)]
    new = [report(number, "1972-01-02", "earthquake rescue") for number in range(10)]
    deployment.client.ingest(old + new)
    terms = output(deployment, "trends", "source:insights", "--limit", 2)["terms"]
    assert {term["term"] for term in terms} == {"earthquake", "rescue"}
    topics = output(deployment, "topics", "source:insights", "--count", 2)["topics"]
    assert [topic["documents"] for topic in topics] == [30, 10]
    (word,) = output(deployment, "words", "propose", "source:insights", "--accept")["words"]
    assert word["word"] == "鲲啵乐"
    assert output(deployment, "words", "propose", "source:insights")["words"] == []
    deployment.run("words", "remove", "鲲啵乐")


def test_a_briefing_is_printed_or_written_to_a_file(deployment, tmp_path):
    text = "Zqbrief recalled its yoghurt after contaminated batches sickened dozens of children."
    deployment.client.ingest({"id": "briefed", "text": text, "published": "1973-02-03"})
    period = "zqbrief", "--after", "1973-02-01", "--before", "1973-02-08"
    found = output(deployment, "briefing", *period)
    assert found["briefing"]["period"]["total"]["negative"] == 1
    assert text in found["content"]
    deployment.run("briefing", *period, "--language", "zh", "--output", tmp_path / "b.html")
    assert "<title>舆情简报：zqbrief</title>" in (tmp_path / "b.html").read_text("utf-8")


def test_events_are_found_and_searched(deployment, tmp_path):
    (tmp_path / "recalls.grammar").write_text(
        'Recall -> "紧急召回" count:WORD[shape=number] "箱"', "utf-8"
    )
    assert output(deployment, "grammars", "add", tmp_path / "recalls.grammar")["grammar"]["on"]
    try:
        deployment.client.ingest({"id": "recall", "text": "青禾乳业紧急召回300箱酸奶。"})
    finally:
        deployment.run("grammars", "remove", "recalls")
    (hit,) = deployment.client.search("event:recall").hits
    assert [dict(event.roles) for event in hit.document.events] == [{"count": "300"}]
