"""Opens the server's socket and sets up uvicorn."""

import errno
import os
import socket

import uvicorn

from simlib.errors import SimlibError
from simlib.web.app import create_app
from simlib.web.config import Config

BACKLOG = 2048
STOP_SECONDS = 10  # for the requests in hand, after Ctrl-C
IDLE_SECONDS = 75  # of a connection; longer than clients and proxies keep theirs, so that none is closed under them


def open_listener(host: str, port: int) -> socket.socket:
    if not 0 <= port < 1 << 16:
        raise SimlibError(f"--port takes a number from 0 to 65535, not {port}")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, UnicodeError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            advice = "stop what listens there, or choose another with --port"
            raise SimlibError(f"port {port} is in use; {advice}") from None
        raise SimlibError(f"can't listen on {host!r}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
    return listener


def listener_url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def create_server(config: Config) -> uvicorn.Server:
    """Return a uvicorn server. It logs no requests, since their addresses hold searches and the names of reports."""
    options = uvicorn.Config(
        create_app(config),
        http="httptools",
        ws="none",
        lifespan="on",
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers="FORWARDED_ALLOW_IPS" in os.environ,  # Else a client could name any address as its own.
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=STOP_SECONDS,
    )
    return uvicorn.Server(options)
