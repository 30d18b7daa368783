"""The HTTP client for untrusted URLs, with SSRF protection and size limits."""

import asyncio
import os
import socket
import time
from collections.abc import Callable, Container, Mapping
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from typing import NamedTuple, Self
from urllib.request import proxy_bypass

import aiohttp
from yarl import URL

from wenliu.core.urls import authority_of, resolve_url
from wenliu.web.addresses import is_fake_ip, is_public, may_be_proxied
from wenliu.web.decoding import MAX_PAGE_BYTES

USER_AGENT = f"Wenliu/{version('wenliu')}"
TIMEOUT_SECONDS = 30.0
_REDIRECTS = (301, 302, 303, 307, 308)


class FetchError(Exception):
    """No usable answer came. Its message names the cause."""


class PermanentFetchError(FetchError):
    """A limit or a security check failed, so a retry will not help."""


MAX_WAIT_SECONDS = 86_400.0


def retry_after(header: str) -> float:
    """In seconds; 0 if it says nothing."""
    try:
        date = parsedate_tz(header)
        seconds = mktime_tz(date) - time.time() if date else int(float(header))
    except (ValueError, OverflowError):
        return 0.0
    return min(max(seconds, 0.0), MAX_WAIT_SECONDS)


class HttpResponse(NamedTuple):
    url: str
    status: int
    # Case-insensitive. A header that came twice has both values, joined by a line break.
    headers: Mapping[str, str]
    body: bytes
    # Whether the body was cut short at the size limit.
    truncated: bool = False

    @property
    def location(self) -> str | None:
        """Where it redirects to, if it does and that is on the web."""
        target = self.headers.get("location") if self.status in _REDIRECTS else None
        return resolve_url(target, self.url) if target else None


class _PrivateAddress(OSError):
    def explained(self, url: str) -> PermanentFetchError:
        advice = (
            "DNS answers from 198.18.0.0/15, as a desktop proxy makes it do: set WENLIU_PROXY to "
            "that proxy's address, such as http://127.0.0.1:7890. Without it, "
        )
        refusal = f"{authority_of(url)} has a private address, and was not named"
        return PermanentFetchError(advice * any(map(is_fake_ip, self.args)) + refusal)


def _public_socket(info: aiohttp.AddrInfoType) -> socket.socket:
    """Checks each resolved address just before connecting, which prevents DNS rebinding."""
    family, kind, protocol, _, address = info
    if not is_public(str(address[0])):
        raise _PrivateAddress(str(address[0]))
    return socket.socket(family, kind, protocol)


async def _check_before_proxy(host: str) -> None:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except socket.gaierror:
        found = []
    if not may_be_proxied(host, [str(address[0]) for *_, address in found]):
        raise _PrivateAddress


def _proxy_for(url: URL) -> str | None:
    proxy = os.environ.get("WENLIU_PROXY", "").strip()
    if not proxy or proxy_bypass(url.host_port_subcomponent or ""):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if not resolve_url(proxy):
        raise FetchError("WENLIU_PROXY must be an HTTP proxy, such as http://127.0.0.1:7890")
    return proxy


class GuardedClient:
    """Use it with `async with`. It reuses connections, and keeps no cookies."""

    def __init__(self, user_agent: str = USER_AGENT) -> None:
        # Two pools, so that a connection to a trusted host is never reused for another request.
        self._trusted, self._guarded = (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0, socket_factory=factory, resolver=aiohttp.ThreadedResolver()
                ),
                headers={"User-Agent": user_agent},
                cookie_jar=aiohttp.DummyCookieJar(),
                max_field_size=1 << 16,
            )
            for factory in (None, _public_socket)
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._trusted.close()
        await self._guarded.close()

    async def request(
        self,
        url: str,
        trusted_hosts: Container[str],
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        redirects: int = 0,
        max_bytes: int | Callable[[str], int] = MAX_PAGE_BYTES,
        seconds: float = TIMEOUT_SECONDS,
    ) -> HttpResponse:
        """`url` is as `resolve_url` or `canonical_url` gives it.

        Only `trusted_hosts`, spelled as by `authority_of`, may have private addresses. Up to
        `redirects` are followed, each as a bare GET. `max_bytes` may depend on the content type;
        with 0 the body is left unread.
        """
        is_trusted = authority_of(url) in trusted_hosts
        try:
            target = URL(url, encoded=True)
            proxy = _proxy_for(target)
            if proxy and not is_trusted:
                await _check_before_proxy(target.raw_host or "")
            async with (self._trusted if is_trusted or proxy else self._guarded).request(
                method,
                target,
                proxy=proxy,
                headers=headers,
                data=body,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(seconds),
            ) as response:
                content = bytearray()
                limit = max_bytes(response.content_type) if callable(max_bytes) else max_bytes
                while (
                    limit and len(content) <= limit and (chunk := await response.content.readany())
                ):
                    content += chunk
        except TimeoutError:
            raise FetchError(f"no full answer within {seconds:g} s") from None
        except aiohttp.ClientHttpProxyError as error:
            # Not its own message, which may hold the proxy's password.
            raise FetchError(f"the proxy answers HTTP {error.status}") from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            if isinstance(cause := getattr(error, "os_error", error), _PrivateAddress):
                raise cause.explained(url) from None
            raise FetchError(" ".join(str(error).split()) or type(error).__name__) from None
        fields = response.headers.copy()
        for name in set(fields):
            fields[name] = "\n".join(fields.getall(name)).encode(errors="replace").decode()
        reply = HttpResponse(
            url, response.status, fields, bytes(content[:limit]), len(content) > limit
        )
        if redirects and reply.location:
            return await self.request(
                reply.location,
                trusted_hosts,
                redirects=redirects - 1,
                max_bytes=max_bytes,
                seconds=seconds,
            )
        return reply
