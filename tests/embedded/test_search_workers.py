"""`wenliu up` with many clients, while its search worker hangs and dies."""

import json
import socket
from contextlib import ExitStack
from http.client import HTTPResponse

from tests.support.servers import Up
from tests.support.waiting import eventually

BODY = json.dumps({"query": "ferry"})
REQUEST = (
    f"POST /v1/search HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(BODY)}\r\n\r\n{BODY}"
)


def totals(clients):
    for client in clients:
        client.sendall(REQUEST.encode())
    for client in clients:
        (response := HTTPResponse(client)).begin()
        yield json.load(response)["total"]


def test_each_answer_has_the_last_write(tmp_path):
    with Up(tmp_path, search_workers=1) as up, ExitStack() as stack:
        address, written = ("127.0.0.1", up.http_port), []
        clients = [stack.enter_context(socket.create_connection(address)) for _ in range(32)]

        def write_and_search():
            written.append(f"ferry {len(written)}")
            up.client.ingest([{"id": written[-1], "text": written[-1]}])
            for _ in range(5):
                assert set(totals(clients)) == {len(written)}

        def busy_worker(other=None):
            write_and_search()
            workers = (one for one in up.process.family() if one.name() == "search-1")
            # It has a thread for the updates and one for the searches, beside its own two.
            return next((one for one in workers if one != other and one.num_threads() >= 4), None)

        (worker := eventually(busy_worker)).suspend()
        assert set(totals(clients)) == {len(written)}
        write_and_search()
        worker.kill()
        eventually(lambda: busy_worker(worker))
        write_and_search()
