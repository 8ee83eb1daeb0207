"""What only a database server does to its clients."""

import os
import uuid
from contextlib import closing
from urllib.parse import urlsplit

import psycopg2
import pytest

from simlib import Corpus, SimlibError
from tests.samples import ids, prose
from tests.services import missing


@pytest.fixture
def server():
    return os.environ.get("SIMLIB_TEST_POSTGRESQL") or missing("PostgreSQL (see scripts/postgresql)")


@pytest.fixture
def admin(server):
    with closing(psycopg2.connect(server)) as connection:
        connection.autocommit = True
        yield connection.cursor()


@pytest.fixture
def name(admin):
    """Of a user, and of a schema that it does not own."""
    name = f"test_{uuid.uuid4().hex}"
    admin.execute(f"CREATE USER {name} PASSWORD '{name}'; CREATE SCHEMA {name}")
    admin.execute(f"ALTER USER {name} SET search_path = {name}")
    yield name
    admin.execute(f"DROP SCHEMA {name} CASCADE; DROP USER {name}")


@pytest.fixture
def as_user(server, name):
    parts = urlsplit(server)
    return parts._replace(netloc=f"{name}:{name}@{parts.netloc.rpartition('@')[2]}").geturl()


def test_a_plain_user_is_told_each_right_that_it_lacks_and_needs_no_other(admin, name, as_user):
    for right, remedy in [("USAGE", "grant its user USAGE"), ("CREATE", "GRANT CREATE ON SCHEMA")]:
        with pytest.raises(SimlibError, match=remedy):
            Corpus.open(as_user)
        admin.execute(f"GRANT {right} ON SCHEMA {name} TO {name}")
    with Corpus.open(as_user) as corpus:
        corpus.ingest([{"id": "a", "text": prose(1)}])
        assert (ids(corpus.check(prose(1))), corpus.status().documents) == (["a"], 1)


def test_a_connection_that_was_ended_while_idle_is_made_again_but_never_within_a_transaction(admin, name, as_user):
    def end():
        admin.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = %s", [name])

    admin.execute(f"GRANT ALL ON SCHEMA {name} TO {name}")
    with Corpus.open(as_user) as corpus:
        end()
        assert corpus.ingest([{"id": "a", "text": prose(1)}]).added == 1
        with pytest.raises(SimlibError, match="can't use the corpus"), corpus.database.writing():
            corpus.database.insert("counters", {"name": ["half done"], "value": [1]})
            end()
        with corpus.database.reading():
            assert corpus.database.run("counter", name="half done") == []
