"""Copies, reports and users' models, from the command line to the stored labels."""

import json

import pytest

from tests.labels.texts import INVOICES, MATCH, prose, tickets
from wenliu.errors import InvalidInput, NotFound
from wenliu.v1 import classifier_pb2, dedup_pb2, sentiment_pb2, spam_pb2


def run(deployment, *arguments):
    done = deployment.run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_copies_are_found_by_id_and_by_text(deployment):
    client, text = deployment.client, prose("copies")
    texts = {"similar-1": text, "similar-2": text + "票价2元", "similar-3": prose("no copy")}
    client.ingest([{"id": id, "text": text} for id, text in texts.items()])
    [copy] = run(deployment, "similar", "similar-1")["documents"]
    assert (copy["id"], copy["likeness"]["copy"]) == ("similar-2", True)
    assert copy["duplicate_group"] == client.get("similar-1").duplicate_group

    client.delete("similar-1")
    request = dedup_pb2.FindSimilarRequest(text=text + "票价3元")
    [found] = client.call(request, dedup_pb2.FindSimilarResponse).documents
    assert (found.id, found.likeness.copy, found.likeness.conflict) == ("similar-2", False, True)
    with pytest.raises(NotFound):
        client.call(dedup_pb2.FindSimilarRequest(id="similar-1"), dedup_pb2.FindSimilarResponse)
    with pytest.raises(InvalidInput, match="either an id or a text"):
        client.call(dedup_pb2.FindSimilarRequest(), dedup_pb2.FindSimilarResponse)


def test_a_spam_report_relabels_teaches_and_can_be_undone(deployment):
    client, text = (
        deployment.client,
        "青禾灯塔读书会本周继续招募成员，每晚在河边朗读旧报纸，风雨无阻。",
    )

    def variant_score():
        request = spam_pb2.CheckSpamRequest(text=text + "再见")
        return client.call(request, spam_pb2.CheckSpamResponse).spam_score

    client.ingest([{"id": "reported", "text": text}, {"id": "invoices", "text": INVOICES}])
    assert (client.get("reported").spam, client.get("invoices").spam) == (False, True)
    before = variant_score()
    assert run(deployment, "report", "reported", "--spam")["changed"]
    taught = variant_score()
    assert not run(deployment, "report", "reported", "--spam")["changed"]
    assert variant_score() == taught
    client.ingest([{"id": "variant", "text": text + "再见"}])
    assert client.get("reported").spam_score == 1
    assert client.get("variant").spam

    assert run(deployment, "report", "reported", "--undo")["changed"]
    assert not client.get("reported").spam
    assert variant_score() == before


def test_a_correction_outlives_reprocessing_but_not_another_text(deployment):
    client = deployment.client
    client.ingest([{"id": "corrected", "text": MATCH}])
    run(deployment, "report", "corrected", "--category", "lottery")
    client.reprocess(["corrected"])
    client.ingest([{"id": "corrected", "text": MATCH + "完"}])
    assert client.get("corrected").category == "lottery"
    assert run(deployment, "explain", "corrected")["category"]["reported"]
    client.ingest([{"id": "corrected", "text": "沪指午后跳水 银行股领跌"}])
    assert client.get("corrected").category == "stocks"
    client.delete("corrected")
    assert run(deployment, "report", "corrected", "--undo")["changed"]


def test_a_users_classifier_goes_live_with_its_corrections(deployment, tmp_path):
    client, path = deployment.client, tmp_path / "tickets.jsonl"
    path.write_text("\n".join(map(json.dumps, tickets(10))))
    texts = {
        "ticket": "my parcel is late",
        "ticket-odd": "zeppelin mooring",
        "ticket-like": "mooring a zeppelin",
    }
    client.ingest([{"id": id, "text": text} for id, text in texts.items()])
    try:
        run(deployment, "report", "ticket-odd", "--category", "login")
        trained = run(deployment, "train", "classifier", path, "--method", "svm")
        assert (trained["corrections"], trained["confusion"]["billing"]["billing"]) == (1, 10)
        client.reprocess(texts)
        assert [client.get(id).category for id in texts] == ["delivery", "login", "login"]
        assert run(deployment, "evaluate", "classifier", path)["accuracy"] == 1
    finally:
        client.call(
            classifier_pb2.PublishClassifierRequest(), classifier_pb2.PublishClassifierResponse
        )
        deployment.run("report", "ticket-odd", "--undo")
    client.reprocess(["ticket"])
    assert client.get("ticket").category != "delivery"


def test_a_sentiment_correction_relabels_and_teaches_the_next_model(deployment):
    client, text = deployment.client, "Zeppelin mooring moves to Mudford"
    client.ingest([{"id": "tone", "title": text}, {"id": "tone-like", "title": f"{text} today"}])
    assert client.get("tone").sentiment == "neutral"
    try:
        run(deployment, "report", "tone", "--sentiment", "negative")
        assert (client.get("tone").sentiment, client.get("tone").sentiment_score) == (
            "negative",
            -1,
        )
        assert run(deployment, "train", "sentiment")["corrections"] == 1
        client.reprocess(["tone-like"])
        assert client.get("tone-like").sentiment == "negative"
    finally:
        request = sentiment_pb2.PublishSentimentModelRequest()
        client.call(request, sentiment_pb2.PublishSentimentModelResponse)
        client.call(
            sentiment_pb2.ReportSentimentRequest(id="tone", undo=True),
            sentiment_pb2.ReportSentimentResponse,
        )
    assert client.get("tone").sentiment == "neutral"
