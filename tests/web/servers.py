"""A real server on 127.0.0.1, in a thread."""

import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from simlib import Corpus
from simlib.web.config import Config
from simlib.web.server import listening, server_for, url_of


@dataclass
class Server:
    url: str
    corpus: Corpus
    client: httpx.Client


@contextmanager
def running(**fields):
    config = Config(**{"warm": False} | fields)
    with listening("127.0.0.1", 0) as listener, Corpus.open(config.database_url) as corpus:
        server, url = server_for(config), url_of(listener)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.005)
        try:
            with httpx.Client(base_url=url, timeout=600, trust_env=False, verify=False) as client:
                yield Server(url, corpus, client)
        finally:
            server.should_exit = True
            thread.join()
