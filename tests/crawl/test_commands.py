import re

import pytest

from simlib.cli.main import build_parser
from simlib.cli.plan_flags import parse_seconds
from simlib.crawl import crawl
from simlib.crawl.plan import STRATEGIES, Plan
from simlib.crawl.requests import load_requests
from simlib.crawl.sources import add_site, remove_sources
from tests.crawl.crawls import listing, paper, request
from tests.samples import prose
from tests.sites import Reply, Site


def test_the_summary_counts_with_reasons_and_names_the_limit(simlib, site):
    site.routes |= paper(4) | {"/a/1": Reply(status=404)}
    done = simlib("crawl", site.url, "--delay", 0, "--max-pages", 4)
    assert done.status == 3 and done.err == f"{site.url}/a/1: answered 404 Not Found\n"
    assert [line.strip() for line in done.out.splitlines()] == [
        "Fetched 4 pages: 2 stored, 0 unchanged, 1 skipped, 1 failed.",
        "1 skipped: not an article",
        "1 failed: answered 404 Not Found",
        "Stopped by the limit of pages (--max-pages).",
        "Run it again for the 1 still waiting.",
    ]


def test_a_bad_start_is_status_2_alone_and_3_beside_a_good_one(simlib, site):
    site.routes |= paper(1)
    alone = simlib("crawl", f"{site.url}/nothing", "--delay", 0)
    assert (alone.status, alone.out) == (2, "") and "can't crawl" in alone.err
    both = simlib("crawl", site.url, f"{site.url}/nothing", "--delay", 0, "--json")
    assert both.status == 3 and both.rows[0]["stored"] == 1 and "can't crawl" in both.err


def test_sources_are_saved_listed_crawled_and_removed(simlib, site, url, tmp_path, monkeypatch):
    monkeypatch.setenv("SIMLIB_DATABASE_URL", url)
    site.routes |= paper(3)
    (tmp_path / "drop").mkdir()
    with Site({"/": listing()}) as closed:
        simlib("sources", "add", "新闻", site.url, "--allow-private", "--delay", 0, "--collection", "news")
        simlib("sources", "add", "closed", closed.url)
        simlib("sources", "add", "inbox", "drop")
        assert "already" in simlib("sources", "add", "inbox", "drop").err
        listed = {row["name"]: row for row in simlib("sources", "list", "--json").rows}
        assert (listed["inbox"]["kind"], listed["inbox"]["path"]) == ("folder", str(tmp_path / "drop"))
        assert f"新闻: site {site.url}/, collection news, delay 0.0, allow-private" in simlib("sources", "list").out
        assert simlib("crawl", "--source", "新闻", "--max-pages", 2, "--json").rows[0]["stored"] == 1
        done = simlib("crawl", "--all-sources")
    assert done.status == 3 and "private address" in done.err and closed.paths == []
    assert simlib("sources", "remove", "inbox", "typo").status == 2
    assert simlib("sources", "remove", "inbox", "closed", "新闻").status == 0
    assert simlib("sources", "list").out == "" and simlib("status", "--json").rows[0]["collections"] == {"news": 3}


def test_a_sources_focus_outlives_its_files(simlib, local, site, tmp_path):
    (tmp_path / "example.txt").write_text(prose(1, 200))
    simlib("sources", "add", "shop", site.url, "--focus", "example.txt")
    (tmp_path / "example.txt").unlink()
    assert load_requests(local.database)[0].examples == [prose(1, 200)]


def test_files_that_a_focus_leaves_out_are_named(simlib, site, tmp_path):
    site.routes |= paper(1)
    (tmp_path / "examples").mkdir()
    for name in ("a.txt", "b.xyz"):
        (tmp_path / "examples" / name).write_text(prose(1, 200))
    for command in (["crawl"], ["sources", "add", "shop"]):
        done = simlib(*command, site.url, "--focus", "examples", "--delay", 0)
        assert done.status == 0 and "b.xyz: left out of the focus" in done.err


def test_a_crawl_is_forgotten_with_its_last_source(corpus, site):
    def kept():
        with database.reading():
            return [bool(database.run(name, crawl=shop.crawl)) for name in ("crawl_examples", "depths", "crawl_links")]

    site.routes |= paper(2)
    database, shop = corpus.database, request(site, focus="commerce")
    for name in ("first", "second"):
        add_site(database, name, shop)
    crawl.crawl(database, shop)
    remove_sources(database, ["first"])
    assert all(kept())
    add_site(database, "second", request(site), replace=True)
    assert not any(kept())
    add_site(database, "again", shop)
    assert crawl.crawl(database, shop).fetched == 3 and all(kept())
    batches = crawl.create_batches(database, [shop])
    remove_sources(database, ["again"])
    assert crawl.crawl_batches(database, *batches) == 0 and len(crawl.get_results(database, batches)) == 1
    assert not any(kept()) and len(list(corpus.export())) == 2


def test_the_help_states_the_plans_own_defaults(capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args(["crawl", "--help"])
    text, usual = " ".join(capsys.readouterr().out.split()), Plan(urls=[])
    stated = dict(re.findall(r"--([\w-]+) [A-Z]+ [^-]*?\(default: (\w+)\)", text))
    assert stated.pop("strategy") == usual.strategy and all(name in text for name in STRATEGIES)
    assert [parse_seconds(value) == getattr(usual, name.replace("-", "_")) for name, value in stated.items()] == [
        True
    ] * 6


def test_batches_are_handed_out_and_worked_on(simlib, site):
    site.routes |= paper(2)
    [batch] = simlib("crawl", site.url, "--delay", 0, "--hand-out").out.split()
    assert simlib("crawl", "--batch", batch, "--json").rows[0]["stored"] == 2
    assert simlib("crawl", "--join").err == "No crawl is under way.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("crawl", "give one of"),
        ("crawl example", "not a web address"),
        ("crawl file:///tmp", "not a web address"),
        ("crawl {url} --max-pages 0", "at least 1"),
        ("crawl {url} --strategy best", "choose among"),
        ("crawl {url} --focus nowhere", "nowhere"),
        ("crawl --source typo", "no source named"),
        ("crawl --all-sources", "no site is saved"),
        ("crawl --join --delay 0", "takes its settings"),
        ("sources add x nowhere", "not a folder"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(simlib, site, arguments, message):
    done = simlib(*arguments.format(url=site.url).split())
    assert done.status == 2 and message in done.err and site.paths == []
