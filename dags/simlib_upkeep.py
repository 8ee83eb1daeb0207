"""### Upkeep

- `merge_postings` joins the small segments that daily batches leave, which slow a check. It also erases deleted
  text from the search engine's files.
- `expire_reports` drops the old reports of checks, and those checks' runs, whose forms hold the pasted texts.
- `rebuild_search_index` runs only if you ask for it, as you must after restoring the database. Searches are answered
  from the old index meanwhile.

**If a task fails**, nothing is lost, and the others still run. Mend the cause in its log, and clear it.
"""

from airflow.sdk import DAG, Param
from simlib_hook import read_settings
from simlib_operators import DEFAULT_ARGS, MAX_REPORT_DAYS, ExpireOperator, MergeOperator, RebuildOperator

with DAG(
    "simlib_upkeep",
    description="Merge postings, expire reports, rebuild the search index",
    doc_md=__doc__,
    schedule=read_settings().upkeep_schedule,
    catchup=False,
    max_active_runs=1,
    default_args=DEFAULT_ARGS,
    tags={"simlib"},
    params={
        "rebuild_search_index": Param(
            False, type="boolean", title="Rebuild the search index", description="It reads the whole corpus."
        ),
        "report_days": Param(
            None,
            type=["null", "integer"],
            minimum=0,
            maximum=MAX_REPORT_DAYS,
            title="Days to keep reports",
            description="By default, as SIMLIB_REPORT_DAYS says: 30 unless changed.",
        ),
    },
) as dag:
    MergeOperator(task_id="merge_postings")
    ExpireOperator(task_id="expire_reports")
    RebuildOperator(task_id="rebuild_search_index")
