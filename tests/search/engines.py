"""Looking into the engine, and a small server that stands where Kibana or a proxy would."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer

from simlib.search.client import SearchClient


@dataclass
class Engine:
    server: SearchClient
    prefix: str

    @property
    def url(self):
        return f"{self.server.origin}/{self.prefix}"

    def indices(self):
        return sorted(self.server.call("GET", f"/{self.prefix}-*/_alias"))

    def rows(self, kind):
        hits = self.server.call("POST", f"/{self.prefix}-*-{kind}/_search", {"size": 1000})["hits"]["hits"]
        return [hit["_source"] for hit in hits]

    def ids(self):
        return sorted(row["id"] for row in self.rows("documents"))

    def pairs(self):
        return sorted((row["copy"]["id"], row["source"]["id"]) for row in self.rows("passages"))

    def everything(self):
        """All that any of its indices holds, whether an alias shows it or not."""
        self.server.call("POST", f"/{self.prefix}-*/_refresh")
        return json.dumps(self.server.call("POST", f"/{self.prefix}-*/_search", {"size": 1000}), ensure_ascii=False)

    def wipe(self):
        for name in self.indices():
            self.server.call("DELETE", f"/{name}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wipe()


@contextmanager
def serving(answer, tls=None):
    """`answer` takes a request, with its `body`, and gives a status and JSON. Yields the port."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, value = answer(self)
            data = json.dumps(value).encode()
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_PUT = do_POST

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@contextmanager
def proxy(engine, interfere):
    """The engine, but for the requests that `interfere` answers itself. Yields the URL."""

    def answer(request):
        if own := interfere(request):
            return own
        headers = {"content-type": request.headers["content-type"]}
        found = engine.server.call(
            request.command, request.path, request.body or None, headers=headers, tolerated=[404]
        )
        return (404, {}) if found is None else (200, found)

    with serving(answer) as port:
        yield f"http://127.0.0.1:{port}/{engine.prefix}"
