"""A web site on loopback that remembers what it was asked."""

import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Answer(NamedTuple):
    body: str | bytes = ""
    status: int = 200
    headers: dict | None = None


class Request(NamedTuple):
    path: str
    headers: dict
    time: float
    connection: int


def article(title, *links, text=None, head=""):
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    text = text or f"This is the whole story of {title}, which is told here at some length."
    return f"<head><title>{title}</title>{head}</head><nav>{anchors}</nav><p>{text}</p>"


class Site(ThreadingHTTPServer):
    """`pages` maps a path, or "*" for any other, to HTML, an Answer or a function to one."""

    request_queue_size = 128

    def __init__(self, pages=(), host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.pages = dict(pages)
        self.requests = []
        self.connections = 0
        self.host = f"{host}:{self.server_port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def paths(self):
        return [request.path for request in self.requests if request.path != "/robots.txt"]

    def verify_request(self, request, address):
        self.connections += 1
        return True

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        request = Request(self.path, dict(self.headers), time.monotonic(), self.client_address[1])
        self.server.requests.append(request)
        pages = self.server.pages
        fallback = None if self.path == "/robots.txt" else pages.get("*")
        answer = pages.get(self.path, fallback or Answer(status=404))
        answer = answer(request) if callable(answer) else answer
        body, status, headers = answer if isinstance(answer, Answer) else Answer(answer)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        defaults = {"Content-Type": "text/html", "Content-Length": len(body)}
        for name, value in (defaults | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
