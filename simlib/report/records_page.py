"""Pages with their records and fields outlined, as one HTML file that runs and loads nothing."""

from collections.abc import Sequence

from simlib.extract.records.record import PageRecords
from simlib.report.html import SIGNATURE, environment
from simlib.report.records import record_heading

COLOURS = {"record": "#d1242f", "title": "#8250df", "author": "#1a7f37", "date": "#0969da", "rating": "#bc4c00"}


def render(pages: Sequence[PageRecords]) -> str:
    template = environment().get_template("records.html")
    return template.render(pages=pages, signature=SIGNATURE, colours=COLOURS, record_heading=record_heading)
