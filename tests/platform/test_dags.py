"""What every DAG must keep to."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from simlib.daily.run import STAGES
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
            "runs": d.max_active_runs, "form": {name: d.params.get_param(name).dump() for name in d.params},
            "tasks": {t.task_id: task(t) for t in d.tasks}}
dags = [dag(runpy.run_path(file)["dag"]) for file in sys.argv[1:]]
print(json.dumps({"dags": dags, "modules": list(sys.modules)}))
"""


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    if not find_spec("airflow"):
        missing("simlib[airflow]")
    variables = {"AIRFLOW_HOME": str(tmp_path_factory.mktemp("airflow")), "PYTHONPATH": str(ROOT / "plugins")}
    done = subprocess.run([sys.executable, "-c", DESCRIBE, *FILES], env=os.environ | variables, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout.splitlines()[-1])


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
