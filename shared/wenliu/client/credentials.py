"""Tokens and certificates, which clients and servers read from the same variables."""

import hmac
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from wenliu.errors import Forbidden, InvalidInput, Unauthenticated


@dataclass(frozen=True)
class Credentials:
    token: str = field(default="", repr=False)
    read_token: str = field(default="", repr=False)
    # A server's certificate, or the one that a client shows for mutual TLS.
    tls_cert: str = ""
    tls_key: str = ""
    # The authority that signs the other side's certificate.
    tls_ca: str = ""
    # The name in the server's certificate, where that is not its address.
    tls_name: str = ""
    # A client's switch for TLS under a public authority, and a server's for client certificates.
    tls: bool = False
    tls_mutual: bool = False

    def __post_init__(self) -> None:
        if not all("!" <= char <= "~" for char in self.token + self.read_token):
            raise InvalidInput("a token may hold only ASCII letters, digits and punctuation")
        if self.read_token and not self.token:
            raise InvalidInput("WENLIU_READ_TOKEN needs WENLIU_TOKEN beside it")
        if bool(self.tls_cert) != bool(self.tls_key):
            raise InvalidInput("WENLIU_TLS_CERT and WENLIU_TLS_KEY go together")
        if self.tls_mutual and not (self.tls_cert and self.tls_ca):
            raise InvalidInput("WENLIU_TLS_MUTUAL needs WENLIU_TLS_CERT and WENLIU_TLS_CA")

    @classmethod
    def from_environment(cls) -> Self:
        return cls(
            token=_secret("TOKEN"),
            read_token=_secret("READ_TOKEN"),
            tls_cert=_variable("TLS_CERT"),
            tls_key=_variable("TLS_KEY"),
            tls_ca=_variable("TLS_CA"),
            tls_name=_variable("TLS_NAME"),
            tls=_switch("TLS"),
            tls_mutual=_switch("TLS_MUTUAL"),
        )

    def authorize(self, authorization: str, read_only: bool) -> None:
        """Refuse a call, unless its Authorization header allows it."""
        offered = authorization.removeprefix("Bearer ").encode(errors="replace")
        if not self.token or hmac.compare_digest(offered, self.token.encode()):
            return
        if not self.read_token or not hmac.compare_digest(offered, self.read_token.encode()):
            raise Unauthenticated("the token is missing or wrong; set WENLIU_TOKEN")
        if not read_only:
            raise Forbidden("this token is read-only")


def pem(path: str) -> bytes | None:
    return Path(path).read_bytes() if path else None


# Read without pydantic, whose import would take half of a client command's time.
def _variable(name: str) -> str:
    return os.environ.get(f"WENLIU_{name}", "")


def _switch(name: str) -> bool:
    return _variable(name).lower() not in ("", "0", "false", "no", "off")


def _secret(name: str) -> str:
    if not (file := _variable(f"{name}_FILE")):
        return _variable(name)
    if secret := Path(file).read_text(encoding="utf-8-sig").strip():
        return secret
    raise InvalidInput(f"WENLIU_{name}_FILE names an empty file")
