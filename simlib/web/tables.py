"""Writes a batch's reports as CSV."""

import csv
import io
from collections.abc import Iterable

from simlib.check.results import Report
from simlib.text.spreadsheet import ENCODING, escape_formula

COLUMNS = "id title status score reason searched sources source_id source_collection source_url source_score"


def to_csv(reports: Iterable[Report]) -> bytes:
    """Return a CSV file with a row for each document and its best source. An unchecked one has no score."""
    writer = csv.writer(table := io.StringIO())
    writer.writerow(COLUMNS.split())
    for report in reports:
        score = None if report.score is None else round(report.score, 4)
        row = [report.id, report.title, report.status, score, report.reason, report.searched, len(report.sources)]
        best = [[each.id, each.collection, each.url, round(each.score, 4)] for each in report.sources[:1]]
        writer.writerow(map(escape_formula, [*row, *(best[0] if best else [None] * 4)]))
    return table.getvalue().encode(ENCODING)
