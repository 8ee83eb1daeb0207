"""A page's comments and reviews, for the terminal, for spreadsheets and outlined in HTML."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import asdict

from simlib.extract.records.record import PageRecords, Record
from simlib.text.printable import one_line
from simlib.text.spreadsheet import ENCODING, format_cell

COLOURS = {"record": "#d1242f", "title": "#8250df", "author": "#1a7f37", "date": "#0969da", "rating": "#bc4c00"}


def csv_header() -> bytes:
    return _csv([["file", "index", *Record.__struct_fields__]]).encode(ENCODING)


def csv_rows(page: PageRecords) -> bytes:
    cells = (asdict(record) | {"quoted": "\n\n".join(record.quoted)} for record in page.records)
    return _csv([page.file, index, *row.values()] for index, row in enumerate(cells)).encode()


def _csv(rows: Iterable[list[object]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(map(format_cell, row) for row in rows)
    return out.getvalue()


def record_lines(page: PageRecords) -> Iterator[str]:
    count = len(page.records)
    yield one_line(f"{page.file}: {count or 'no'} record{'' if count == 1 else 's'}")
    for index, record in enumerate(page.records):
        yield ""
        yield one_line(record_heading(index, record))
        yield from (f"    {one_line(line)}".rstrip() for line in record.text.split("\n"))


def record_heading(index: int, record: Record) -> str:
    scale = f"/{record.rating_scale:g}" if record.rating_scale else ""
    rating = None if record.rating is None else f"{record.rating:g}{scale}"
    reply = None if record.parent is None else f"reply to {record.parent + 1}"
    parts = (record.author, record.published_text, rating, record.title, reply)
    return f"{index + 1}. {' · '.join(filter(None, parts))}"


def render_outlined(pages: Sequence[PageRecords]) -> str:
    """Return the pages with their records and fields outlined, as one HTML file that runs and loads nothing."""
    from simlib.report.html import SIGNATURE, environment

    template = environment().get_template("records.html")
    return template.render(pages=pages, signature=SIGNATURE, colours=COLOURS, record_heading=record_heading)
