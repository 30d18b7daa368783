import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Received(NamedTuple):
    path: str
    headers: dict
    body: bytes
    time: float

    @property
    def json(self):
        return json.loads(self.body)


class Endpoint:
    """A webhook on loopback. `answer(request)` gives a status, a body and perhaps headers."""

    def __init__(self):
        self.received = []
        self.answer = lambda request: (200, '{"code": 0, "errcode": 0}')
        self.released = threading.Event()
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                headers = {name.lower(): value for name, value in self.headers.items()}
                request = Received(self.path, headers, body, time.monotonic())
                answer = endpoint.answer
                endpoint.received.append(request)
                status, text, *more = answer(request)
                self.send_response(status)
                for name, value in dict(*more).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def hang(self, request):
        """An answer that comes only once `released` is set."""
        self.released.wait()
        return 200, ""

    def ids(self):
        return [hit["id"] for request in self.received for hit in request.json["hits"]]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()
