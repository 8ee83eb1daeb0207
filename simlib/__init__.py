"""Finds reused text in Chinese and English.

The names below load on first use, so that the command line starts without numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simlib.model import Deduplicated, Document, Ingested, Passage, Problem, Removal, Report, SimlibError, Source
    from simlib.pipeline.corpus import Corpus, compare
    from simlib.pipeline.dedup.files import dedup

__all__ = [
    "Corpus",
    "Deduplicated",
    "Document",
    "Ingested",
    "Passage",
    "Problem",
    "Removal",
    "Report",
    "SimlibError",
    "Source",
    "compare",
    "dedup",
]

_JOBS = {
    "Corpus": "simlib.pipeline.corpus",
    "compare": "simlib.pipeline.corpus",
    "dedup": "simlib.pipeline.dedup.files",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'simlib' has no attribute {name!r}")
    return getattr(import_module(_JOBS.get(name, "simlib.model")), name)
