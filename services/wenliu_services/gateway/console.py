"""The web console: static files that call the HTTP API."""

from functools import partial
from pathlib import Path

from aiohttp import web

STATIC = Path(__file__).with_name("static")

_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
# Nothing from another host, nothing inline, no string parsed as HTML, and no frame around it.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)


def console_routes() -> list[web.RouteDef]:
    """They need no token, as they hold no data."""
    return [
        web.get("/" if file.suffix == ".html" else f"/static/{file.name}", partial(_serve, file))
        for file in STATIC.iterdir()
        if file.suffix in _TYPES
    ]


async def _serve(file: Path, _: web.Request) -> web.FileResponse:
    headers = {
        "Content-Type": f"{_TYPES[file.suffix]}; charset=utf-8",
        "Content-Security-Policy": _POLICY,
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cache-Control": "no-cache",
    }
    return web.FileResponse(file, headers=headers)
