"""Search results for the terminal."""

from collections.abc import Iterator

from rich.segment import Segment

from simlib.report import wording
from simlib.report.screen import LABEL, QUIET, STRONG
from simlib.search.results import Highlight, Hit, SearchResults
from simlib.text.printable import one_line, pluralise


def segments(found: SearchResults) -> Iterator[Segment]:
    for hit in found.hits:
        yield from _hit(hit)
    shown = f"; these are the best {len(found.hits):,}" if found.total > len(found.hits) else ""
    yield Segment(f"Found {pluralise(found.total, 'document')}{shown}.\n")


def _hit(hit: Hit) -> Iterator[Segment]:
    identity = wording.identity(hit.id, hit.collection)
    yield Segment(f"{one_line(hit.title or identity)}\n", STRONG)
    version = hit.version > 1 and f"version {hit.version}"
    details = [hit.title and identity, version, hit.published, hit.category, hit.url != hit.id and hit.url]
    if line := ", ".join(detail for detail in details if detail):
        yield Segment(f"{one_line(line)}\n", QUIET)
    for highlight in hit.highlights:
        yield from _bracket_matches(highlight)
    yield Segment.line()


def _bracket_matches(highlight: Highlight) -> Iterator[Segment]:
    """Yield a highlight with its matches in brackets, which show in a pipe too."""
    text, at = highlight.text, 0
    yield Segment("  ")
    for start, end in highlight.marks:
        yield Segment(one_line(text[at:start]))
        yield Segment(f"[[{one_line(text[start:end])}]]", LABEL)
        at = end
    yield Segment(f"{one_line(text[at:])}\n")
