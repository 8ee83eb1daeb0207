"""The page that shows an operator the corpus's state, what is set aside, and the latest matches and checks."""

from simlib.check import kept_reports
from simlib.corpus import Corpus
from simlib.crawl import source_table
from simlib.report.html import render_page

ROWS = 50  # of each table


def render_overview(corpus: Corpus) -> str:
    """Return the overview's HTML. Its links to `reports/NUMBER` and `checks/NAME` are relative."""
    status = corpus.status()
    waiting = status.later_stages | {"passages": status.pending, "matches": corpus.unmatched()}
    return render_page(
        "overview.html",
        rows=ROWS,
        status=status,
        waiting={stage: count for stage, count in waiting.items() if count},
        sources=source_table.list_sources(corpus.database),
        set_aside=corpus.set_aside(ROWS),
        matches=list(corpus.matches(limit=ROWS)),
        checks=kept_reports.list_newest(corpus.database, ROWS),
    )
