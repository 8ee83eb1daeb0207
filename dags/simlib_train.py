"""### Train the classifier

Learns categories from rows with a `label`, or from one folder per class. The old model stays if the new one is worse,
lacks one of its classes, or is for another language; the task's log says why. After a new model, the next daily run
labels the corpus again.

The two are compared by macro-F1 on the test examples, if you name some. Otherwise they are compared on examples that
are new since the last training, which a trial model is kept from. With too few of those, each model's own held-out
figure decides.

**If the task fails**, its log ends with the cause, such as a class with one example. The old model stays.
"""

from typing import get_args

from airflow.sdk import DAG, Param
from simlib_operators import DEFAULT_ARGS, TrainOperator

from simlib.classify.results import Method

OPTIONAL = ["null", "string"]

with DAG(
    "simlib_train",
    description="Train the classifier, keeping the better model",
    doc_md=__doc__,
    schedule=None,
    catchup=False,
    max_active_runs=1,
    default_args=DEFAULT_ARGS,
    tags={"simlib"},
    params={
        "examples": Param(
            "examples",
            type="string",
            minLength=1,
            title="Examples",
            description="All of them, old and new: a file or folder in the inbox or a drop folder.",
        ),
        "test": Param(
            None, type=OPTIONAL, title="Test examples", description="Labelled likewise, and never trained on."
        ),
        "method": Param(
            "linear", type="string", enum=[*get_args(Method)], title="Method", description="Usually linear is best."
        ),
        "features": Param(
            None, type=["null", "integer"], minimum=1, title="Features", description="How many words to select."
        ),
        "text_column": Param(None, type=OPTIONAL, title="Text column", description="If it is not named text."),
        "label_column": Param(None, type=OPTIONAL, title="Label column", description="If it is not named label."),
        "force": Param(
            False,
            type="boolean",
            title="Even if worse",
            description="For when the classes or the language have changed.",
        ),
    },
) as dag:
    TrainOperator(task_id="train")
