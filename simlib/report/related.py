"""Related documents for the terminal."""

from collections.abc import Iterator

from rich.segment import Segment

from simlib.related.results import Related, RelatedParagraph, Relative
from simlib.report.screen import QUIET, STRONG, WARNING, line
from simlib.report.wording import titled
from simlib.text.printable import pluralise

MAX_PARAGRAPHS = 2  # a reprint has dozens; the JSON has them all
EXCERPT = 60  # characters


def segments(answer: Related, level: int | None, category: str | None) -> Iterator[Segment]:
    yield from line(titled(answer.title, answer.id, answer.collection), STRONG)
    if answer.keywords:
        yield from line(f"Keywords: {', '.join(answer.keywords)}", QUIET)
    if answer.status == "unchecked":
        yield from line(f"Not searched: {answer.reason}", WARNING)
        return
    if answer.reason:
        yield from line(f"Partly searched: {answer.reason}", WARNING)
    for number, relative in enumerate(answer.related, 1):
        head = f"{number:>{len(str(len(answer.related)))}}  {relative.score:.2f}  "
        yield from line(head + titled(relative.title, relative.id, relative.collection))
        for detail in _details(relative):
            yield from line(" " * len(head) + detail, QUIET)
    narrowing = (f" at level {level}" if level else "") + (f" in category {category}" if category else "")
    found = f"The {len(answer.related):,} nearest" if answer.related else "Nothing related"
    yield from line(f"{found}{narrowing}, among the {pluralise(answer.searched, 'document')} of this corpus.")


def _details(relative: Relative) -> Iterator[str]:
    level = f"level {relative.level}{' in a paragraph' if relative.level > relative.article_level else ''}"
    version = f"version {relative.version}" if relative.version > 1 else None
    shared = f"shares {', '.join(relative.keywords)}"
    yield "; ".join(filter(None, [relative.published, version, level if relative.level else None, shared]))
    if relative.url:
        yield relative.url
    yield from map(_paragraph, sorted(relative.paragraphs, key=lambda each: -each.level)[:MAX_PARAGRAPHS])
    if (more := len(relative.paragraphs) - MAX_PARAGRAPHS) > 0:
        yield f"and {pluralise(more, 'more paragraph')}"


def _paragraph(pair: RelatedParagraph) -> str:
    text = " ".join(pair.source_text.split())
    places = f"{pair.start}-{pair.end} here, {pair.source_start}-{pair.source_end} there"
    return f"level {pair.level}, {places}: {text[:EXCERPT]}{'...' if len(text) > EXCERPT else ''}"
