"""Finds reused text in Chinese and English.

The names below load on first use, so that the command line starts without numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simlib.check.pair_results import Compared as Compared
    from simlib.check.pair_results import Pair as Pair
    from simlib.check.results import Passage as Passage
    from simlib.check.results import Report as Report
    from simlib.check.results import Source as Source
    from simlib.classify.classifier import Classifier as Classifier
    from simlib.classify.results import Prediction as Prediction
    from simlib.comparison import compare as compare
    from simlib.comparison import compare_all as compare_all
    from simlib.corpus import Corpus as Corpus
    from simlib.doctor.results import Diagnosis as Diagnosis
    from simlib.doctor.results import Finding as Finding
    from simlib.document import Document as Document
    from simlib.document import Problem as Problem
    from simlib.duplicates.dedup import dedup as dedup
    from simlib.duplicates.results import Deduplicated as Deduplicated
    from simlib.duplicates.results import Removal as Removal
    from simlib.errors import SimlibError as SimlibError
    from simlib.extract.records.record import Record as Record
    from simlib.ingest.results import IngestResult as IngestResult
    from simlib.matches.results import Match as Match
    from simlib.readers.records import extract_records as extract_records
    from simlib.readers.web import fetch as fetch
    from simlib.related.results import Related as Related
    from simlib.report.html import to_html as to_html

    Ingested = IngestResult
else:
    _MODULES = {
        "simlib.check.pair_results": ["Compared", "Pair"],
        "simlib.check.results": ["Passage", "Report", "Source"],
        "simlib.classify.classifier": ["Classifier"],
        "simlib.classify.results": ["Prediction"],
        "simlib.comparison": ["compare", "compare_all"],
        "simlib.corpus": ["Corpus"],
        "simlib.doctor.results": ["Diagnosis", "Finding"],
        "simlib.document": ["Document", "Problem"],
        "simlib.duplicates.dedup": ["dedup"],
        "simlib.duplicates.results": ["Deduplicated", "Removal"],
        "simlib.errors": ["SimlibError"],
        "simlib.extract.records.record": ["Record"],
        "simlib.ingest.results": ["IngestResult"],
        "simlib.matches.results": ["Match"],
        "simlib.readers.records": ["extract_records"],
        "simlib.readers.web": ["fetch"],
        "simlib.related.results": ["Related"],
        "simlib.report.html": ["to_html"],
    }
    _HOMES = {name: module for module, names in _MODULES.items() for name in names}
    __all__ = [*_HOMES, "Ingested"]

    def __getattr__(name: str) -> Any:
        name = "IngestResult" if name == "Ingested" else name  # its name in 0.1.0
        if name not in _HOMES:
            raise AttributeError(f"module 'simlib' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
