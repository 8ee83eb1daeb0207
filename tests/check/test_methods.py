import subprocess
import sys

import pytest
from msgspec.structs import replace

import simlib
from simlib.check.check import check
from simlib.check.compare import compare
from simlib.check.method import Fingerprints, Method, Rewording
from simlib.check.options import CheckOptions
from simlib.check.results import MethodResult, reason_fields
from simlib.document import Document
from simlib.errors import Message
from simlib.matches.match_index import MatchIndex
from simlib.methods import METHODS
from simlib.progress import no_progress
from tests.samples import EN, ids


class Broken(Method):
    name, title = "broken", "a trial"
    note_on_trouble = "Try later."

    def result(self, findings):
        return MethodResult(self.name, "failed", 0, **reason_fields(Message("trial", "it is out of order")))


class Optional(Broken):
    is_essential = False


@pytest.fixture
def listed():
    before = METHODS.copy()
    yield METHODS
    METHODS[:] = before


def test_a_listed_method_runs_in_checks_and_comparisons_and_words_its_own_report(listed, corpus):
    listed.append(Optional)
    corpus.ingest([EN])
    for report in (corpus.check(EN), simlib.compare(EN, EN)):
        assert [method.name for method in report.methods] == ["fingerprints", "rewording", "broken"]
        assert (report.status, report.score) == ("checked", 1)
        assert "A trial: not used (it is out of order). Try later." in simlib.to_html(report)


def test_the_failure_of_an_essential_method_makes_the_report_partial(listed):
    listed.append(Broken)
    report = simlib.compare(EN, EN)
    assert (report.status, report.reason) == ("partial", "it is out of order")


def test_a_report_from_a_method_that_is_no_longer_listed_can_still_be_shown():
    report = replace(simlib.compare(EN, EN), methods=[MethodResult("retired", "used", 1)])
    assert "retired (1 of 1 document)" in simlib.to_html(report)


@pytest.mark.parametrize(("method", "found"), [(Fingerprints, ["old"]), (Rewording, [])])
def test_only_the_passages_of_the_given_methods_are_reported(corpus, method, found):
    corpus.ingest([{"id": "old", "text": EN}])
    drafts, options = [Document("new", EN)], CheckOptions()
    [checked] = check(corpus.index, drafts, [method], options, no_progress)
    [compared] = compare(drafts, [Document("old", EN)], [method], options)
    assert ids(checked) == ids(compared) == found
    corpus.ingest([{"id": "new", "text": EN}])
    MatchIndex(corpus.index, [method()]).catch_up(no_progress)
    assert [match.source.id for match in corpus.matches()] == found


def test_listing_the_methods_loads_no_slow_library():
    code = "import sys, simlib.methods; print(sorted({'numba', 'numpy', 'elasticsearch'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
