"""Sends a message by e-mail, through the SMTP server in the settings."""

import re
import ssl
from contextlib import suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, parseaddr
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

import aiosmtplib
from pydantic import Field

from wenliu.errors import InvalidInput
from wenliu.runtime.settings import FromEnvironment, is_loopback
from wenliu_services.alerts.formats import EMAIL
from wenliu_services.alerts.messages import TIMEOUT_SECONDS, DeliveryError, Message, one_line

SCHEME = "mailto:"
MAX_RECIPIENTS = 50
_ADDRESS = re.compile(r"[\w+'-]+(\.[\w+'-]+)*@[a-z\d-]+(\.[a-z\d-]+)*", re.ASCII | re.IGNORECASE)
_IMPLICIT_TLS_PORT = 465


class MailSettings(FromEnvironment):
    smtp_host: str = ""
    smtp_port: int = Field(default=587, ge=1, le=65535)
    smtp_user: str = ""
    smtp_password: str = Field(default="", repr=False)
    # The user, if left out.
    smtp_from: str = ""
    # By default: tls on port 465, none on loopback with no login, and otherwise starttls.
    smtp_security: Literal["tls", "starttls", "none"] | None = None
    # Certificates to trust in place of the system's.
    smtp_ca: Path | None = None

    @property
    def security(self) -> str:
        if self.smtp_security or self.smtp_port == _IMPLICIT_TLS_PORT:
            return self.smtp_security or "tls"
        return "none" if is_loopback(self.smtp_host) and not self.smtp_user else "starttls"


def checked_url(url: str) -> str:
    names = re.split(r"[,;，； ]+", unquote(url[len(SCHEME) :]).strip(",; "))
    for name in names:
        if not _ADDRESS.fullmatch(name):
            raise InvalidInput(f"{name[:100]!r} is not an e-mail address")
    if len(names) > MAX_RECIPIENTS:
        raise InvalidInput(f"an alert may have {MAX_RECIPIENTS} recipients")
    return SCHEME + ",".join(dict.fromkeys(names))


def setup_fault(settings: MailSettings) -> str:
    if not settings.smtp_host:
        return "to send e-mail, start the server with WENLIU_SMTP_HOST set"
    if not _ADDRESS.fullmatch(parseaddr(settings.smtp_from or settings.smtp_user)[1]):
        return "to send e-mail, start the server with an address in WENLIU_SMTP_FROM"
    return ""


async def send_mail(settings: MailSettings, message: Message) -> str:
    """Returns a warning if some recipients were refused for good. The others have the message."""
    if fault := setup_fault(settings):
        raise DeliveryError(fault)
    try:
        return await _converse(settings, message)
    except aiosmtplib.SMTPResponseException as error:
        refused = isinstance(error, aiosmtplib.SMTPDataError) and error.code >= 500
        raise DeliveryError(f"SMTP {error.code} {error.message}", refused) from None
    except (aiosmtplib.SMTPException, OSError, ValueError) as error:
        raise DeliveryError(f"SMTP: {error}") from None


async def _converse(settings: MailSettings, message: Message) -> str:
    sender = settings.smtp_from or settings.smtp_user
    recipients = message.alert.destination.url.removeprefix(SCHEME).split(",")
    smtp = aiosmtplib.SMTP(
        hostname=settings.smtp_host,
        port=settings.smtp_port,
        username=settings.smtp_user or None,
        password=settings.smtp_password,
        use_tls=settings.security == "tls",
        start_tls=settings.security == "starttls",
        tls_context=None if settings.security == "none" else _tls(settings.smtp_ca),
        timeout=TIMEOUT_SECONDS,
    )
    try:
        await smtp.connect()
        await smtp.mail(parseaddr(sender)[1])
        unknown = []
        for recipient in recipients:
            try:
                await smtp.rcpt(recipient)
            except aiosmtplib.SMTPRecipientRefused as error:
                # After a temporary refusal nobody gets it yet, so that nobody gets it twice.
                if error.code < 500:
                    raise
                unknown.append(f"{recipient}: SMTP {error.code} {error.message}")
        if len(unknown) == len(recipients):
            raise DeliveryError("; ".join(unknown))
        await smtp.data(_compose(message, sender, recipients).as_bytes())
        with suppress(aiosmtplib.SMTPException):
            await smtp.quit()
        return "; ".join(unknown)
    finally:
        smtp.close()


@cache
def _tls(authorities: Path | None) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=authorities)


def _compose(message: Message, sender: str, recipients: list[str]) -> EmailMessage:
    subject, _, text = EMAIL.text(message).partition("\n\n")
    if len(message.hits) == 1 and message.hits[0].title:
        subject += f": {one_line(message.hits[0].title[:100])}"
    mail = EmailMessage(SMTP.clone(cte_type="7bit"))
    # The library would decode an encoded word, which can hold a line break.
    mail["Subject"] = subject.replace("=?", "= ?")
    mail["From"], mail["To"], mail["Date"] = sender, ", ".join(recipients), formatdate(usegmt=True)
    # The same in every attempt, so that a mailbox can drop a repeat.
    mail["Message-ID"] = f"<{message.key}@{parseaddr(sender)[1].partition('@')[2]}>"
    mail["Auto-Submitted"] = "auto-generated"
    mail.set_content(text)
    if message.report and message.report.html:
        mail.add_alternative(message.report.html, subtype="html")
    return mail
