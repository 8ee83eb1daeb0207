"""The corpus and its search engine, from Airflow's Connections; and the operator's settings, from its configuration."""

from pathlib import Path
from typing import TYPE_CHECKING

from airflow.sdk import BaseHook, conf
from airflow.sdk.exceptions import AirflowNotFoundException

import simlib

if TYPE_CHECKING:
    from simlib.pipeline.reach import Reach

DATABASE_CONN_ID, SEARCH_CONN_ID = "simlib_database", "simlib_search"


def setting(name: str, default: str = "") -> str:
    """Of the section [simlib]. Unlike a Variable or a Connection, it can't be changed in the UI."""
    return (conf.get("simlib", name, fallback=None) or default).strip()


class SimlibHook(BaseHook):
    """The database's Connection is of type `postgres`. The engine's, `http` or `https`, may be left out."""

    def __init__(self, database_conn_id: str = DATABASE_CONN_ID, search_conn_id: str = SEARCH_CONN_ID) -> None:
        super().__init__()
        self.database_conn_id, self.search_conn_id = database_conn_id, search_conn_id

    def database_url(self) -> str:
        return self.get_connection(self.database_conn_id).get_uri()

    def search_url(self) -> str | None:
        try:
            return self.get_connection(self.search_conn_id).get_uri()
        except AirflowNotFoundException:
            return None

    def get_conn(self) -> "simlib.Corpus":
        """The caller closes it."""
        return simlib.Corpus.open(self.database_url(), self.search_url())

    def environment(self) -> dict[str, str]:
        """For the `simlib` command."""
        return {"SIMLIB_DATABASE_URL": self.database_url(), "SIMLIB_ELASTICSEARCH_URL": self.search_url() or ""}


def reach_of(corpus: "simlib.Corpus") -> "Reach":
    from simlib.pipeline.reach import Reach
    from simlib.store.sources import all_sources

    inbox, results = (Path(folder) if (folder := setting(name)) else None for name in ("inbox", "results"))
    return Reach(
        inbox=inbox,
        drop_folders={Path(source.path): source.collection for source in all_sources(corpus.database) if source.path},
        results=results,
        hdfs_folder=setting("hdfs_folder", "/simlib"),
        private_hosts=setting("private_hosts").replace(",", " ").split(),
    )
