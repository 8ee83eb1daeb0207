"""What every DAG must keep to."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from simlib import Corpus
from simlib.check.options import offered
from simlib.daily.run import STAGES
from tests.samples import prose
from tests.services import missing

ROOT = Path(__file__).parents[2]
FILES = sorted((ROOT / "dags").glob("*.py"))
LONGEST_FILE = 80  # lines: the work belongs in simlib
# In a process of its own, since importing Airflow takes over the logging of the process.
DESCRIBE = """
import json, runpy, sys
def task(t):
    return {"after": sorted(t.upstream_task_ids), "rule": t.trigger_rule, "owner": t.owner, "retries": t.retries,
            "templates": list(t.template_fields), "mapped": t.is_mapped}
def dag(d):
    d.validate(), d.params.validate()
    return {"id": d.dag_id, "doc": d.doc_md, "about": d.description, "catchup": d.catchup, "tags": list(d.tags),
            "schedule": d.schedule,
            "runs": d.max_active_runs, "form": {name: d.params.get_param(name).dump() for name in d.params},
            "tasks": {t.task_id: task(t) for t in d.tasks}}
dags = [dag(runpy.run_path(file)["dag"]) for file in sys.argv[1:]]
print(json.dumps({"dags": dags, "modules": list(sys.modules)}))
"""
# Runs the check DAG's operator on each form, with an SQLite corpus in place of the Connection's.
CHECK = """
import json, logging, runpy, sys
import simlib, simlib_hook, simlib_operators
simlib_hook.SimlibHook.database_url = lambda _: sys.argv[2]
simlib_hook.SimlibHook.search_url = lambda _: None
class Logging(simlib_operators.CorpusOperator):
    def work(self, *_):
        logging.getLogger("simlib.daily").info("read %s", "a\\nforged line")
Logging(task_id="log").execute({"params": {}, "run_id": "log"})
dag, scores = runpy.run_path(sys.argv[1])["dag"], []
for form in json.loads(sys.argv[3]):
    params = {name: dag.params.get_param(name).resolve(form.get(name, dag.params[name])) for name in dag.params}
    scores.append(dag.get_task("check").execute({"params": params, "run_id": "run"})["highest_score"])
print(json.dumps(scores))
"""


def run_with_airflow(script, arguments, home):
    """Return the lines that a script prints."""
    if not find_spec("airflow"):
        missing("simlib[airflow]")
    variables = {"AIRFLOW_HOME": str(home), "PYTHONPATH": os.pathsep.join([str(ROOT / "plugins"), str(ROOT)])}
    variables |= {"AIRFLOW__SIMLIB__DAILY_SCHEDULE": "0 5 * * *", "AIRFLOW__SIMLIB__INBOX": str(home)}
    command = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    return json.loads(run_with_airflow(DESCRIBE, FILES, tmp_path_factory.mktemp("airflow"))[-1])


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_dag_is_thin_documented_typed_and_renders_nothing(parsed, file):
    dag = parsed["dags"][FILES.index(file)]
    assert dag["id"] == file.stem and len(file.read_text().splitlines()) <= LONGEST_FILE
    assert dag["about"] and dag["doc"].startswith("### ") and "task fails**" in dag["doc"]
    assert f"`{dag['id']}`" in (ROOT / "docs/platform.md").read_text()
    assert dag["tags"] == ["simlib"] and not dag["catchup"] and dag["runs"] <= 4
    assert dag["form"]
    for field in dag["form"].values():
        assert field["description"] and field["schema"]["title"] and field["schema"]["type"]
    for task in dag["tasks"].values():
        assert task["owner"] == "simlib" and task["templates"] == []


def test_parsing_imports_nothing_heavy(parsed):
    assert not {"numba", "pyarrow", "psycopg2", "simlib.corpus"} & set(parsed["modules"])


def test_the_daily_dag_has_each_stage_and_goes_on_past_a_failure(parsed):
    [tasks] = [dag["tasks"] for dag in parsed["dags"] if dag["id"] == "simlib_daily"]
    for stage in STAGES:
        first = tasks[f"plan_{stage.name}" if stage.plan else stage.name]
        assert (first["after"], first["rule"]) == (sorted(stage.after), "all_done")
        assert tasks[stage.name]["mapped"] == bool(stage.plan) and tasks[stage.name]["retries"]
    assert tasks["all_succeeded"]["after"] == sorted(stage.name for stage in STAGES)


def test_a_schedule_comes_from_airflows_configuration_or_has_its_default(parsed):
    schedules = {dag["id"]: dag["schedule"] for dag in parsed["dags"] if dag["schedule"]}
    assert schedules == {"simlib_daily": "0 5 * * *", "simlib_upkeep": "0 1 * * *"}


def test_the_check_dag_offers_every_option(parsed):
    [form] = [dag["form"] for dag in parsed["dags"] if dag["id"] == "simlib_check"]
    assert list(form) == ["text", "file", "url", *offered()]


def test_options_take_effect_in_the_check_dag_and_simlibs_logs_reach_the_task_on_one_line(tmp_path):
    draft = f"{prose(1)}\n\n{prose(2)}\n\n{prose(3)}"
    with Corpus.open(url := f"sqlite:///{tmp_path}/corpus.db") as corpus:
        corpus.ingest([{"id": f"source-{number}", "text": prose(number)} for number in (1, 2)])
    (tmp_path / "draft.txt").write_text(draft)
    options = [{}, {"templates": str(tmp_path / "draft.txt")}, {"exclude_sources": ["source-1"]}]
    options += [{"templates": prose(1), "exclude_sources": ["source-2"]}]
    forms = json.dumps([{"file": "draft.txt"} | each for each in options])
    *log, scores = run_with_airflow(CHECK, [ROOT / "dags/simlib_check.py", url, forms], tmp_path)
    assert json.loads(scores) == pytest.approx([2 / 3, 2 / 3, 1 / 2, 0], abs=0.01)
    [line] = [line for line in log if "forged" in line]
    assert "read a forged line" in line
