import ast
import pickle
from functools import cache
from pathlib import Path

import msgspec
import pytest

import simlib
from simlib.check.results import Report
from simlib.document import Problem
from simlib.errors import REASONS, SimlibError, coded
from simlib.fetching.client import FetchError
from simlib.readers.limits import TEXT_TOO_LARGE, UnreadableError
from simlib.report import wording
from simlib.report.translation import use_language
from simlib.search.client import RefusedError


@cache
def calls():
    trees = (ast.parse(path.read_text("utf-8")) for path in Path(simlib.__file__).parent.rglob("*.py"))
    return [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]


def codes_in(function, position):
    """Return the strings that the package passes to a function at this position."""
    given = [c.args[position] for c in calls() if getattr(c.func, "id", "") == function and c.args[position:]]
    choices = [each for one in given for each in ((one.body, one.orelse) if isinstance(one, ast.IfExp) else (one,))]
    return {each.value for each in choices if isinstance(each, ast.Constant)}


def test_every_code_that_is_used_has_its_wording_and_no_other_has():
    assert codes_in("coded", 0) == set(REASONS)


@pytest.mark.parametrize(
    "error",
    [
        SimlibError("wait", "busy", seconds=5),
        UnreadableError(TEXT_TOO_LARGE, 7),
        FetchError(coded("timed_out"), transient=True),
        RefusedError("it answered 429", 429),
    ],
)
def test_an_error_comes_whole_out_of_another_process(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


@pytest.mark.parametrize("codec", [msgspec.json, msgspec.msgpack])
def test_a_problem_keeps_its_nested_codes_when_it_is_written(codec):
    problem = Problem.of("page", None, coded("not_fetched", cause=coded("bad_status", status=404)))
    read = codec.decode(codec.encode(problem), type=Problem)
    assert (read, str(read)) == (problem, "page: can't be read: the site answered 404")
    assert read.located.has("bad_status") and not read.located.has("timed_out")


def test_a_report_kept_with_only_a_sentence_still_gives_it():
    kept = {"id": "a", "collection": None, "status": "unchecked", "reason": "it has no words"}
    with use_language("zh"):
        assert wording.status(msgspec.convert(kept, Report)).endswith("it has no words")


def test_a_database_that_cannot_be_used_is_told_from_a_wrong_call(tmp_path):
    (file := tmp_path / "corpus.db").write_text("not a database" * 100)
    for url, code in ((f"sqlite:///{file}", "store_down"), ("odd://", "invalid")):
        with pytest.raises(SimlibError) as caught:
            simlib.Corpus.open(url)
        assert caught.value.code == code
