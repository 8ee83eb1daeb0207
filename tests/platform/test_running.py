"""The whole platform, started once: a real scheduler, PostgreSQL and search engine, driven by the REST API."""

import json
import os
import re
import shutil
import signal
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest

from simlib import Corpus
from simlib.cli.main import main
from tests.crawl.crawls import listing
from tests.crawl.test_workers import Gate
from tests.mapreduce.conftest import hadoop  # noqa: F401 - a fixture
from tests.report.conftest import browser_page  # noqa: F401
from tests.samples import examples, han, prose
from tests.services import missing
from tests.sites import Site, page

PAGES = 100
ORIGINALS = {"en": prose("en", 200), "zh": han("zh", 400), "never copied": prose("own", 200)}
PLANTED = {"/a/7": ("en", ORIGINALS["en"][600:1199]), "/a/83": ("zh", ORIGINALS["zh"][100:300])}


@pytest.fixture(scope="module")
def brake(tmp_path_factory):
    """A script that bash runs before each Hadoop task, and so one that can keep a job from finishing."""
    return tmp_path_factory.mktemp("hadoop") / "brake"


@pytest.fixture(scope="module")
def platform(brake):
    if not (find_spec("airflow") and shutil.which("psql") and os.environ.get("SIMLIB_TEST_ELASTICSEARCH")):
        missing("simlib[airflow] with PostgreSQL and OpenSearch (see scripts/opensearch)")
    from benchmarks.local_platform import started

    with started(
        SIMLIB_REPORT_DAYS=365,
        AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY=0,
        AIRFLOW__CORE__KILLED_TASK_CLEANUP_TIME=1,  # too short for the driver, which must kill its job all the same
        AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME=0.3,
        AIRFLOW__WORKERS__MIN_HEARTBEAT_INTERVAL=2,
        AIRFLOW__SIMLIB__HADOOP_OPTIONS=f"--jobconf=mapreduce.map.env=BASH_ENV={brake}",
    ) as running:
        yield running


@pytest.fixture(scope="module")
def store(platform):
    with Corpus.open(*platform.shell("printenv", "SIMLIB_DATABASE_URL", "SIMLIB_ELASTICSEARCH_URL").split()) as corpus:
        yield corpus


@pytest.fixture(scope="module")
def site():
    paths = [f"/a/{number}" for number in range(PAGES)]
    texts = {path: [prose(path, 90), PLANTED.get(path, ["", ""])[1], prose(f"more {path}", 90)] for path in paths}
    with Site({"/": listing(*paths)} | {path: page("\n\n".join(texts[path]), title=path) for path in paths}) as site:
        yield site


