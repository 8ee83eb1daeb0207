"""Related documents for the terminal."""

from collections.abc import Iterator

from simlib.model.related import Related, RelatedParagraph, Relative
from simlib.report import wording
from simlib.report.printable import counted

PARAGRAPHS_SHOWN = 2  # a reprint has dozens; the JSON has them all
EXCERPT = 60  # characters


def lines(answer: Related, level: int | None, category: str | None) -> Iterator[tuple[str, str]]:
    """Each with the name of its style. They hold users' strings as they came."""
    yield _titled(answer), "bold"
    if answer.keywords:
        yield f"Keywords: {', '.join(answer.keywords)}", "dim"
    if answer.status == "unchecked":
        yield f"Not searched: {answer.reason}", "bold yellow"
        return
    if answer.reason:
        yield f"Partly searched: {answer.reason}", "bold yellow"
    for number, relative in enumerate(answer.related, 1):
        yield from _relative(f"{number:>{len(str(len(answer.related)))}}", relative)
    narrowing = (f" at level {level}" if level else "") + (f" in category {category}" if category else "")
    found = f"The {len(answer.related):,} nearest" if answer.related else "Nothing related"
    yield f"{found}{narrowing}, among the {counted(answer.searched, 'document')} of this corpus.", ""


def _titled(document: Related | Relative) -> str:
    identity = wording.identity(document.id, document.collection)
    return f"{document.title} ({identity})" if document.title else identity


def _relative(number: str, relative: Relative) -> Iterator[tuple[str, str]]:
    head = f"{number}  {relative.score:.2f}  "
    indent = " " * len(head)
    yield head + _titled(relative), ""
    level = f"level {relative.level}{' in a paragraph' if relative.level > relative.article_level else ''}"
    version = f"version {relative.version}" if relative.version > 1 else None
    shared = f"shares {', '.join(relative.keywords)}"
    yield (
        indent + "; ".join(filter(None, [relative.published, version, level if relative.level else None, shared])),
        "dim",
    )
    if relative.url:
        yield indent + relative.url, "dim"
    for paragraph in sorted(relative.paragraphs, key=lambda each: -each.level)[:PARAGRAPHS_SHOWN]:
        yield indent + _paragraph(paragraph), "dim"
    if (more := len(relative.paragraphs) - PARAGRAPHS_SHOWN) > 0:
        yield f"{indent}and {counted(more, 'more paragraph')}", "dim"


def _paragraph(pair: RelatedParagraph) -> str:
    text = " ".join(pair.source_text.split())
    places = f"{pair.start}-{pair.end} here, {pair.source_start}-{pair.source_end} there"
    return f"level {pair.level}, {places}: {text[:EXCERPT]}{'...' if len(text) > EXCERPT else ''}"
