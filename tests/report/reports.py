"""Builds reports without the matcher."""

from simlib.check.results import Passage, Report, Source
from tests.samples import EN

FILLER = "Nothing in this sentence was taken from anywhere else. "
UNCHECKED = Report(id="scan.pdf", collection="files", status="unchecked", reason="no text layer", searched=7)


def passage(text, source_text, words, kind="verbatim", boilerplate=False):
    start, source_start = text.index(words), source_text.index(words)
    return Passage(kind, start, start + len(words), words, source_start, source_start + len(words), words, boilerplate)


def source(passages, text=None, **fields):
    defaults = {"id": "bakery", "collection": "archive", "version": 1, "score": 0.5}
    unknown = dict.fromkeys(["title", "url", "published", "first_seen"])
    return Source(**(defaults | unknown | fields), passages=passages, text=text)


def report(text="", sources=(), **fields):
    defaults = {"id": "draft", "collection": "drafts", "status": "checked", "score": 0.5, "searched": 7}
    return Report(**(defaults | fields), text=text, sources=list(sources))


def copy_of(source_text, text, words=EN, **fields):
    return report(text, [source([passage(text, source_text, words)], source_text)], **fields)


def saying_everywhere(words):
    """A report in which every string that a user controls holds these words."""
    text = f"{words} {EN} {words}"
    strings = dict.fromkeys(["id", "collection", "title"], words)
    copied = f"{EN} {words}"
    found = source([passage(text, copied, copied)], copied, url=words, published=words, **strings)
    return report(text, [found], status="partial", reason=words, **strings)
