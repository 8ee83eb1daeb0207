"""### De-duplicate or backfill on Hadoop

- **dedup** removes near-duplicates from files, and writes `kept.jsonl`, `removed.jsonl` and `summary.html` to `out`.
- **backfill** adds files to the corpus. The next daily run matches them.

The task's log has each job's id and counters. Clearing the task, or marking it failed, kills the job on the cluster.
For input that one machine can hold, `simlib dedup` and `simlib ingest` are faster.

**If the task fails**, its log ends with the cause. It is not tried again unasked, since a job may take hours.
Both jobs are safe to repeat: clear the task.
"""

from airflow.sdk import DAG, Param
from simlib_operators import DEFAULT_ARGS, MapReduceOperator

with DAG(
    "simlib_mapreduce",
    description="De-duplicate or backfill on Hadoop",
    doc_md=__doc__,
    schedule=None,
    catchup=False,
    max_active_runs=1,
    default_args=DEFAULT_ARGS | {"retries": 0},
    tags={"simlib"},
    params={
        "job": Param(
            "dedup",
            type="string",
            enum=["dedup", "backfill"],
            title="Job",
            description="dedup removes near-duplicates from files; backfill adds files to the corpus.",
        ),
        "paths": Param(
            [],
            type="array",
            items={"type": "string"},
            title="Paths",
            description="One a line: in the inbox, in a drop folder, or under hdfs:///simlib.",
        ),
        "workers": Param(
            2, type="integer", minimum=1, maximum=10_000, title="Workers", description="Tasks that can run at once."
        ),
        "collection": Param(
            None, type=["null", "string"], title="Collection", description="By default, each file of rows is one."
        ),
        "out": Param(
            None,
            type=["null", "string"],
            section="dedup",
            title="Results",
            description="A name for a folder among the platform's results, or a place under hdfs:///simlib.",
        ),
        "method": Param(
            "jaccard",
            type="string",
            enum=["jaccard", "paragraphs"],
            section="dedup",
            title="Method",
            description="jaccard compares whole documents; paragraphs finds reprints and excerpts.",
        ),
        "threshold": Param(
            0.8,
            type="number",
            exclusiveMinimum=0,
            maximum=1,
            section="dedup",
            title="Threshold",
            description="The least similarity of a duplicate.",
        ),
        "overwrite": Param(
            False, type="boolean", section="dedup", title="Overwrite", description="Replace earlier results."
        ),
    },
) as dag:
    MapReduceOperator(task_id="submit")
