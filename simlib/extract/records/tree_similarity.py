"""Tells whether two subtrees come from one template: by tag trigrams first, then by a forgiving edit distance."""

from functools import lru_cache
from zlib import crc32

from rapidfuzz.distance import LCSseq

from simlib.extract.records.dom import TEXT, Node

# What writers put in their text. Without a class, any run of these is one symbol, so a text's length costs nothing.
PROSE_TAGS = frozenset(
    (TEXT, "p", "b", "i", "u", "em", "strong", "font", "img", "code", "pre", "s", "sup", "sub", "hr", "blockquote")
)
PROSE = "¶"
MAX_SHAPE = 240  # symbols; a template shows itself well before
SHARED_TRIGRAMS = 0.25
MIN_SIMILARITY = 0.6
OPTIONAL_COST = 0.25  # of a part that only the longer one has, where a changed part costs 1
CACHED_SHAPES = 1 << 11


def tag_sequence(node: Node) -> str:
    """Return a symbol for each tag, in the page's order. Neighbours of the same shape count once."""
    if node.shape is None:
        if node.tag in PROSE_TAGS and not node.style.names:
            node.shape = PROSE
        else:
            shape, last = _symbol(node.tag), ""
            for child in node.children:
                if (part := tag_sequence(child)) != last:
                    shape, last = shape + part, part
                    if len(shape) >= MAX_SHAPE:
                        break
            node.shape = shape[:MAX_SHAPE]
    return node.shape


def are_alike(one: str, other: str) -> bool:
    """Return whether two shapes are similar enough to come from one template."""
    if one == other:
        return True
    ours, theirs = _trigrams(one), _trigrams(other)
    is_close = len(ours & theirs) >= SHARED_TRIGRAMS * min(len(ours), len(theirs))
    return is_close and similarity(one, other) >= MIN_SIMILARITY


def similarity(one: str, other: str) -> float:
    """Return the similarity of two shapes: one less their edit distance as a share, where optional parts are cheap."""
    shorter, longer = sorted((len(one), len(other)))
    return LCSseq.similarity(one, other) / (shorter + OPTIONAL_COST * (longer - shorter))


@lru_cache(CACHED_SHAPES)
def _symbol(tag: str) -> str:
    return chr(0x100 + crc32(tag.encode()) % 0xD000)


@lru_cache(CACHED_SHAPES)
def _trigrams(shape: str) -> frozenset[str]:
    padded = f"^^{shape}$"
    return frozenset(padded[start : start + 3] for start in range(len(padded) - 2))
