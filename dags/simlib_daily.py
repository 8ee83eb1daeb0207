"""### Daily ingestion

Crawls the saved sites, reads the drop folders, matches what is new against the corpus, and publishes the result.
What it found, and what it set aside, is under **simlib** in the menu. `simlib sources add` saves a site or folder.

Each stage works on what is pending, never on a date, so a missed or doubled run does no harm.
A `plan_` task cuts its stage's work into batches; a stage with nothing to do is skipped.

**If a task fails**, the other stages still run, and the run ends failed. Read the task's log and mend the cause. Then
clear the task with its downstream tasks, or wait for the next run. Any task is safe to kill and to repeat.
"""

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, BaseOperator, Param
from simlib_hook import read_settings
from simlib_operators import DEFAULT_ARGS, PlanOperator, StageOperator

from simlib.daily.run import STAGES

NAMES = [stage.name for stage in STAGES]

with DAG(
    "simlib_daily",
    description="Ingest, match and publish what is new",
    doc_md=__doc__,
    schedule=read_settings().daily_schedule,
    catchup=False,
    max_active_runs=1,
    max_active_tasks=4,
    default_args=DEFAULT_ARGS,
    tags={"simlib"},
    params={
        "stages": Param(
            NAMES,
            type="array",
            items={"type": "string", "enum": NAMES},
            examples=NAMES,
            title="Stages",
            description="The work of those that you leave out stays pending.",
        ),
    },
) as dag:
    # A run takes its state from its last tasks. This one waits for all, and so fails if any did.
    done = EmptyOperator(task_id="all_succeeded", trigger_rule="none_failed")
    for stage in STAGES:
        first: BaseOperator
        if stage.plan:
            first = PlanOperator(task_id=f"plan_{stage.name}", stage=stage.name, trigger_rule="all_done")
            batches = StageOperator.partial(task_id=stage.name, stage=stage.name, doc_md=stage.about)
            batches.expand(batch=first.output) >> done
        else:
            first = StageOperator(task_id=stage.name, stage=stage.name, doc_md=stage.about, trigger_rule="all_done")
            first >> done
        first.set_upstream([dag.get_task(name) for name in stage.after])
