"""Reads a post's text as shown, less its signature, and finds the parts of it that quote earlier posts."""

import re
from collections import Counter
from itertools import groupby

from simlib.extract.parsing import collapse_spaces
from simlib.extract.records.dom import TEXT, Dom, Node
from simlib.extract.records.hints import QUOTE, SIGNATURE, node_hints
from simlib.extract.records.labelling import Post

RULE = re.compile(r"--|[_—-]{8,}")
MAX_SIGNATURE = 600  # bytes
ATTRIBUTION = re.compile(
    r"(?:wrote|said|writes|schrieb|geschrieben|a écrit|escribió|ha scritto|schreef|писал\S*|说|說)[^:：\n]{0,40}[:：]"
    r"|^(?:quote|originally posted|zitat|citation|引用)|[发發]表[于於]",
    re.IGNORECASE,
)
OPENING = 120  # characters, in which a quotation says whose it is
PROBE = 24  # characters that are looked for in earlier posts
MAX_EARLIER = 200_000  # characters of earlier posts that are searched


def join_texts(texts: list[Node]) -> str:
    """Join text nodes as a browser shows them, with their line and paragraph breaks."""
    pieces = []
    for before, text in zip([None, *texts], texts, strict=False):
        gap = text.line - before.line if before else 0
        if gap:
            pieces.append("\0" if gap == 1 else "\0\0")
        elif before and text.is_spaced:
            pieces.append(" ")
        is_code = "\n" in text.text and any(node.tag == "pre" for node in text.ancestors())
        pieces.append(text.text.replace("\n", "\0") if is_code else text.text)
    return "\n".join(map(collapse_spaces, "".join(pieces).split("\0"))).strip()


def strip_signatures(dom: Dom, posts: list[Post], authors: list[str | None]) -> list[list[Node]]:
    """Return each post's texts without its signature.

    A signature is marked as one, or is set off at the end of each post of its writer's.
    """
    kept, endings = [], []
    for post in posts:
        marked = [node for node in _blocks(post) if node_hints(node) & SIGNATURE or node.tag == "button"]
        dropped = {text for node in marked for text in dom.texts[node.start : node.end]}
        texts = [text for text in post.texts if text not in dropped] or post.texts
        kept.append(texts)
        endings.append(_find_signature(dom, post, texts))
    signed = [(author, join_texts(texts[cut:])) for author, texts, (cut, _) in zip(authors, kept, endings, strict=True)]
    # Two posts that are the same throughout are copies, and show nothing about a signature.
    bodies = (join_texts(texts[:cut]) for texts, (cut, _) in zip(kept, endings, strict=True))
    counts = Counter(signature for signature, _ in set(zip(signed, bodies, strict=True)))
    return [
        texts[:cut] if is_sure or (signature[0] and counts[signature] > 1) else texts
        for texts, (cut, is_sure), signature in zip(kept, endings, signed, strict=True)
    ]


def _blocks(post: Post) -> list[Node]:
    return [node for top in post.body if top.tag != TEXT for node in top.walk() if node.tag != TEXT]


def _find_signature(dom: Dom, post: Post, texts: list[Node]) -> tuple[int, bool]:
    """Where a signature may start, and whether the rule that forums put above one is there."""
    size = 0
    for number in range(len(texts) - 1, 0, -1):
        text = texts[number]
        if RULE.fullmatch(line := text.text.strip()) and text.line > texts[number - 1].line and size:
            return number, line == "--" or (line[0] == "_" and len(line) <= 20)
        if (size := size + dom.size(text)) > MAX_SIGNATURE:
            break
    starts = [node.start for node in post.body if node.tag in ("hr", "div") and node.start > texts[0].start]
    if starts and dom.sizes[texts[-1].end] - dom.sizes[min(starts[-1], texts[-1].end)] <= MAX_SIGNATURE:
        return sum(text.start < starts[-1] for text in texts), False
    return len(texts), False


def find_quotes(post: Post, texts: list[Node], earlier: str, names: set[str]) -> list[str]:
    """Return the parts of a post that are set as quotations, and name their source or repeat an earlier post.

    `earlier` has no white space.
    """
    quotes, end = [], 0
    for node in _blocks(post):
        is_marked = node_hints(node) & QUOTE
        if node.start < end or not (is_marked or node.tag in ("div", "table", "fieldset")):
            continue
        inside = [text for text in texts if node.start <= text.start < node.end]
        if not inside or (len(inside) == len(texts) and not is_marked):
            continue
        quote = join_texts(inside)
        is_attributed = bool(ATTRIBUTION.search(quote[:OPENING]))
        if is_marked:
            is_quote = is_attributed or _is_by_software(node) or _repeats(quote, earlier)
        else:
            is_quote = is_attributed and _is_only_quote(node, inside, names)
        if is_quote:
            quotes.append(quote)
            end = node.end
    for is_marked, lines in groupby(join_texts(texts).split("\n"), key=lambda line: line.startswith(">")):
        if is_marked and _repeats(quote := "\n".join(lines), earlier) and not any(quote in each for each in quotes):
            quotes.append(quote)
    return quotes


def _is_by_software(node: Node) -> bool:
    """A forum's quote button leaves a class or a source, where a writer who cites a book leaves a bare blockquote."""
    element = node.element
    return "quot" in element.get("class", "").lower() or element.find(".//cite") is not None


def _is_only_quote(node: Node, inside: list[Node], names: set[str]) -> bool:
    """Return whether an unmarked box opens with its attribution, and holds none of the reply."""
    opening = join_texts(inside[:4])[:OPENING]
    is_boxed = node.tag != "div" or any(each.tag in ("table", "fieldset") for each in node.children[-1:])
    return is_boxed and (bool(ATTRIBUTION.match(opening)) or any(text.text.strip() in names for text in inside[:4]))


def _repeats(quote: str, earlier: str) -> bool:
    letters = strip_spaces(quote)
    probes = (letters[-PROBE:], letters[len(letters) // 2 :][:PROBE], letters[:PROBE])
    return any(len(probe) >= min(PROBE, len(letters)) and probe in earlier for probe in probes if probe)


def strip_spaces(text: str) -> str:
    """Remove white space and the ">" of quoted lines, so that texts can be compared."""
    return "".join(text.replace(">", "").split())
