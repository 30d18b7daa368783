"""Tokens and certificates, which clients and servers read from the same variables."""

import hmac
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from wenliu.client.methods import Method
from wenliu.errors import Forbidden, InvalidInput, Unauthenticated


@dataclass(frozen=True)
class Credentials:
    token: str = field(default="", repr=False)
    read_token: str = field(default="", repr=False)
    # Tokens that may only read documents, each with the collections that it may read.
    collection_tokens: Mapping[str, frozenset[str]] = field(default_factory=dict, repr=False)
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
        tokens = "".join([self.token, self.read_token, *self.collection_tokens])
        if not all("!" <= char <= "~" for char in tokens):
            raise InvalidInput("a token may hold only ASCII letters, digits and punctuation")
        if self.read_token and not self.token:
            raise InvalidInput("WENLIU_READ_TOKEN needs WENLIU_TOKEN beside it")
        if self.collection_tokens and not self.token:
            raise InvalidInput("WENLIU_COLLECTION_TOKENS needs WENLIU_TOKEN beside it")
        if bool(self.tls_cert) != bool(self.tls_key):
            raise InvalidInput("WENLIU_TLS_CERT and WENLIU_TLS_KEY go together")
        if self.tls_mutual and not (self.tls_cert and self.tls_ca):
            raise InvalidInput("WENLIU_TLS_MUTUAL needs WENLIU_TLS_CERT and WENLIU_TLS_CA")

    @classmethod
    def from_environment(cls) -> Self:
        return cls(
            token=_secret("TOKEN"),
            read_token=_secret("READ_TOKEN"),
            collection_tokens=_collection_tokens(_secret("COLLECTION_TOKENS")),
            tls_cert=_variable("TLS_CERT"),
            tls_key=_variable("TLS_KEY"),
            tls_ca=_variable("TLS_CA"),
            tls_name=_variable("TLS_NAME"),
            tls=_switch("TLS"),
            tls_mutual=_switch("TLS_MUTUAL"),
        )

    def authorize(self, authorization: str, method: Method | None) -> frozenset[str] | None:
        """Refuse a call, unless its Authorization header allows it. `None` is /metrics.

        Returns the collections that the token is limited to, if it is, for `check_collection`.
        """
        offered = authorization.removeprefix("Bearer ").encode(errors="replace")
        if not self.token or hmac.compare_digest(offered, self.token.encode()):
            return None
        if self.read_token and hmac.compare_digest(offered, self.read_token.encode()):
            if method and not (method.read_only and method.public):
                raise Forbidden("this token is read-only")
            return None
        for token, collections in self.collection_tokens.items():
            if hmac.compare_digest(offered, token.encode()):
                if not (method and method.reads_documents):
                    raise Forbidden("this token may only read documents")
                return collections
        raise Unauthenticated("the token is missing or wrong; set WENLIU_TOKEN")


def check_collection(request: Any, allowed: frozenset[str] | None) -> None:
    if allowed is not None and (request.collection or "default") not in allowed:
        raise Forbidden(f"this token may only read: {', '.join(sorted(allowed))}")


def _collection_tokens(setting: str) -> dict[str, frozenset[str]]:
    tokens: dict[str, frozenset[str]] = {}
    for entry in setting.split():
        names, _, token = entry.partition(":")
        if not (names and token):
            raise InvalidInput("WENLIU_COLLECTION_TOKENS takes entries such as shop,blog:TOKEN")
        tokens[token] = tokens.get(token, frozenset()).union(names.split(","))
    return tokens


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
