from contextlib import ExitStack

import pytest

from tests.alerts.pipeline import Pipeline
from tests.support.mailbox import USER, Mailbox
from tests.support.waiting import eventually
from wenliu.errors import InvalidInput
from wenliu.v1 import alerts_pb2 as pb
from wenliu_services.alerts import dispatcher, outbox
from wenliu_services.alerts.formats import EMAIL

TO = "mailto:ann@wenliu.test,bo@wenliu.test"


@pytest.fixture
def start(context, tmp_path, monkeypatch):
    """Gives a pipeline with the alert 渡轮, and the mailbox that it sends to."""
    monkeypatch.setattr(outbox, "FIRST_RETRY_SECONDS", 0.001)
    monkeypatch.setattr(dispatcher, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(EMAIL, "pause_seconds", 0.001)

    def start(security="starttls", **settings):
        mailbox = stack.enter_context(Mailbox(tmp_path, security))
        for name, value in (mailbox.settings | settings).items():
            monkeypatch.setenv(name, value)
        pipeline = Pipeline(context)
        pipeline.start()
        stack.callback(pipeline.stop)
        pipeline.add("渡轮", TO)
        return pipeline, mailbox

    with ExitStack() as stack:
        yield start


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_a_match_is_mailed_over_tls_after_a_login(start, security):
    pipeline, mailbox = start(security)
    pipeline.ingest("a", "夜班渡轮今起停航。", title="渡轮停航", url="https://news.test/a")
    eventually(lambda: pipeline.get("渡轮").health.sent)
    (mail,) = mailbox.received
    assert (mail["Subject"], mail["From"]) == ("Wenliu · 渡轮: 渡轮停航", USER)
    assert mail.get_content().split() == ["渡轮停航", "夜班渡轮今起停航。", "https://news.test/a"]
    assert (mail.recipients, mailbox.logins) == (["ann@wenliu.test", "bo@wenliu.test"], [USER])
    assert pipeline.get("渡轮").destination.url == TO


@pytest.mark.parametrize("title", ["a\r\nBcc: eve@wenliu.test", "=?utf-8?q?a=0D=0ABcc:_eve?="])
def test_a_document_cannot_add_a_header(start, title):
    pipeline, mailbox = start()
    pipeline.ingest("a", "渡轮\r\n.\r\nQUIT", title=title)
    eventually(lambda: pipeline.get("渡轮").health.sent)
    (mail,) = mailbox.received
    assert "Bcc" not in mail
    assert "Bcc" in mail["Subject"]
    assert "\n" not in mail["Subject"]
    assert "QUIT" in mail.get_content()


@pytest.mark.parametrize(
    ("security", "settings", "cause"),
    [
        ("none", {}, "STARTTLS"),
        ("starttls", {"WENLIU_SMTP_CA": ""}, "CERTIFICATE_VERIFY_FAILED"),
        ("starttls", {"WENLIU_SMTP_PASSWORD": "mistyped"}, "SMTP 535"),
        ("starttls", {"WENLIU_SMTP_HOST": ""}, "WENLIU_SMTP_HOST"),
    ],
)
def test_a_wrong_setup_is_named_and_gives_no_password_away(start, security, settings, cause):
    pipeline, mailbox = start(security, **settings)
    with pytest.raises(InvalidInput, match=cause):
        pipeline.alerts.test_alert(pb.TestAlertRequest(alert="渡轮"))
    assert (mailbox.attempts, bool(mailbox.logins)) == ([], "535" in cause)


def test_a_temporary_failure_is_retried_and_a_refused_mail_is_set_aside(start):
    pipeline, mailbox = start()
    mailbox.answer = lambda mail: "451 later"
    pipeline.ingest("a", "渡轮", title="poison")
    pipeline.ingest("b", "渡轮", title="fine")
    eventually(lambda: pipeline.get("渡轮").health.failures >= 6)
    assert pipeline.get("渡轮").health.last_error == "SMTP 451 later"
    assert len({mail["Message-ID"] for mail in mailbox.attempts}) == 1
    mailbox.answer = lambda mail: "554 spam" if "poison" in mail["Subject"] else "250 OK"
    eventually(lambda: pipeline.get("渡轮").health.sent)
    assert [mail["Subject"] for mail in mailbox.received] == ["Wenliu · 渡轮: fine"]
    assert pipeline.get("渡轮").health.refused == 1


def test_an_unknown_recipient_is_named_and_stops_no_other(start):
    pipeline, mailbox = start()
    mailbox.refusals["bo@wenliu.test"] = "450 busy"
    pipeline.ingest("a", "渡轮")
    eventually(lambda: pipeline.get("渡轮").health.failures)
    mailbox.refusals["bo@wenliu.test"] = "550 no such user"
    eventually(lambda: pipeline.get("渡轮").health.sent)
    assert [mail.recipients for mail in mailbox.attempts] == [["ann@wenliu.test"]]
    assert pipeline.get("渡轮").health.warning == "bo@wenliu.test: SMTP 550 no such user"
