"""A post's text as shown, less its signature, and the parts of it that quote earlier posts."""

import re
from collections import Counter
from itertools import groupby

from simlib.extract.parsing import spaced
from simlib.extract.records.cues import QUOTE, SIGNATURE, cues_of
from simlib.extract.records.naming import Post
from simlib.extract.records.vision import TEXT, Node, View

RULE = re.compile(r"--|[_—-]{8,}")
LONGEST_SIGNATURE = 600  # bytes
ATTRIBUTION = re.compile(
    r"(?:wrote|said|writes|schrieb|geschrieben|a écrit|escribió|ha scritto|schreef|писал\S*|说|說)[^:：\n]{0,40}[:：]"
    r"|^(?:quote|originally posted|zitat|citation|引用)|[发發]表[于於]",
    re.IGNORECASE,
)
OPENING = 120  # characters, in which a quotation says whose it is
PROBE = 24  # characters that are looked for in earlier posts
EARLIER = 200_000  # characters of earlier posts that are searched


def text_of(texts: list[Node]) -> str:
    pieces = []
    for before, text in zip([None, *texts], texts, strict=False):
        gap = text.line - before.line if before else 0
        if gap:
            pieces.append("\0" if gap == 1 else "\0\0")
        elif before and text.is_spaced:
            pieces.append(" ")
        is_code = "\n" in text.text and any(node.tag == "pre" for node in text.ancestors())
        pieces.append(text.text.replace("\n", "\0") if is_code else text.text)
    return "\n".join(map(spaced, "".join(pieces).split("\0"))).strip()


def unsigned(view: View, posts: list[Post], authors: list[str | None]) -> list[list[Node]]:
    """Each post's texts. A signature is marked as one, or is set off at the end of each post of its writer's."""
    kept, endings = [], []
    for post in posts:
        marked = [node for node in _blocks(post) if cues_of(node) & SIGNATURE or node.tag == "button"]
        dropped = {text for node in marked for text in view.texts[node.start : node.end]}
        texts = [text for text in post.texts if text not in dropped] or post.texts
        kept.append(texts)
        endings.append(_ending(view, post, texts))
    signed = [(author, text_of(texts[cut:])) for author, texts, (cut, _) in zip(authors, kept, endings, strict=True)]
    # Two posts that are the same throughout are copies, and show nothing about a signature.
    distinct = {
        (*signature, text_of(texts[:cut])) for signature, texts, (cut, _) in zip(signed, kept, endings, strict=True)
    }
    counts = Counter(each[:2] for each in distinct)
    return [
        texts[:cut] if is_sure or (signature[0] and counts[signature] > 1) else texts
        for texts, (cut, is_sure), signature in zip(kept, endings, signed, strict=True)
    ]


def _blocks(post: Post) -> list[Node]:
    return [node for top in post.body if top.tag != TEXT for node in top.walk() if node.tag != TEXT]


def _ending(view: View, post: Post, texts: list[Node]) -> tuple[int, bool]:
    """Where a signature may start, and whether the rule that forums put above one is there."""
    size = 0
    for number in range(len(texts) - 1, 0, -1):
        text = texts[number]
        if RULE.fullmatch(line := text.text.strip()) and text.line > texts[number - 1].line and size:
            return number, line == "--" or (line[0] == "_" and len(line) <= 20)
        if (size := size + view.size(text)) > LONGEST_SIGNATURE:
            break
    starts = [node.start for node in post.body if node.tag in ("hr", "div") and node.start > texts[0].start]
    if starts and view.sizes[texts[-1].end] - view.sizes[min(starts[-1], texts[-1].end)] <= LONGEST_SIGNATURE:
        return sum(text.start < starts[-1] for text in texts), False
    return len(texts), False


def quoted_in(post: Post, texts: list[Node], earlier: str, names: set[str]) -> list[str]:
    """What is set as a quotation, and says whose it is or repeats an earlier post. `earlier` has no white space."""
    quotes, end = [], 0
    for node in _blocks(post):
        is_marked = cues_of(node) & QUOTE
        if node.start < end or not (is_marked or node.tag in ("div", "table", "fieldset")):
            continue
        inside = [text for text in texts if node.start <= text.start < node.end]
        if not inside or (len(inside) == len(texts) and not is_marked):
            continue
        quote = text_of(inside)
        is_attributed = bool(ATTRIBUTION.search(quote[:OPENING]))
        if is_marked:
            is_quote = is_attributed or _is_by_software(node) or _repeats(quote, earlier)
        else:
            is_quote = is_attributed and _is_only_quote(node, inside, names)
        if is_quote:
            quotes.append(quote)
            end = node.end
    for is_marked, lines in groupby(text_of(texts).split("\n"), key=lambda line: line.startswith(">")):
        if is_marked and _repeats(quote := "\n".join(lines), earlier) and not any(quote in each for each in quotes):
            quotes.append(quote)
    return quotes


def _is_by_software(node: Node) -> bool:
    """A forum's quote button leaves a class or a source, where a writer who cites a book leaves a bare blockquote."""
    element = node.element
    return "quot" in element.get("class", "").lower() or element.find(".//cite") is not None


def _is_only_quote(node: Node, inside: list[Node], names: set[str]) -> bool:
    """Whether an unmarked box opens with its attribution, and holds none of the reply."""
    opening = text_of(inside[:4])[:OPENING]
    is_boxed = node.tag != "div" or any(each.tag in ("table", "fieldset") for each in node.children[-1:])
    return is_boxed and (bool(ATTRIBUTION.match(opening)) or any(text.text.strip() in names for text in inside[:4]))


def _repeats(quote: str, earlier: str) -> bool:
    letters = squeezed(quote)
    probes = (letters[-PROBE:], letters[len(letters) // 2 :][:PROBE], letters[:PROBE])
    return any(len(probe) >= min(PROBE, len(letters)) and probe in earlier for probe in probes if probe)


def squeezed(text: str) -> str:
    return "".join(text.replace(">", "").split())
