"""A real server on 127.0.0.1, in a thread."""

import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from simlib import Corpus
from simlib.web.config import Config
from simlib.web.server import create_server, listener_url, open_listener


@dataclass
class Server:
    url: str
    corpus: Corpus
    client: httpx.Client
    token: str


@contextmanager
def running(**fields):
    """Its client sends the token, unless the test names one and so means to sign in for itself."""
    config = Config(**{"warm": False} | fields)
    headers = {} if "token" in fields else {"Authorization": f"Bearer {config.token}"}
    with open_listener("127.0.0.1", 0) as listener, Corpus.open(config.database_url) as corpus:
        server, url = create_server(config), listener_url(listener)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.005)
        try:
            with httpx.Client(base_url=url, headers=headers, timeout=600, trust_env=False, verify=False) as client:
                yield Server(url, corpus, client, config.token)
        finally:
            server.should_exit = True
            thread.join()
