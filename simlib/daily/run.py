"""The list of the daily job's stages, from which both `simlib run` and the daily DAG are made.

To add a stage, write its functions (see stages.py) and add it to `STAGES`, below the stages that it waits for.
Airflow imports this module whenever it parses the DAG, so heavy modules are imported only inside functions.
"""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from simlib.daily import stages
from simlib.daily.results import RunResult
from simlib.errors import SimlibError
from simlib.progress import Progress, no_progress
from simlib.text.printable import one_line
from simlib.timestamps import DAY_S, DAY_US

if TYPE_CHECKING:
    from simlib.ingest.open_corpus import OpenCorpus

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stage:
    """One step of the job. It works on what is pending, never on a date, so it is safe to skip, repeat or kill."""

    work: Callable[[OpenCorpus, str | None], stages.Counts]
    """Works on one batch, or on everything if given None. Two calls may run at once."""
    about: str
    plan: Callable[[OpenCorpus], list[str]] | None = None
    """Cuts the pending work into batches that may run side by side. None for a stage that is one task."""
    after: tuple[str, ...] = ()
    """The stages that it waits for, whether they succeed or fail."""

    @property
    def name(self) -> str:
        """Return the stage's name in results and in Airflow, which is that of its function."""
        return self.work.__name__


_STORED = "crawl", "folders"  # After these, the day's documents are in the store.
_MATCHED = "classify", "match"  # After these, they have their categories and matches.
STAGES = (
    Stage(
        stages.crawl, "Fetch the saved sites; extract, fingerprint and store what is new or changed", stages.plan_crawl
    ),
    Stage(
        stages.folders,
        "Read the drop folders; extract, fingerprint and store what is new or changed",
        stages.plan_folders,
    ),
    Stage(stages.classify, "Give new documents their category, if a model is trained", stages.plan_classify, _STORED),
    Stage(stages.fingerprint, "Index keywords, and any passages that wait", stages.plan_fingerprint, _STORED),
    Stage(stages.embed, "Embed the sentences of new documents, if that is turned on", stages.plan_embed, _STORED),
    Stage(
        stages.match,
        "Find what new documents share with the corpus, and who was first",
        stages.plan_match,
        after=("fingerprint",),
    ),
    Stage(stages.group, "Group near-duplicates", after=("match",)),
    Stage(stages.publish, "Send documents and matches to the search engine, if there is one", after=_MATCHED),
    Stage(stages.notify, "Make the digests of watched collections, and call their webhooks", after=_MATCHED),
)


def run(corpus: OpenCorpus, progress: Progress = no_progress) -> RunResult:
    """Run all stages in turn. If one fails, its error is recorded and the others still run."""
    result, database = RunResult(), corpus.database
    for done, stage in enumerate(STAGES):
        progress("Stages", done, len(STAGES))
        try:
            result.stages[stage.name] = stage.work(corpus, None)
        except SimlibError as error:
            result.errors[stage.name] = str(error)
            log.info("%s: %s", stage.name, one_line(str(error)))
    with database.reading():
        midnight = int(database.now()) // DAY_S * DAY_US
        [(result.documents_today,)] = database.run("count_documents_since", since=midnight)
        [(result.matches_today,)] = database.run("count_matches_since", since=midnight)
        [(result.set_aside,)] = database.run("count_set_aside")
    return result
