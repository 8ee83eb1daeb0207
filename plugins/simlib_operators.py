"""simlib's jobs as Airflow operators.

They read the form from `params` themselves and have no template fields, so nothing that a user types is rendered. They
return only counts and batch ids, which become XComs. Heavy modules are imported as a task runs, not as a DAG is parsed.
"""

import logging
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from airflow.sdk import BaseOperator, BaseOperatorLink, Context, Param, conf
from airflow.sdk.exceptions import AirflowFailException, AirflowNotFoundException, AirflowSkipException
from simlib_hook import DATABASE_CONN_ID, SEARCH_CONN_ID, SimlibHook, read_access_policy, read_config, read_settings

from simlib.check.options import CheckOptions, offered
from simlib.daily.run import STAGES
from simlib.errors import SimlibError
from simlib.text.printable import one_line

if TYPE_CHECKING:
    from airflow.sdk.types import TaskInstanceKey

    from simlib import Corpus

Form = Mapping[str, Any]
DEFAULT_ARGS = {"owner": "simlib", "retries": 2}
AIRFLOW_CONN_ID, CHECK_DAG = "simlib_airflow", "simlib_check"
MAX_REPORT_DAYS = 36_500  # to keep reports; a date much further back can't be written
_STAGES = {stage.name: stage for stage in STAGES}


# The JSON schema of each kind of option, from which Airflow chooses the form's control.
_SCHEMAS: dict[str, dict[str, Any]] = {
    "switch": {"type": ["boolean"]},
    "number": {"type": ["integer"], "minimum": 0},
    "text": {"type": ["string"]},
    "date": {"type": ["string"], "format": "date"},
    "names": {"type": ["array"], "items": {"type": "string"}},
    "documents": {"type": ["string", "array"], "items": {"type": "string"}, "format": "multiline"},
    "choices": {"type": ["array"]},
}


def make_check_params() -> dict[str, Param]:
    """Return a Param for each option of a check."""
    params = {}
    for name, option in offered().items():
        schema, default = dict(_SCHEMAS[option.kind]), getattr(CheckOptions, name)
        if default in (None, ()):  # Airflow's form demands a value for any field that can't be null.
            schema["type"], default = ["null", *schema["type"]], None
        else:
            schema["type"] = schema["type"][0]
        if option.choices:
            schema |= {"items": {"type": "string", "enum": [*option.choices]}, "examples": [*option.choices]}
        params[name] = Param(default, option.description, title=option.label, section="Options", **schema)
    return params


def _read_check_options(form: Form) -> CheckOptions:
    chosen = {name: form[name] for name in offered() if form.get(name) not in (None, "")}
    for name, value in chosen.items():
        if offered()[name].kind == "documents" and isinstance(value, str):
            chosen[name] = [value]
    return CheckOptions(**chosen)


@contextmanager
def _forward_logs(operator: BaseOperator) -> Iterator[None]:
    """Send simlib's log records to a task's log, one line each: they quote ids and URLs, which could forge lines."""

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            operator.log.log(record.levelno, "%s", one_line(self.format(record)))

    logger = logging.getLogger("simlib")
    level, propagate = logger.level, logger.propagate
    logger.addHandler(handler := Handler())
    logger.setLevel(logging.INFO)
    logger.propagate = False  # Else Airflow's own handler would write each record again, as it is.
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagate


class CorpusOperator(BaseOperator):
    """Opens the corpus for `work`."""

    retries_errors = True
    """Whether an error that simlib names may pass by itself. One in a form does not."""

    def __init__(
        self, *, database_conn_id: str = DATABASE_CONN_ID, search_conn_id: str = SEARCH_CONN_ID, **arguments: Any
    ) -> None:
        super().__init__(**arguments)
        self.database_conn_id, self.search_conn_id = database_conn_id, search_conn_id

    @property
    def hook(self) -> SimlibHook:
        return SimlibHook(self.database_conn_id, self.search_conn_id)

    def execute(self, context: Context) -> Any:
        with _forward_logs(self), self.hook.get_conn() as corpus:
            try:
                return self.work(corpus, context["params"], context["run_id"])
            except SimlibError as error:
                if self.retries_errors:
                    raise
                raise AirflowFailException(one_line(str(error))) from None

    def work(self, corpus: "Corpus", form: Form, run_id: str) -> Any:
        raise NotImplementedError

    def say(self, message: object) -> None:
        self.log.info("%s", one_line(str(message)))


