"""What a job needs of an open corpus. `simlib.Corpus` provides it, and imports the jobs, so they can't import it."""

from typing import Protocol

from simlib.ingest.passage_index import PassageIndex
from simlib.store.database import Database


class OpenCorpus(Protocol):
    database: Database
    elasticsearch_url: str | None

    @property
    def index(self) -> PassageIndex: ...
