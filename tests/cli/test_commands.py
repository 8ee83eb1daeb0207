import logging
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from simlib.cli.main import COMMANDS
from tests.samples import EN, ZH, prose


def process(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)


def test_help_imports_nothing_heavy():
    done = process("-X", "importtime", "-m", "simlib", "--help")
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "ingest" in done.stdout
    assert not imported & {"numpy", "numba", "rich", "jinja2", "msgspec", "sqlite3"}


@pytest.mark.parametrize("name", ["check", "compare", "dedup", "crawl", "serve"])
def test_a_commands_help_imports_neither_the_engine_nor_other_commands(name):
    code = "import sys, simlib.cli.main as m\ntry: m.main()\nfinally: print(*sys.modules, file=sys.stderr)"
    done = process("-c", code, name, "--help")
    imported = set(done.stderr.split())
    assert f"usage: simlib {name}" in done.stdout
    assert [command for command in COMMANDS if f"simlib.cli.{command}" in imported] == [name]
    assert not imported & {"numpy", "numba", "rich", "jinja2", "sqlite3"}


def test_the_log_goes_to_standard_error_once_and_is_safe_to_show(simlib, capsys):
    simlib("status"), simlib("status")
    logging.getLogger("simlib.daily").info("%s: stopped", "a\nb\x1b")
    assert capsys.readouterr() == ("", "a b<U+001B>: stopped\n")


def test_demo_finds_copies_in_both_languages_and_leaves_the_corpus_alone(simlib, tmp_path):
    outcome = simlib("demo", "--html", "demo.html")
    assert (outcome.status, outcome.out.count(" edited: "), "demo.html" in outcome.out) == (0, 2, True)
    assert "書架" in (tmp_path / "demo.html").read_text("utf-8")
    assert not (tmp_path / "home").exists()


def test_a_piped_text_is_checked_in_any_locale(simlib, saved):
    simlib("ingest", saved("a.txt", ZH))
    done = process("-m", "simlib", "check", "-", "--fail-above", "50%", input=ZH, env=os.environ | {"LC_ALL": "C"})
    assert (done.returncode, ZH[:-1] in done.stdout, "not the web" in done.stdout) == (1, True, True)


def test_a_bad_row_is_named_and_the_rest_is_done(simlib, saved):
    rows = saved("rows.jsonl", f'{{"text": "{EN}"}}\n{{"text": \n{{"text": "{ZH}"}}\n')
    outcome = simlib("ingest", rows, "--json", "--collection", "c")
    assert (outcome.status, outcome.rows[0]["added"], "rows.jsonl, line 2" in outcome.err) == (3, 2, True)
    outcome = simlib("check", rows, "--json")
    assert (outcome.status, [row["score"] for row in outcome.rows]) == (3, [1, None, 1])
    assert simlib("check", rows, "--fail-above", 0.5).status == 1


def test_an_empty_corpus_never_looks_original(simlib, saved):
    outcome = simlib("check", saved("a.txt", EN))
    assert (outcome.status, "Not checked" in outcome.out, "0%" in outcome.out) == (3, True, False)


def test_many_files_give_a_summary_and_one_html_report(simlib, saved, tmp_path):
    simlib("ingest", saved("archive/a.txt", f"{EN} The rest of the source.").parent)
    saved("drafts/copy.txt", EN), saved("drafts/own.txt", prose(1))
    out = simlib("check", "drafts", "--html", "report.html").out
    assert out.index("100%") < out.index("copy.txt") < out.index("own.txt")
    assert (tmp_path / "report.html").read_text("utf-8").count(EN[:-1]) == 2
    assert "text" not in simlib("check", "drafts", "--html", "report.html", "--json").rows[0]["sources"][0]


def test_html_never_overwrites_a_file_that_is_not_a_report(simlib, saved):
    page = saved("a.html", f"<p>{EN}</p>")
    assert simlib("check", "--html", page, saved("b.txt", EN)).status == 2
    assert page.read_text() == f"<p>{EN}</p>"


def test_exclude_site_without_a_value_means_the_documents_own(simlib, saved):
    simlib("ingest", saved("a.jsonl", [{"id": site, "text": EN, "url": f"https://{site}.example/"} for site in "ab"]))
    draft = saved("draft.jsonl", [{"text": EN, "url": "https://a.example/draft"}])
    for arguments, left in [
        ((draft, "--exclude-site"), "b"),
        (("--exclude-site", draft), "b"),
        (("--exclude-site", "b.example", draft), "a"),
    ]:
        assert [source["id"] for source in simlib("check", "--json", *arguments).rows[0]["sources"]] == [left]


def test_files_and_collections_are_deleted_by_the_paths_that_ingested_them(simlib, saved):
    saved("a.txt", EN), saved("rows.jsonl", [{"text": ZH}])
    simlib("ingest", "a.txt", "rows.jsonl")
    assert simlib("delete").status == 2
    assert simlib("delete", "a.txt").status == simlib("delete", "--collection", "rows.jsonl").status == 0
    assert simlib("status", "--json").rows[0]["documents"] == 0


def test_an_export_moves_a_corpus_to_another_store(simlib, saved, url, monkeypatch):
    row = {"id": 1, "title": "T", "url": "https://a.example/", "published": "2020-01-02", "label": "food"}
    simlib("ingest", saved("a.jsonl", [row | {"text": f"{EN}\u2028"}]), saved("b.jsonl", [row | {"text": ZH}]))
    exported = simlib("export")
    monkeypatch.setenv("SIMLIB_DATABASE_URL", url)
    simlib("ingest", saved("all.jsonl", exported.out), "--collection-column", "collection")
    assert [r | {"first_seen": 0} for r in simlib("export").rows] == [r | {"first_seen": 0} for r in exported.rows]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["ingest", "nowhere"], "nowhere does not exist"), (["check", ".", "--before", "soon"], "--before")],
)
def test_a_wrong_call_exits_with_2_and_names_the_cause(simlib, arguments, cause):
    outcome = simlib(*arguments)
    assert (outcome.status, cause in outcome.err) == (2, True)


@pytest.mark.parametrize("password", ["hunter2", "x@hunter2", "hunter2%zz"])
def test_a_database_that_cannot_be_reached_exits_with_2_and_shows_no_password(simlib, monkeypatch, password):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("SIMLIB_DATABASE_URL", f"postgresql://u:{password}@127.0.0.1:{closed.getsockname()[1]}/db")
        outcome = simlib("status")
    assert (outcome.status, "simlib: " in outcome.err, "hunter2" in outcome.err) == (2, True, False)


def test_a_damaged_store_is_named(simlib):
    home = Path(os.environ["SIMLIB_HOME"])
    home.mkdir()
    (home / "corpus.db").write_text(EN * 100)
    outcome = simlib("status")
    assert (outcome.status, "corpus.db: file is not a database" in outcome.err) == (2, True)
