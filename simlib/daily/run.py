"""The daily job, as stages that `simlib run` and Airflow share. Importing it loads nothing heavy.

Each stage works on what is pending, never on a date, so it is safe to skip, repeat, kill or run twice at once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from simlib.daily.results import RunResult
from simlib.errors import SimlibError
from simlib.progress import Progress, no_progress
from simlib.timestamps import DAY_S, DAY_US

if TYPE_CHECKING:
    from simlib.ingest.open_corpus import OpenCorpus

Log = Callable[[str], None]
Counts = dict[str, int]


def _job(name: str) -> Callable[..., Any]:
    return lambda *arguments: getattr(import_module("simlib.daily.stages"), name)(*arguments)


@dataclass(frozen=True)
class Stage:
    name: str
    about: str
    after: tuple[str, ...]
    """The stages that it waits for, whether they succeed or fail."""
    plan: "Callable[[OpenCorpus], list[str]] | None"
    """Cuts its pending work into batches that may run side by side. None for a stage that is one task."""
    work: "Callable[[OpenCorpus, str | None, Log], Counts]"
    """On one batch, or with None on everything."""


def _stage(name: str, about: str, *after: str, batched: bool = False) -> Stage:
    return Stage(name, about, after, _job(f"plan_{name}") if batched else None, _job(name))


STAGES = (
    _stage("crawl", "Fetch the saved sites; extract, fingerprint and store what is new or changed", batched=True),
    _stage("folders", "Read the drop folders; extract, fingerprint and store what is new or changed", batched=True),
    _stage("classify", "Give new documents their category, if a model is trained", "crawl", "folders", batched=True),
    _stage("fingerprint", "Index keywords, and any passages that wait", "crawl", "folders", batched=True),
    _stage("embed", "Embed the sentences of new documents, if that is turned on", "crawl", "folders", batched=True),
    _stage("match", "Find what new documents share with the corpus, and who was first", "fingerprint", batched=True),
    _stage("group", "Group near-duplicates", "match"),
    _stage("publish", "Send documents and matches to the search engine, if there is one", "classify", "match"),
    _stage("notify", "Make the digests of watched collections, and call their webhooks", "classify", "match"),
)


def run(corpus: "OpenCorpus", log: Log, progress: Progress = no_progress) -> RunResult:
    """All stages in turn. One that fails is noted, and the others go on."""
    day, database = RunResult(), corpus.database
    for done, stage in enumerate(STAGES):
        progress("Stages", done, len(STAGES))
        try:
            day.stages[stage.name] = stage.work(corpus, None, log)
        except SimlibError as error:
            day.errors[stage.name] = str(error)
            log(f"{stage.name}: {error}")
    with database.reading():
        midnight = int(database.now()) // DAY_S * DAY_US
        [(day.documents_today,)] = database.run("count_documents_since", since=midnight)
        [(day.matches_today,)] = database.run("count_matches_since", since=midnight)
        [(day.set_aside,)] = database.run("count_set_aside")
    return day
