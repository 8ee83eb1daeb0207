"""Connections, in the forms that Airflow's users give them."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from psycopg2.extensions import parse_dsn

from tests.services import missing

# In a process of its own, since importing Airflow takes over the logging of the process.
URLS = """
import json, sys
from simlib_hook import SimlibHook
print(json.dumps([SimlibHook().database_url(), *(SimlibHook(search_conn_id=id).search_url() for id in sys.argv[1:])]))
"""
LOGIN = {"login": "ed", "password": "p@ss/ +"}
EXTRA = {"connect_timeout": 5, "options": "-c search_path=ours"}
DATABASE = {"conn_type": "postgres", "host": "db", "port": 6432, "schema": "news", "extra": EXTRA} | LOGIN
ENGINES = [
    ("http://127.0.0.1:9200", "http://127.0.0.1:9200"),
    ("https://ed:p%40ss@es:9200/news?ca=/a%20b.pem", "https://ed:p%40ss@es:9200/news?ca=%2Fa%20b.pem"),
    ({"conn_type": "http", "host": "es", "schema": "https"} | LOGIN, "https://ed:p%40ss%2F%20%2B@es"),
    ({"conn_type": "http", "host": "https://es:9243/news"}, "https://es:9243/news"),
    ({"conn_type": "elasticsearch", "host": "::1", "port": 9200}, "http://[::1]:9200"),
]


def test_a_connection_becomes_the_url_that_it_means(tmp_path):
    if not find_spec("airflow"):
        missing("simlib[airflow]")
    given = {"SIMLIB_DATABASE": DATABASE} | {f"E{at}": engine for at, (engine, _) in enumerate(ENGINES)}
    variables = {f"AIRFLOW_CONN_{id}": c if isinstance(c, str) else json.dumps(c) for id, c in given.items()}
    variables |= {"AIRFLOW_HOME": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[2] / "plugins")}
    command = [sys.executable, "-c", URLS, *list(given)[1:]]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    database, *engines = json.loads(done.stdout.splitlines()[-1])
    assert engines == [url for _, url in ENGINES]
    place = {"user": "ed", "password": LOGIN["password"], "host": "db", "port": "6432", "dbname": "news"}
    assert parse_dsn(database) == place | EXTRA | {"connect_timeout": "5"}
