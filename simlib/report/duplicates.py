"""The summary of a `dedup`, for the terminal and as a page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from simlib.duplicates.output import SUMMARY, SUMMARY_PAGE
from simlib.duplicates.results import Band, DuplicatePair, Summary
from simlib.report.wording import percent
from simlib.text.printable import one_line, pluralise

BAR_WIDTH = 30
MEASURES = {
    "jaccard": "Similarity is the Jaccard index of the two documents' 5-token shingles",
    "paragraphs": "Similarity is the share of a document that lies in paragraphs of the earlier one",
}


def facts(summary: Summary, grouping: bool) -> list[str]:
    """Return the summary's opening sentences. With `grouping`, they say that nothing was removed."""
    share = percent(summary.removed / summary.read if summary.read else 0)
    read, groups = pluralise(summary.read, "document"), pluralise(summary.groups, "group")
    if grouping:
        lines = [f"Of {read}, {summary.removed:,} ({share}) repeat an earlier one, in {groups}. Nothing was removed."]
    else:
        lines = [f"Read {read}: kept {summary.kept:,} and removed {summary.removed:,} ({share}), in {groups}."]
    if summary.set_aside:
        lines.append(f"Could not read {summary.set_aside:,} more; see set_aside.jsonl.")
    return [*lines, f"{MEASURES[summary.method]}; the threshold is {summary.threshold:g}."]


def band_name(band: Band) -> str:
    return "1" if band.low == 1 else f"{band.low:.3g} to {band.high:.3g}"


def summary_lines(summary: Summary, grouping: bool) -> Iterator[str]:
    yield from facts(summary, grouping)
    if not summary.removed:
        return
    yield "\nSimilarity"
    most = max(band.count for band in summary.spread)
    for band in summary.spread:
        yield f"{band_name(band):>16} {band.count:>11,}  {'█' * round(BAR_WIDTH * band.count / most)}"
    yield "\nLargest groups"
    for group in summary.largest:
        yield f"{group.size:>9,}  {one_line(str(group.kept_id))}  {one_line(group.excerpt[:50])}"


def write_summary(folder: Path, summary: Summary, pairs: Sequence[DuplicatePair], grouping: bool = False) -> None:
    """Write the summary into a folder of results, as JSON and as a page."""
    from simlib.report.html import render_page

    (folder / SUMMARY).write_bytes(msgspec.json.encode(summary) + b"\n")
    values = {"summary": summary, "pairs": pairs, "grouping": grouping, "facts": facts(summary, grouping)}
    (folder / SUMMARY_PAGE).write_text(render_page("duplicates.html", band_name=band_name, **values), "utf-8")
