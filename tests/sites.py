"""A real web server on 127.0.0.1, which notes what it is asked and when."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


@dataclass
class Reply:
    body: object = b""
    """A `str`, bytes, or an iterator of bytes, which may be slow or endless."""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Request(NamedTuple):
    path: str
    time: float
    headers: object
    body: bytes = b""


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def page(text="", links=(), title="A page", head=""):
    menu = "".join(f'<li><a href="{escape(link)}">{escape(link)}</a></li>' for link in links)
    article = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in text.split("\n\n") if paragraph)
    body = f"<nav><ul>{menu}</ul></nav><article>{article}</article>"
    return f"<html><head><title>{escape(title)}</title>{head}</head><body>{body}</body></html>"


class Site:
    """`routes` maps a path, with or without its query, to HTML, a `Reply`, or a function from a `Request` to either."""

    def __init__(self, routes=None, tls=None):
        self.routes, self.requests = {} if routes is None else routes, []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.port}"

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def reply(self, request):
        self.requests.append(request)
        route = self.routes.get(request.path, self.routes.get(request.path.partition("?")[0], Reply(status=404)))
        reply = route(request) if callable(route) else route
        return reply if isinstance(reply, Reply) else Reply(reply)


def _handler(site):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self):
            with suppress(ConnectionError):
                super().handle()

        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = site.reply(Request(self.path, time.monotonic(), self.headers, sent))
            body = reply.body.encode() if isinstance(reply.body, str) else reply.body
            length = {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
            self.send_response(reply.status)
            for name, value in ({"Content-Type": "text/html"} | length | reply.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            for part in [body] if isinstance(body, bytes) else body:
                self.wfile.write(part)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    return Handler
