import email
import email.policy
import ssl

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.processes import free_port

USER, PASSWORD = "desk@wenliu.test", "open-sesame"


class Mailbox:
    """A real SMTP server on loopback. `settings` are those of a Wenliu that sends to it."""

    def __init__(self, folder, security="starttls"):
        self.received, self.attempts = [], []
        self.answer = lambda mail: "250 OK"
        self.refusals = {}
        authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        options = {
            "starttls": {"tls_context": tls, "require_starttls": True, "auth_required": True},
            "tls": {"ssl_context": tls, "auth_require_tls": False},
            "none": {"auth_require_tls": False},
        }[security]
        self.logins = []
        self._server = Controller(
            self, "127.0.0.1", free_port(), ready_timeout=60, authenticator=self._login, **options
        )
        self.settings = {
            "WENLIU_SMTP_HOST": "127.0.0.1",
            "WENLIU_SMTP_PORT": str(self._server.port),
            "WENLIU_SMTP_USER": USER,
            "WENLIU_SMTP_PASSWORD": PASSWORD,
            "WENLIU_SMTP_CA": str(folder / "ca.pem"),
        } | ({"WENLIU_SMTP_SECURITY": "tls"} if security == "tls" else {})

    def _login(self, server, session, envelope, mechanism, given):
        self.logins.append(given.login.decode())
        return AuthResult(success=tuple(given) == (USER.encode(), PASSWORD.encode()), handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        mail.recipients, answer = envelope.rcpt_tos, self.answer(mail)
        self.attempts.append(mail)
        if answer.startswith("250"):
            self.received.append(mail)
        return answer

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()