@pytest.fixture(scope="module")
def sources(platform, site):
    """The arguments of `simlib sources add` for each."""
    (folder := platform.folder / "inbox/archive").mkdir()
    rows = [{"id": name, "text": text, "published": "2020-01-01"} for name, text in ORIGINALS.items()]
    (folder / "archive.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "<b>scan.pdf").write_text("not a PDF")
    return [["ours", str(folder)], ["rival", site.url, "--allow-private", "--delay", "0"]]


@pytest.fixture(scope="module")
def first_day(platform, site, sources):
    """A daily run whose crawl is killed after 60 of its 100 pages."""
    for source in sources:
        platform.shell("simlib", "sources", "add", *source)
    gate = site.routes["/a/60"] = Gate(site.routes["/a/60"])
    run = platform.trigger("simlib_daily")
    assert gate.reached.wait(300), run.log()
    os.kill(run.tasks()["crawl"]["pid"], signal.SIGKILL)
    gate.opened.set()
    assert run.wait() == "success", run.log()
    return run


def indexed(store, kind):
    import requests

    from simlib.search.publish import get_aliases

    index = f"{store.elasticsearch_url}/{get_aliases(store.database, store.elasticsearch_url)[kind]}"
    requests.post(f"{index}/_refresh").raise_for_status()
    hits = requests.get(f"{index}/_search?size=1000&seq_no_primary_term=true").json()["hits"]["hits"]
    return sorted(hits, key=lambda hit: hit["_id"])


def contents(corpus):
    """All but what depends on when, or in what order, it was stored."""
    documents = sorted((row["collection"], row["id"], row["version"], row["text"]) for row in corpus.export())
    matches = sorted((match.copy.id, match.source.id, match.score, match.passages) for match in corpus.matches())
    return documents, matches, [(item.name, item.reason) for item in corpus.set_aside()], corpus.unmatched()


def test_exactly_the_planted_copies_are_in_the_match_index(first_day, store, site):
    rows = [hit["_source"] for hit in indexed(store, "passages")]
    found = sorted((row["copy"]["url"], row["source"]["id"], row["copy"]["text"]) for row in rows)
    assert found == sorted((site.url + path, source, text) for path, (source, text) in PLANTED.items())
    assert len(indexed(store, "documents")) == PAGES + len(ORIGINALS)


def test_a_killed_and_retried_task_gives_the_store_of_an_undisturbed_run(first_day, store, sources):
    assert first_day.tasks()["crawl"]["try_number"] == 2
    for source in sources:
        assert main(["sources", "add", *source]) == 0
    assert main(["run"]) == 3  # for the file that is set aside
    with Corpus.open() as undisturbed:
        assert contents(store) == contents(undisturbed)


def test_a_second_run_changes_nothing_and_a_failed_source_fails_only_its_own_task(first_day, platform, store):
    def everything():
        return list(store.export()), list(store.matches()), indexed(store, "documents"), indexed(store, "passages")

    before, gone = everything(), platform.folder / "gone"
    gone.mkdir()
    platform.shell("simlib", "sources", "add", "gone", gone)
    gone.rmdir()
    run = platform.trigger("simlib_daily")
    assert run.wait() == "failed"
    states = {name: task["state"] for name, task in run.tasks().items()}
    assert [name for name, state in states.items() if state == "failed"] == ["folders"]
    assert states["crawl"] == states["publish"] == states["notify"] == "success"
    assert f"{gone}, is missing" in run.log("folders")
    assert everything() == before


@pytest.mark.parametrize("path", ["/simlib", "/simlib/", "/simlib/reports/1", "/simlib/checks/any"])
@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Cookie": "_token=wrong"}])
def test_a_request_that_is_not_logged_in_is_refused(platform, path, headers):
    import requests

    assert requests.get(platform.url + path, headers=headers).status_code in (401, 403)
    assert "/auth/login?next=" in requests.get(platform.url + path, headers=headers | {"Accept": "text/html"}).url


def test_an_editor_follows_a_link_through_the_login_and_checks_a_text(first_day, platform, store, browser_page):  # noqa: F811
    tab, [match, _] = browser_page, store.matches()
    tab.set_default_timeout(120_000)
    tab.goto(f"{platform.url}/simlib/reports/{match.copy.number}")
    tab.fill("[name=username]", "editor")
    tab.fill("[name=password]", platform.password("editor"))
    tab.click("button[type=submit]")
    assert tab.locator(".document mark").text_content() == match.passages[0].text

    draft = f"{{{{ 6 * 7 }}}} {{% broken <i>{prose('draft', 20)}\n\n{ORIGINALS['never copied']}"
    tab.goto(f"{platform.url}/dags/simlib_check")
    tab.get_by_role("button", name="Trigger").first.click()
    tab.fill("[name=element_text]", draft)
    tab.get_by_role("dialog").get_by_role("button", name="Trigger").click()
    tab.wait_for_url("**/runs/*")
    run = platform.run("simlib_check", tab.url.rpartition("/")[2])
    assert run.wait() == "success", run.log()
    tab.get_by_role("link", name="Report").click()
    report = tab.frame_locator("iframe")
    assert report.locator(".document .text").text_content() == draft
    assert report.locator(".document mark").text_content() == ORIGINALS["never copied"]

    link = platform.api(f"{run.path}/taskInstances/check/links")["extra_links"]["Report"]
    assert "never copied" in platform.session.get(link).text
    xcoms = f"{run.path}/taskInstances/check/xcomEntries"
    values = str([platform.api(f"{xcoms}/{entry['key']}")["value"] for entry in platform.api(xcoms)["xcom_entries"]])
    assert "highest_score" in values and prose("draft", 3) not in values + run.log()
    assert all(row["text"] != draft for row in store.export())

    tab.goto(f"{platform.url}/simlib")
    assert "<b>scan.pdf" in tab.locator("#set-aside").text_content()
    assert tab.locator("#matches a").count() == len(PLANTED)
    tab.locator("#checks a").first.click()
    assert tab.locator(".document .text").text_content() == draft


def test_the_form_reaches_no_private_address_and_no_other_file(platform, tmp_path):
    (tmp_path / "private.txt").write_text(prose("private"))
    with Site({"/": page(prose("intranet"))}) as intranet:
        by_url = platform.trigger("simlib_check", url=intranet.url)
        by_file = platform.trigger("simlib_check", file=str(tmp_path / "private.txt"))
        assert by_url.wait() == by_file.wait() == "failed"
    assert intranet.requests == [] and "private" in by_url.log()
    assert "outside the inbox" in by_file.log()


def test_training_and_upkeep_do_their_work(first_day, platform, store):
    rows = examples(sport="ball", finance="money")
    (platform.folder / "inbox/examples.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    check, before = platform.trigger("simlib_check", text=prose("old")), indexed(store, "passages")
    training = platform.trigger("simlib_train", examples="examples.jsonl")
    assert check.wait() == "success"
    upkeep = platform.trigger("simlib_upkeep", rebuild_search_index=True, report_days=0)
    assert (training.wait(), upkeep.wait()) == ("success", "success"), training.log() + upkeep.log()
    assert "The new model is in use" in training.log() and (platform.folder / "home/classifier.model").exists()
    assert platform.session.get(f"{platform.url}/simlib/checks/{check.id}").status_code == 404
    after = indexed(store, "passages")
    assert after[0]["_index"] != before[0]["_index"]
    assert [hit["_source"] for hit in after] == [hit["_source"] for hit in before]


def test_the_training_log_says_why_a_model_with_fewer_classes_is_refused(platform):
    for name, labels in (("three", {"art": "paint"}), ("two", {})):
        rows = examples(sport="ball", finance="money", **labels)
        (platform.folder / f"inbox/{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        run = platform.trigger("simlib_train", examples=f"{name}.jsonl", force=name == "three")
        assert run.wait() == "success", run.log()
    assert "The old model stays: the new examples have no class 'art'" in run.log()


def test_upkeep_keeps_a_report_and_its_pasted_draft_for_simlib_report_days_and_no_longer(first_day, platform):
    drafts = {days: prose(f"pasted {days} days ago") for days in (300, 400)}
    runs = {days: platform.trigger("simlib_check", text=draft) for days, draft in drafts.items()}
    for days, run in runs.items():
        assert run.wait() == "success", run.log()
        older = f"UPDATE reports SET made = made - {days * 86_400 * 10**6} WHERE name = '{run.id}'"
        platform.shell("psql", "-Xq", "-d", "simlib", "-c", older)
        for table, column, text in (("dag_run", "start_date", "conf"), ("log", "dttm", "extra")):
            older = f"UPDATE {table} SET {column} = {column} - interval '{days} days'"
            platform.shell("psql", "-Xq", "-d", "airflow", "-c", f"{older} WHERE {text}::text LIKE '%{drafts[days]}%'")
    assert drafts[400] in platform.shell("pg_dump", "airflow")
    upkeep = platform.trigger("simlib_upkeep")
    assert upkeep.wait() == "success", upkeep.log()
    dump = platform.shell("pg_dump", "airflow")
    assert drafts[300] in dump and drafts[400] not in dump
    assert [platform.session.get(f"{platform.url}/simlib/checks/{run.id}").status_code for run in runs.values()] == [
        200,
        404,
    ]
    assert not [file for file in platform.folder.glob("**/logs/**/*.log") if drafts[400] in file.read_text()]
    assert platform.api(first_day.path)["state"] == "success"


def test_the_search_engine_asks_for_a_login_and_takes_no_calls_on_its_other_port(first_day, store):
    import requests

    engine = store.elasticsearch_url
    bare = f"http://{engine.rpartition('@')[2]}"
    for login in (None, ("simlib", "wrong")):
        assert requests.get(f"{bare}/_search", auth=login).status_code == 401
        assert requests.put(f"{bare}/other", auth=login).status_code == 401
    # As its own remote cluster, it is a client of the port for other nodes.
    seeds = [f"127.0.0.1:{requests.get(f'{engine}/_cat/nodes?h=port').text.strip()}"]
    requests.put(f"{engine}/_cluster/settings", json={"transient": {"cluster.remote.own.seeds": seeds}})
    assert "takes no calls from other nodes" in requests.get(f"{engine}/own:*/_search").text


def test_clearing_the_task_kills_its_hadoop_job_and_the_next_try_finishes(hadoop, platform, store, brake):  # noqa: F811
    from benchmarks.local_platform import until

    (platform.folder / "inbox/old.jsonl").write_text("".join(json.dumps({"text": han(at)}) + "\n" for at in range(9)))
    brake.write_text(f"while [ -e {brake} ]; do sleep 0.1; done")
    run = platform.trigger("simlib_mapreduce", job="backfill", paths=["old.jsonl"], collection="old", workers=1)
    try:
        job = until(lambda: re.search(r"started job(_\d+_\d+)", run.log()))[1]
        platform.api(
            "dags/simlib_mapreduce/clearTaskInstances", {"dag_run_id": run.id, "dry_run": False, "only_failed": False}
        )
        until(lambda: len(re.findall("started job", run.log())) == 2)
        status = [Path(os.environ["HADOOP_HOME"], "bin/yarn"), "application", "-status", f"application{job}"]
        until(lambda: "Final-State : KILLED" in subprocess.run(status, capture_output=True, text=True).stdout, 90)
    finally:
        brake.unlink()
    assert run.wait() == "success", run.log()
    assert "Map input records" in run.log()
    assert store.status().collections["old"] == 9


def test_the_links_in_kibana_open_on_the_web_server_with_the_generated_token(first_day, platform, store):
    import requests

    start, token = platform.shell("printenv", "SIMLIB_REPORT_URL", "SIMLIB_TOKEN").split()
    link = f"{start}/reports/{next(store.matches()).copy.number}"
    assert start == platform.web_url and requests.get(link, allow_redirects=False).status_code == 303
    assert requests.get(link, headers={"Authorization": f"Bearer {token}"}, allow_redirects=False).status_code == 200


def test_it_listens_on_this_machine_only_and_says_that_it_is_up(platform):
    import psutil

    pids = [
        *platform.folder.glob("run/*.pid"),
        *(platform.folder / name for name in ("opensearch/pid", "postgresql/data/postmaster.pid")),
    ]
    leaders = [psutil.Process(int(file.read_text().split()[0])) for file in pids]
    sockets = [
        each for leader in leaders for process in (leader, *leader.children(True)) for each in connections(process)
    ]
    assert {each.laddr.ip.removeprefix("::ffff:") for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert platform.script("status").returncode == 0


def test_only_the_owner_can_reach_supervisord(platform):
    socket = platform.folder / "run/supervisord.sock"
    assert socket.is_socket() and socket.stat().st_mode & 0o077 == 0


def test_every_part_that_dies_is_restarted(platform):
    import psutil

    from benchmarks.local_platform import until

    supervisord = psutil.Process(int((platform.folder / "run/supervisord.pid").read_text()))
    parts = supervisord.children()
    assert len(parts) == 6
    for part in parts:
        part.kill()
    until(lambda: len(set(supervisord.children()) - set(parts)) == 6 and platform.script("status").returncode == 0)
    run = platform.trigger("simlib_check", text=prose("after the restart"))
    assert run.wait() == "success", run.log()


def connections(process):
    import psutil

    try:
        return process.net_connections()
    except psutil.NoSuchProcess:
        return []
