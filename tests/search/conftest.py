import os
import socket
import uuid

import pytest

from simlib import Corpus
from simlib.search.client import SearchClient
from tests.cli.conftest import saved, simlib  # noqa: F401
from tests.search.engines import Engine
from tests.services import missing


@pytest.fixture(scope="session")
def server():
    if not (url := os.environ.get("SIMLIB_TEST_ELASTICSEARCH")):
        missing("A search engine (see scripts/opensearch)")
    with SearchClient("Elasticsearch", url) as opened:
        yield opened


@pytest.fixture
def engine(server):
    """A prefix of its own on the real engine."""
    with Engine(server, f"test-{uuid.uuid4().hex[:12]}") as own:
        yield own


@pytest.fixture(scope="module")
def shared_engine(server):
    with Engine(server, f"test-{uuid.uuid4().hex[:12]}") as own:
        yield own


@pytest.fixture
def local(tmp_path, engine):
    """A corpus on SQLite, for what does not depend on the kind of store."""
    with Corpus.open(f"sqlite:///{tmp_path}/local.db", engine.url) as opened:
        yield opened


@pytest.fixture
def down():
    """The URL of a port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://editor:s3cret@127.0.0.1:{held.getsockname()[1]}"
