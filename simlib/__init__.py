"""Finds reused text in Chinese and English.

The names below load on first use, so that the command line starts without numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simlib.check.pair_results import Compared, Pair
    from simlib.check.results import Passage, Report, Source
    from simlib.classify.classifier import Classifier
    from simlib.classify.results import Prediction
    from simlib.comparison import compare_all
    from simlib.corpus import Corpus, compare
    from simlib.doctor.results import Diagnosis, Finding
    from simlib.document import Document, Problem
    from simlib.duplicates.dedup import dedup
    from simlib.duplicates.results import Deduplicated, Removal
    from simlib.errors import SimlibError
    from simlib.extract.records.record import Record
    from simlib.ingest.results import IngestResult
    from simlib.ingest.results import IngestResult as Ingested
    from simlib.matches.results import Match
    from simlib.readers.records import extract_records
    from simlib.readers.web import fetch
    from simlib.related.results import Related
    from simlib.report.to_html import to_html

__all__ = [
    "Classifier",
    "Compared",
    "Corpus",
    "Deduplicated",
    "Diagnosis",
    "Document",
    "Finding",
    "IngestResult",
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
    "simlib.document": ["Document", "Problem"],
    "simlib.ingest.results": ["IngestResult"],
    "simlib.errors": ["SimlibError"],
    "simlib.duplicates.results": ["Deduplicated", "Removal"],
    "simlib.classify.results": ["Prediction"],
    "simlib.matches.results": ["Match"],
    "simlib.extract.records.record": ["Record"],
    "simlib.related.results": ["Related"],
    "simlib.check.results": ["Passage", "Report", "Source"],
    "simlib.corpus": ["Corpus", "compare"],
    "simlib.duplicates.dedup": ["dedup"],
    "simlib.readers.web": ["fetch"],
    "simlib.classify.classifier": ["Classifier"],
    "simlib.readers.records": ["extract_records"],
    "simlib.doctor.results": ["Diagnosis", "Finding"],
    "simlib.check.pair_results": ["Compared", "Pair"],
    "simlib.report.to_html": ["to_html"],
    "simlib.comparison": ["compare_all"],
}


def __getattr__(name: str) -> Any:
    name = "IngestResult" if name == "Ingested" else name  # its name in 0.1.0
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'simlib' has no attribute {name!r}")
