"""`simlib.to_html`, which renders reports as a page in the reader's language."""

from collections.abc import Sequence

from simlib.check.pair_results import Compared
from simlib.check.results import Report
from simlib.report.reworded import Ranges
from simlib.report.translation import ENGLISH, use_language


def words_in_common(text: str, other: str) -> tuple[Ranges, Ranges]:
    """Return the ranges, in each of two texts, of the words that they share."""
    from simlib.align.shared_terms import (
        find_shared_terms,  # Here, so that a report with nothing reworded loads no table.
    )
    from simlib.language.terms import load_language

    return find_shared_terms(text, other, load_language())


def to_html(found: Report | Sequence[Report | None] | Compared, language: str = ENGLISH) -> str:
    """Return one page that loads nothing, for a report, several reports, or a set of submissions.

    It holds only excerpts of the sources, so it can be mailed. None stands for a report removed from a kept batch.
    """
    from simlib.report import html

    with use_language(language):
        if isinstance(found, Compared):
            return html.render_submissions(found, words_in_common)
        return html.render([found] if isinstance(found, Report) else found, words_in_common)
