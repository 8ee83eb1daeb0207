"""Checks what someone submitted in the check DAG's form. The draft never joins the corpus."""

from collections.abc import Iterator
from itertools import islice

from simlib.check.options import CheckOptions
from simlib.check.results import Report
from simlib.corpus import Corpus
from simlib.document import Document, Problem
from simlib.errors import SimlibError
from simlib.readers.inputs import read_inputs
from simlib.readers.options import ReadOptions
from simlib.web.access_policy import AccessPolicy
from simlib.web.checks import DEFAULT_OPTIONS, MAX_KEPT_REPORTS, check_and_keep


def check_submitted(
    corpus: Corpus,
    name: str,
    policy: AccessPolicy,
    text: str | None,
    file: str | None,
    url: str | None,
    options: CheckOptions = DEFAULT_OPTIONS,
) -> list[Report]:
    """Check the one of `text`, `file` and `url` that is given, and keep the reports under `name`."""
    given = (each if each and each.strip() else "" for each in (text, file, url))
    items = list(islice(_read_drafts(policy, *given), MAX_KEPT_REPORTS + 1))
    if len(items) > MAX_KEPT_REPORTS:
        raise SimlibError(f"{file} holds more than {MAX_KEPT_REPORTS} documents; split it, or use `simlib check`")
    if not any(isinstance(item, Document) or item.lost for item in items):
        raise SimlibError(f"{file} holds no document")
    return check_and_keep(corpus, name, items, options, title=file or "")


def _read_drafts(policy: AccessPolicy, text: str, file: str, url: str) -> Iterator[Document | Problem]:
    if sum(map(bool, (text, file, url))) != 1:
        raise SimlibError("give one of a text, a file and a URL")
    if url:
        return policy.fetch(url)
    if text:
        return read_inputs({"id": "Pasted text", "text": text})
    path = policy.path(file)  # With its collection, a stored file is not its own source.
    return read_inputs(path, ReadOptions(collection=policy.find_collection(path)))
