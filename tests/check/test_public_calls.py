import ast
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import get_type_hints

import simlib
from simlib.check.options import CheckKeywords, CheckOptions
from simlib.crawl.keywords import PlanKeywords
from simlib.crawl.plan import Plan
from simlib.readers.keywords import ReadKeywords
from simlib.readers.options import ReadOptions


def test_the_keywords_of_the_public_calls_are_the_fields_of_their_options():
    assert get_type_hints(ReadKeywords) == get_type_hints(ReadOptions)
    assert get_type_hints(CheckKeywords) == get_type_hints(ReadOptions) | get_type_hints(CheckOptions)
    assert get_type_hints(PlanKeywords) | {"urls": list[str]} == get_type_hints(Plan)


def test_type_checkers_see_the_names_that_load_on_first_use():
    [block] = (node for node in ast.parse(Path(simlib.__file__).read_text()).body if isinstance(node, ast.If))
    imports = (node for node in block.body if isinstance(node, ast.ImportFrom))
    seen = {name.asname: getattr(import_module(node.module), name.name) for node in imports for name in node.names}
    assert seen | {"Ingested": simlib.IngestResult} == {name: getattr(simlib, name) for name in simlib.__all__}


def test_the_corpus_loads_no_feature_but_ingest_until_it_is_used():
    code = "import sys, simlib.corpus; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    features = "align.aligner", "check.check", "crawl", "daily", "doctor", "duplicates", "matches", "semantic"
    assert not {f"simlib.{feature}" for feature in features}.intersection(loaded)
