"""Finds reused text in Chinese and English.

The names below load on first use, so that the command line starts without numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simlib.errors import SimlibError
    from simlib.model import Document, Ingested, Problem
    from simlib.model.categories import Prediction
    from simlib.model.doctor import Diagnosis, Finding
    from simlib.model.duplicates import Deduplicated, Removal
    from simlib.model.matches import Match
    from simlib.model.records import Record
    from simlib.model.related import Related
    from simlib.model.reports import Passage, Report, Source
    from simlib.model.submissions import Compared, Pair
    from simlib.pipeline.classifier import Classifier
    from simlib.pipeline.corpus import Corpus, compare
    from simlib.pipeline.dedup.files import dedup
    from simlib.pipeline.fetched import fetch
    from simlib.pipeline.records import extract_records
    from simlib.pipeline.showing import to_html
    from simlib.pipeline.submissions import compare_all

__all__ = [
    "Classifier",
    "Compared",
    "Corpus",
    "Deduplicated",
    "Diagnosis",
    "Document",
    "Finding",
    "Ingested",
    "Match",
    "Pair",
    "Passage",
    "Prediction",
    "Problem",
    "Record",
    "Related",
    "Removal",
    "Report",
    "SimlibError",
    "Source",
    "compare",
    "compare_all",
    "dedup",
    "extract_records",
    "fetch",
    "to_html",
]

_MODULES = {
    "simlib.model": ["Document", "Ingested", "Problem"],
    "simlib.errors": ["SimlibError"],
    "simlib.model.duplicates": ["Deduplicated", "Removal"],
    "simlib.model.categories": ["Prediction"],
    "simlib.model.matches": ["Match"],
    "simlib.model.records": ["Record"],
    "simlib.model.related": ["Related"],
    "simlib.model.reports": ["Passage", "Report", "Source"],
    "simlib.pipeline.corpus": ["Corpus", "compare"],
    "simlib.pipeline.dedup.files": ["dedup"],
    "simlib.pipeline.fetched": ["fetch"],
    "simlib.pipeline.classifier": ["Classifier"],
    "simlib.pipeline.records": ["extract_records"],
    "simlib.model.doctor": ["Diagnosis", "Finding"],
    "simlib.model.submissions": ["Compared", "Pair"],
    "simlib.pipeline.showing": ["to_html"],
    "simlib.pipeline.submissions": ["compare_all"],
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'simlib' has no attribute {name!r}")
