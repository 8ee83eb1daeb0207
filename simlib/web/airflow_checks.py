"""Checking what someone submitted in a form, and keeping the report for them. The draft never joins the corpus."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from simlib.check import kept_reports
from simlib.check.results import Report
from simlib.corpus import Corpus
from simlib.document import Document, Problem
from simlib.errors import SimlibError
from simlib.readers.inputs import read_inputs
from simlib.readers.options import ReadOptions
from simlib.report import wording
from simlib.web.access_policy import AccessPolicy

MOST_DOCUMENTS = 200  # whose reports make one page, with all their sources' texts


def check_submitted(
    corpus: Corpus, name: str, reach: AccessPolicy, text: str | None, file: str | None, url: str | None, **options: Any
) -> list[Report]:
    """One of `text`, `file` and `url` is given. `options` are the fields of `CheckOptions`."""
    items = list(
        islice(
            _items(reach, *(given if given and given.strip() else "" for given in (text, file, url))),
            MOST_DOCUMENTS + 1,
        )
    )
    if len(items) > MOST_DOCUMENTS:
        raise SimlibError(f"{file} holds more than {MOST_DOCUMENTS} documents; split it, or use `simlib check`")
    found = list(corpus.check_all(items, source_texts=True, **options))
    if not found:
        raise SimlibError(f"{file} holds no document")
    title = wording.name(found[0]) if len(found) == 1 else file or ""
    kept_reports.keep(corpus.database, name, title, verdict_of(found), found)
    return found


def verdict_of(found: list[Report]) -> str:
    """It quotes nothing, and so may go in a log."""
    [first, *others] = found
    if others:
        return wording.tally(found)
    return f"{wording.score(first)} {wording.score_meaning(first)}"


def _items(reach: AccessPolicy, text: str, file: str, url: str) -> Iterator[Document | Problem]:
    if sum(map(bool, (text, file, url))) != 1:
        raise SimlibError("give one of a text, a file and a URL")
    if url:
        return reach.fetch(url)
    if text:
        return read_inputs({"id": "Pasted text", "text": text})
    path = reach.path(file)  # Under its own collection, a file that is stored already is not its own source.
    return read_inputs(path, ReadOptions(collection=reach.collection_of(path)))
