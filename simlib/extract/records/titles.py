"""Names the field that is a post's title: a short line above its text, set in larger or bolder type."""

from simlib.extract.records.alignment import Field
from simlib.extract.records.cues import AUTHOR, DETAIL, QUOTE, RATING, TITLE, cues_around
from simlib.extract.records.vision import Node, View

LONGEST_TITLE = 200  # bytes
SUBJECT = 10  # characters at the end of a subject, after any "Re:"
SAMPLE = 12  # records


def title_field(view: View, leaves: list[Field], named: set[Node]) -> Field | None:
    scored = [(_as_title(view, field, named), -number, field) for number, field in enumerate(leaves)]
    score, _, field = max(scored, default=(0.0, 0, None))
    return field if score > 0 else None


def _as_title(view: View, field: Field, named: set[Node]) -> float:
    some = list(field.nodes.items())[:SAMPLE]
    record, first = some[0]
    region = field.regions[record]
    if first in named or first.is_date or first.hiding > region.root.hiding:
        return 0.0
    cues = cues_around(first, 2)
    is_marked = bool(cues_around(first, 1 + (not first.parent or not first.parent.style.is_block)) & TITLE)
    if not (is_marked or first.is_bold or first.font > 1.1 * region.root.font):
        return 0.0
    if cues & (AUTHOR | DETAIL) or (cues & (QUOTE | RATING) and not is_marked) or _shares_line(view, first, named):
        return 0.0
    texts = [node.text.strip() for _, node in some]
    words = [text for text in texts if 2 * sum(map(str.isalpha, text)) > len(text) and text[-1] not in ":："]
    if 2 * len(words) <= len(texts) or max(view.size(node) for _, node in some) > LONGEST_TITLE:
        return 0.0
    variety = len(set(texts)) / len(texts)
    # A forum repeats the thread's subject over each post, which is also the page's title.
    if variety <= 0.5 and not (is_marked and " ".join(texts[-1].split())[-SUBJECT:] in view.title):
        return 0.0
    is_followed = any(view.size(text) > view.size(first) for text in view.texts[first.end : region.end])
    return field.coverage + variety + is_marked if is_followed or (is_marked and first.end < region.end) else 0.0


def _shares_line(view: View, text: Node, named: set[Node]) -> bool:
    """Whether it is a stressed word in a sentence."""
    beside = (*view.texts[max(text.start - 1, 0) : text.start], *view.texts[text.end : text.end + 1])
    return not cues_around(text, 1) & TITLE and any(
        other.line == text.line and other not in named and view.size(other) > 25 for other in beside
    )
