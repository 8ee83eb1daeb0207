"""Opens the corpus that Airflow's Connections name, and reads simlib's settings from Airflow's configuration."""

from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode, urlsplit

from airflow.sdk import BaseHook, Connection, conf
from airflow.sdk.exceptions import AirflowNotFoundException

import simlib
from simlib.settings import Settings

if TYPE_CHECKING:
    from simlib.web.access_policy import AccessPolicy

DATABASE_CONN_ID, SEARCH_CONN_ID = "simlib_database", "simlib_search"
_SETTINGS = "inbox", "results", "hdfs_folder", "private_hosts", "hadoop_options", "daily_schedule", "upkeep_schedule"


def read_config(name: str) -> str:
    """Return an option of the section [simlib]. Unlike a Variable or a Connection, it can't be changed in the UI."""
    return (conf.get("simlib", name, fallback=None) or "").strip()


def read_settings() -> Settings:
    """Return the settings in Airflow's configuration. The server's SIMLIB_PRIVATE_HOSTS opens nothing to a DAG."""
    return Settings.read(_SETTINGS, read_config)


class SimlibHook(BaseHook):
    """Opens a corpus from a `postgres` Connection and, if there is one, a search engine's `http` or `https` one."""

    def __init__(self, database_conn_id: str = DATABASE_CONN_ID, search_conn_id: str = SEARCH_CONN_ID) -> None:
        super().__init__()
        self.database_conn_id, self.search_conn_id = database_conn_id, search_conn_id

    def database_url(self) -> str:
        return _url(self.get_connection(self.database_conn_id), "postgresql")

    def search_url(self) -> str | None:
        try:
            engine = self.get_connection(self.search_conn_id)
        except AirflowNotFoundException:
            return None
        return _url(engine, "https" if engine.conn_type == "https" else "http")

    def get_conn(self) -> "simlib.Corpus":
        """Open the corpus. The caller closes it."""
        return simlib.Corpus.open(self.database_url(), self.search_url())

    def environment(self) -> dict[str, str]:
        """Return the variables with which the `simlib` command opens this corpus."""
        return {"SIMLIB_DATABASE_URL": self.database_url(), "SIMLIB_ELASTICSEARCH_URL": self.search_url() or ""}


def _url(connection: Connection, scheme: str) -> str:
    """Return a Connection's URL. Airflow's own `get_uri` won't do: it wraps some extras, and writes a space as a plus.

    By the custom of HTTP Connections, the protocol may stand in the host or in place of the schema.
    """
    host, port, path = connection.host or "", connection.port, connection.schema or ""
    if scheme != "postgresql" and path in ("http", "https"):
        scheme, path = path, ""
    if "://" in host:
        whole = urlsplit(host)
        scheme, host = whole.scheme, whole.hostname or ""
        port, path = port or whole.port, path or whole.path.strip("/")
    login = quote(connection.login or "", safe="")
    login += f":{quote(connection.password, safe='')}" if connection.password else ""
    host = f"[{host.strip('[]')}]" if ":" in host else quote(host, safe="")
    place = f"{login}{'@' if login else ''}{host}{f':{port}' if port else ''}"
    query = urlencode(connection.extra_dejson, quote_via=quote)
    return f"{scheme}://{place}/{quote(path, safe='')}?{query}".rstrip("/?")


def read_access_policy(corpus: "simlib.Corpus") -> "AccessPolicy":
    """Return the files and hosts that a DAG's form may name."""
    from simlib.crawl.source_table import list_sources
    from simlib.web.access_policy import AccessPolicy

    settings = read_settings()
    drop_folders = {Path(source.path): source.collection for source in list_sources(corpus.database) if source.path}
    return AccessPolicy(settings.inbox, drop_folders, settings.results, settings.hdfs_folder, settings.private_hosts)
