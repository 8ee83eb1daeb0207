"""What `simlib status` reports."""

from msgspec import Struct


class CorpusStatus(Struct, frozen=True):
    database: str
    documents: int
    """Each version counts."""
    pending: int
    """Documents that are stored but not yet indexed."""
    later_stages: dict[str, int]
    """Documents that wait for each of the stages that come after `ingest`, such as keywords."""
    collections: dict[str, int]
    categories: dict[str, int]
    segments: int
    postings: int
    size: int
    """Bytes on disk."""
    scheme: str
