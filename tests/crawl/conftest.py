import pytest

from simlib import Corpus
from tests.cli.conftest import simlib  # noqa: F401
from tests.sites import Site


@pytest.fixture
def site():
    with Site() as serving:
        yield serving


@pytest.fixture
def local():
    """A corpus on SQLite alone, for what does not turn on the kind of store."""
    with Corpus.open() as opened:
        yield opened


@pytest.fixture
def short_pauses(monkeypatch):
    monkeypatch.setattr("simlib.crawl.politeness.FIRST_PAUSE_S", 0.002)
