import os
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg2
import pytest
from hypothesis import HealthCheck, settings

from tests.services import missing

ROOT = Path(__file__).parents[1]

os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = str(ROOT / ".kernel_cache")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Of the two processes of scripts/test, one takes a whole file; and all of the cluster's, the longest, at once."""
    items.sort(key=lambda item: item.path.parent.name != "mapreduce")
    for item in items:
        whole = item.path.parent if item.path.parent.name == "mapreduce" else item.path
        item.add_marker(pytest.mark.xdist_group(whole.relative_to(ROOT).as_posix()))


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """Fixtures that outlive a test, such as servers, must not write in the user's real home either."""
    os.environ["SIMLIB_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMLIB_HOME", str(tmp_path / "home"))
    for name in ("DATABASE_URL", "ELASTICSEARCH_URL", "KIBANA_URL", "REPORT_URL", "REPORT_DAYS", "TOKEN"):
        monkeypatch.delenv(f"SIMLIB_{name}", raising=False)


@pytest.fixture(scope="session")
def folding():
    from simlib.language.folding import local_folding

    return local_folding()


@pytest.fixture(scope="session")
def language():
    from simlib.language.terms import load_language

    return load_language()


@contextmanager
def _new_schema():
    server = os.environ.get("SIMLIB_TEST_POSTGRESQL")
    if not server:
        missing("PostgreSQL (see scripts/postgresql)")
    schema = f"test_{uuid.uuid4().hex}"
    with closing(psycopg2.connect(server)) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE SCHEMA {schema}")
        yield f"{server}?options=-csearch_path%3D{schema}"
        connection.cursor().execute(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    """An empty store of each kind."""
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path}/store/corpus.db"
        return
    with _new_schema() as url:
        yield url


@pytest.fixture
def other_url(url):
    """A second empty store, in the same folder or database."""
    if url.startswith("sqlite"):
        yield url.replace("corpus.db", "other.db")
        return
    with _new_schema() as other:
        yield other


@pytest.fixture
def corpus(url):
    from simlib import Corpus

    with Corpus.open(url) as opened:
        yield opened
