"""What a form may reach, and what becomes of the reports of checks."""

import json

import pytest

from simlib import SimlibError
from simlib.check import kept_reports
from simlib.web.access_policy import AccessPolicy
from simlib.web.airflow_checks import check_submitted
from simlib.web.checks import MAX_KEPT_REPORTS
from simlib.web.overview import render_overview
from tests.samples import prose
from tests.sites import Site, page, redirect


@pytest.fixture
def policy(tmp_path):
    for name in ("inbox", "inbox-2", "drop"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text(prose(name))
    return AccessPolicy(tmp_path / "inbox", {tmp_path / "drop": "dropped"}, tmp_path / "results", "/simlib")


def submit(corpus, policy, name="run", text=None, file=None, url=None):
    return check_submitted(corpus, name, policy, text, file, url)


def test_a_path_may_be_in_the_inbox_or_a_drop_folder(policy, tmp_path):
    assert policy.path(" a.txt ") == tmp_path / "inbox/a.txt"
    assert policy.path(f"{tmp_path}/drop") == tmp_path / "drop"
    with pytest.raises(SimlibError, match="does not exist"):
        policy.path("b.txt")


@pytest.mark.parametrize("given", ["../inbox-2/a.txt", "../absent", "{}/inbox-2", "{}", "sub/link.txt", "sub", "a\0"])
def test_no_path_leads_out_of_them(policy, tmp_path, given):
    (tmp_path / "inbox/sub").mkdir()
    (tmp_path / "inbox/sub/link.txt").symlink_to(tmp_path / "inbox-2/a.txt")
    with pytest.raises(SimlibError, match="outside the inbox"):
        policy.path(given.format(tmp_path))


def test_a_cluster_reads_and_writes_only_in_the_folders_set_for_it(policy, tmp_path):
    assert policy.input("hdfs:///simlib/crawl/") == policy.output("hdfs:///simlib/crawl") == "hdfs:///simlib/crawl"
    assert policy.output("clean") == str(tmp_path / "results/clean")
    for given in ("hdfs:///simlib2", "hdfs:///simlib/../user", "hdfs://simlib/a", "hdfs:////simlib/a", "..", "/a"):
        for place in (policy.input, policy.output):
            with pytest.raises(SimlibError):
                place(given)


def test_a_private_host_is_fetched_only_if_the_operator_named_it():
    with Site({"/": page(prose("other"))}) as other, Site({"/": page(prose("own")), "/on": redirect(other.url)}) as own:
        policy = AccessPolicy(private_hosts=[f"127.0.0.1:{own.port}"])
        assert [document.text for document in policy.fetch(own.url)] == [prose("own")]
        assert all(problem.lost for url in (other.url, f"{own.url}/on") for problem in policy.fetch(url))
    assert other.requests == []


def test_a_report_is_kept_and_its_draft_is_not_added(corpus, policy):
    corpus.ingest([{"id": "source", "text": prose(1)}])
    submit(corpus, policy, text=prose(2))
    found = submit(corpus, policy, text=prose(1), file=" ")
    assert found[0].score == 1 and kept_reports.load_reports(corpus.database, "run") == found
    assert corpus.status().documents == 1 and render_overview(corpus).count('href="checks/run"') == 1


def test_deleting_a_document_drops_the_reports_that_hold_its_text(corpus, policy, tmp_path):
    corpus.ingest([{"id": name, "text": prose(name)} for name in ("a", "b")])
    corpus.ingest(tmp_path / "drop", collection="dropped")
    for name in ("a", "b"):
        submit(corpus, policy, name, text=prose(name))
    [own] = submit(corpus, policy, "own", file=f"{tmp_path}/drop/a.txt")
    assert own.sources == []
    late = kept_reports.load_reports(corpus.database, "a")
    corpus.delete("a", own.id)
    assert [kept.name for kept in kept_reports.list_newest(corpus.database, 9)] == ["b"]
    with pytest.raises(SimlibError, match="deleted during the check"):
        kept_reports.keep(corpus.database, "late", "", "", late)


def test_reports_expire_by_age(corpus, policy):
    submit(corpus, policy, text=prose(1))
    assert (kept_reports.expire(corpus.database, 1), kept_reports.expire(corpus.database, 0)) == (0, 1)
    assert kept_reports.load_reports(corpus.database, "run") is None


def test_a_wrong_form_is_told_why(corpus, policy):
    (policy.inbox / "empty").mkdir()
    (policy.inbox / "many.jsonl").write_text((json.dumps({"text": "a"}) + "\n") * (MAX_KEPT_REPORTS + 1))
    wrong = [({}, "give one"), ({"text": "a", "file": "a.txt"}, "give one"), ({"file": "many.jsonl"}, "more than")]
    for form, cause in [*wrong, ({"file": "empty"}, "no document|nothing")]:
        with pytest.raises(SimlibError, match=cause):
            submit(corpus, policy, **form)
