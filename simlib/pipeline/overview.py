"""The page that shows an operator the corpus's state, what is set aside, and the latest matches and checks."""

from simlib.pipeline.corpus import Corpus
from simlib.report.html import page
from simlib.store import reports, sources

ROWS = 50  # of each table


def overview(corpus: Corpus) -> str:
    """It links to `reports/NUMBER` and `checks/NAME`, beside itself."""
    status = corpus.status()
    waiting = status.later_stages | {"passages": status.pending, "matches": corpus.unmatched()}
    return page(
        "overview.html",
        rows=ROWS,
        status=status,
        waiting={stage: count for stage, count in waiting.items() if count},
        sources=sources.all_sources(corpus.database),
        set_aside=corpus.set_aside(ROWS),
        matches=list(corpus.matches(limit=ROWS)),
        checks=reports.newest(corpus.database, ROWS),
    )
