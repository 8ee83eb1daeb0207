"""Finds reused text in Chinese and English.

The names below load on first use, so that the command line starts without numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simlib.model import Document, Ingested, Passage, Problem, Report, SimlibError, Source
    from simlib.pipeline.corpus import Corpus, compare

__all__ = ["Corpus", "Document", "Ingested", "Passage", "Problem", "Report", "SimlibError", "Source", "compare"]

_JOBS = {"Corpus": "simlib.pipeline.corpus", "compare": "simlib.pipeline.corpus"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'simlib' has no attribute {name!r}")
    return getattr(import_module(_JOBS.get(name, "simlib.model")), name)