class PlanOperator(CorpusOperator):
    """Cuts a stage's pending work into batches, for a mapped `StageOperator`."""

    def __init__(self, *, stage: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.stage = stage

    def work(self, corpus: "Corpus", form: Form, run_id: str) -> list[str]:
        plan = _STAGES[self.stage].plan
        batches = plan(corpus) if plan and self.stage in form.get("stages", _STAGES) else []
        # Airflow fails a task that plans more, and would so each day.
        if len(batches) > (most := conf.getint("core", "max_map_length", fallback=1024)):
            self.say(f"{len(batches) - most:,} batches wait for the next run, since [core] max_map_length is {most:,}")
        return batches[:most]


class StageOperator(CorpusOperator):
    """Works on one batch of a stage of the daily job, or on all that is pending."""

    def __init__(self, *, stage: str, batch: str | None = None, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.stage, self.batch = stage, batch

    def work(self, corpus: "Corpus", form: Form, run_id: str) -> dict[str, int]:
        if self.stage not in form.get("stages", _STAGES):
            raise AirflowSkipException("this stage was not chosen")
        return _STAGES[self.stage].work(corpus, self.batch)


class ReportLink(BaseOperatorLink):
    name = "Report"

    def get_link(self, operator: BaseOperator, *, ti_key: "TaskInstanceKey") -> str:
        base = conf.get("api", "base_url", fallback=None) or ""
        return f"{base.rstrip('/')}/simlib/checks/{quote(ti_key.run_id, safe='')}"


class CheckOperator(CorpusOperator):
    """Checks the form's text, file or URL, and keeps the report under the run's id."""

    operator_extra_links = (ReportLink(),)
    retries_errors = False

    def work(self, corpus: "Corpus", form: Form, run_id: str) -> dict[str, float]:
        from simlib.web.airflow_checks import check_submitted
        from simlib.web.checks import summarize

        given = form["text"], form["file"], form["url"]
        reports = check_submitted(corpus, run_id, read_access_policy(corpus), *given, _read_check_options(form))
        if not (scores := [report.score for report in reports if report.score is not None]):
            raise SimlibError(f"nothing was checked: {reports[0].reason}")
        self.say(f"{summarize(reports)} See the run's tab Report.")
        return {"checked": len(scores), "unchecked": len(reports) - len(scores), "highest_score": max(scores)}


class MapReduceOperator(CorpusOperator):
    """Runs `simlib dedup` or `simlib backfill` on Hadoop.

    Airflow kills a cleared task's process group some seconds after warning it, which may be too soon to kill a job on
    YARN. So the driver has a session of its own, and is told to stop when this process ends, however that happens.
    """

    retries_errors = False
    _driver: "subprocess.Popen[str] | None" = None

    def work(self, corpus: "Corpus", form: Form, run_id: str) -> None:
        from simlib.cli.exit_status import DONE, INCOMPLETE

        command = ["setpriv", "--pdeathsig", "TERM", sys.executable, "-m", "simlib", *self._arguments(corpus, form)]
        self._driver = subprocess.Popen(
            command,
            env=os.environ | self.hook.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        )
        line = ""
        for line in self._driver.stdout or ():
            self.say(line.rstrip())
        if (status := self._driver.wait()) not in (DONE, INCOMPLETE):
            raise RuntimeError(f"the driver exited with {status}: {one_line(line.rstrip())}")

    def on_kill(self) -> None:
        if self._driver:
            self._driver.terminate()

    def _arguments(self, corpus: "Corpus", form: Form) -> list[str]:
        policy, job = read_access_policy(corpus), form["job"]
        flags = {"runner": "hadoop", "workers": form["workers"], "collection": form["collection"]}
        if job == "dedup":
            if not form["out"]:
                raise SimlibError("say in `out` where dedup's results go")
            flags |= {"out": policy.output(form["out"]), "method": form["method"], "threshold": form["threshold"]}
        if not (paths := [policy.input(path) for path in form["paths"] or () if path.strip()]):
            raise SimlibError("name the files or folders in `paths`")
        chosen = [f"--{name}={value}" for name, value in flags.items() if value not in (None, "")]
        overwrite = ["--overwrite"] if job == "dedup" and form["overwrite"] else []
        return [job, *chosen, *overwrite, *shlex.split(read_settings().hadoop_options), "--", *paths]


class TrainOperator(CorpusOperator):
    """Trains the classifier, and keeps the old model if the new one is worse."""

    retries_errors = False

    def work(self, corpus: "Corpus", form: Form, run_id: str) -> dict[str, Any]:
        from simlib.classify.retraining import retrain
        from simlib.classify.training import Recipe
        from simlib.readers.options import ReadOptions

        policy = read_access_policy(corpus)
        verdict = retrain(
            corpus.database,
            policy.path(form["examples"]),
            policy.path(form["test"]) if form["test"] else None,
            recipe=Recipe(form["method"], form["features"]),
            options=ReadOptions(text_column=form["text_column"] or None, label_column=form["label_column"] or None),
            force=form["force"],
            on_problem=self.say,
        )
        scores = "" if verdict.old_f1 is None else f"macro-F1 was {verdict.old_f1}, and is {verdict.new_f1} on "
        self.say(f"{'The new model is in use' if verdict.replaced else 'The old model stays'}: {scores}{verdict.basis}")
        return asdict(verdict)


class MergeOperator(CorpusOperator):
    """Merges the indexes' small segments, and erases deleted text from the search engine's files."""

    def work(self, corpus: "Corpus", form: Form, run_id: str) -> dict[str, int]:
        return corpus.upkeep()


class ExpireOperator(CorpusOperator):
    """Drops the old reports of checks, and Airflow's own copies of their forms."""

    def __init__(self, *, airflow_conn_id: str = AIRFLOW_CONN_ID, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.airflow_conn_id = airflow_conn_id

    def work(self, corpus: "Corpus", form: Form, run_id: str) -> dict[str, int]:
        from simlib.check.kept_reports import expire
        from simlib.check.retention import DEFAULT_DAYS, report_days

        days = form["report_days"]
        if days is None:
            # An installation may still set [simlib] report_days. Where the two disagree, keeping loses nothing.
            chosen = [int(each) for each in (report_days(corpus.database), read_config("report_days")) if each]
            days = max(chosen, default=DEFAULT_DAYS)
        expired = expire(corpus.database, days)
        self.say(f"Dropped {expired:,} reports that were over {days:,} days old")
        self._drop_forms(datetime.now(UTC) - timedelta(days=min(days, MAX_REPORT_DAYS)))
        return {"expired": expired}

    def _drop_forms(self, before: datetime) -> None:
        """Delete the older runs of checks and their entries in the audit log, both of which hold the pasted text."""
        try:
            database = self.hook.get_connection(self.airflow_conn_id).get_uri()
        except AirflowNotFoundException:
            cause = f"add the Connection {self.airflow_conn_id}, to Airflow's own database"
            raise AirflowFailException(f"the drafts in old runs of {CHECK_DAG} were not deleted; {cause}") from None
        command = [sys.executable, "-m", "airflow", "db", "clean", "--dag-ids", CHECK_DAG, "--tables", "dag_run,log"]
        command += ["--clean-before-timestamp", before.isoformat()]
        command += ["--skip-archive", "--error-on-cleanup-failure", "--yes"]
        # A task has no access to Airflow's database but what a Connection gives it.
        variables = {f"AIRFLOW__{section}__SQL_ALCHEMY_CONN": database for section in ("DATABASE", "CORE")}
        subprocess.run(command, env=os.environ | variables, stdin=subprocess.DEVNULL, check=True)


class RebuildOperator(CorpusOperator):
    """Makes the search index again from the corpus, while the old one goes on answering."""

    def work(self, corpus: "Corpus", form: Form, run_id: str) -> Any:
        if not form["rebuild_search_index"]:
            raise AirflowSkipException("no rebuild was asked for")
        if not corpus.elasticsearch_url:
            raise AirflowFailException(f"there is no search engine; add the Connection {self.search_conn_id}")
        from simlib.search.publish import rebuild

        return rebuild(corpus.database, corpus.elasticsearch_url)
