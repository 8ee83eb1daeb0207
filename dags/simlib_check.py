"""### Check a text, file or URL

Press **Trigger** and fill in one of the three. When the run has finished, open its tab **Report**.
The report covers this corpus, not the web. What you check is never added to the corpus.

Everyone who can log in here can read the report and the form. Both are kept for 30 days by default. The report goes
sooner if a document that it quotes is deleted.

**If the task fails**, its log ends with the cause, such as a file outside the inbox or a page that can't be fetched.
"""

from airflow.sdk import DAG, Param
from simlib_operators import DEFAULT_ARGS, CheckOperator, make_check_params

OPTIONAL = ["null", "string"]

with DAG(
    "simlib_check",
    description="Check a text, file or URL against the corpus",
    doc_md=__doc__,
    schedule=None,
    catchup=False,
    max_active_runs=4,
    default_args=DEFAULT_ARGS,
    tags={"simlib"},
    params={
        "text": Param(None, type=OPTIONAL, format="multiline", title="Text", description="Paste it here."),
        "file": Param(
            None,
            type=OPTIONAL,
            title="File",
            description="A file or folder in the inbox, or the full path of one in a drop folder.",
        ),
        "url": Param(None, type=OPTIONAL, title="URL", description="A public page, PDF or Word file."),
        **make_check_params(),
    },
) as dag:
    CheckOperator(task_id="check")
