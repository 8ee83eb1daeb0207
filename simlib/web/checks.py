"""Checks documents and keeps their reports, and adds a request's documents to the corpus. A check stores none."""

import dataclasses
import secrets
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from msgspec.structs import asdict, replace

from simlib.check import kept_reports
from simlib.check.options import CheckOptions, offered
from simlib.check.results import Report
from simlib.corpus import Corpus
from simlib.document import DEFAULT, STDIN, Document, Problem
from simlib.errors import SimlibError
from simlib.identity import content_id
from simlib.related.results import Related
from simlib.report import wording
from simlib.store.documents import newest_number
from simlib.web.inputs import RequestInput, add_label, read_documents, unreadable_error
from simlib.web.pagination import require_date
from simlib.web.responses import AddResponse, CheckResponse, UnreadInput

Item = TypeVar("Item", Document, Problem)
DEFAULT_OPTIONS = CheckOptions()
MAX_KEPT_REPORTS = 200  # in a batch, which makes one page with all its sources' texts
MAX_UNKEPT_REPORTS = 2000  # documents in a batch whose reports are only sent back
MAX_BATCH_CHARACTERS = 32 << 20  # in one batch, which is held in memory with its reports
MAX_LISTED_PROBLEMS = 100


class KeptBatch(CheckResponse, frozen=True):
    removed: list[int]
    """The places, from 0, of the reports that went with a deleted document. `reports` has the others."""


def check(corpus: Corpus, received: RequestInput, options: CheckOptions, keep: bool, single: bool) -> CheckResponse:
    """Check a request's documents. With `single`, more than one is refused."""
    items = _read_drafts(received, 1 if single else MAX_KEPT_REPORTS if keep else MAX_UNKEPT_REPORTS)
    for name, option in offered().items():
        if option.kind == "date" and getattr(options, name) is not None:
            require_date(name, str(getattr(options, name)))
    options = dataclasses.replace(options, embed_first=False)  # The server does that in another pool.
    if not keep:
        return CheckResponse(None, list(corpus.check_all(items, **_to_keywords(options))))
    name = secrets.token_urlsafe(24)
    return CheckResponse(name, check_and_keep(corpus, name, items, options))


def check_and_keep(
    corpus: Corpus, name: str, items: Sequence[Document | Problem], options: CheckOptions, title: str | None = None
) -> list[Report]:
    """Check documents and keep their reports under `name`, for the server and Airflow alike.

    Airflow gives a `title`, under which its overview lists a batch. The server gives none: its batches are in no list,
    and hold their drafts and options so that they can be scored again.
    """
    keywords: dict[str, Any] = _to_keywords(options) | {"source_texts": True}
    if title is None:
        with corpus.database.reading():
            keywords["newest"] = newest_number(corpus.database)
    reports = list(corpus.check_all(items, **keywords))
    if title is None:
        drafts = [replace(item, text="") if isinstance(item, Document) else None for item in items]
        kept_reports.keep(corpus.database, name, "", summarize(reports), reports, drafts, keywords)
    else:
        title = wording.name(reports[0]) if len(reports) == 1 else title
        kept_reports.keep(corpus.database, name, title, summarize(reports), reports)
    return reports


def summarize(reports: list[Report]) -> str:
    """Return a check's outcome in one sentence. It quotes nothing, and so may go in a log."""
    [first, *others] = reports
    return wording.tally(reports) if others else f"{wording.score(first)} {wording.score_meaning(first)}"


def load_reports(corpus: Corpus, name: str) -> KeptBatch:
    """Return a kept batch as the API gives it."""
    items, _ = load_batch(corpus, name)
    return KeptBatch(name, [item.report for item in items if item], [at for at, item in enumerate(items) if not item])


def rescore(corpus: Corpus, name: str, index: int, changes: dict[str, Any]) -> Report:
    """Check a kept report's draft again with some options changed. A list is added to the one that the check had.

    What is kept stays as it is. Documents stored since are not searched: one of them may be the draft itself.
    """
    report, draft, options = _load_draft(corpus, name, index)
    if draft is None or not report.searched:
        return report
    options |= {key: [*options.get(key, ()), *new] if isinstance(new, list) else new for key, new in changes.items()}
    return replace(corpus.check(draft, **options), searched=report.searched, methods=report.methods)


def add_kept(corpus: Corpus, name: str, index: int) -> AddResponse:
    """Store a checked draft. Its name was only a label, unless the user named its collection too."""
    _, draft, _ = _load_draft(corpus, name, index)
    if draft is None:
        raise _no_documents()
    if draft.collection == DEFAULT and draft.has_own_id and draft.id != content_id(draft.text):
        draft = add_label(draft, str(draft.id))
    return _ingest(corpus, [draft], replacing=False)


def _load_draft(corpus: Corpus, name: str, index: int) -> tuple[Report, Document | None, dict[str, Any]]:
    items, options = load_batch(corpus, name)
    item = get_item(items, index)
    return item.report, item.draft and replace(item.draft, text=item.report.text), options


def get_item(items: Sequence[kept_reports.KeptReport | None], index: int) -> kept_reports.KeptReport:
    """Return one item of a kept batch, or raise `no_report` if it is gone or never was."""
    if not (0 <= index < len(items) and (item := items[index])):
        raise _no_report()
    return item


def forget(corpus: Corpus, name: str) -> None:
    """Delete a batch that the server kept."""
    load_batch(corpus, name)
    kept_reports.drop(corpus.database, name)


def related(corpus: Corpus, received: RequestInput, level: int | None, limit: int, category: str | None) -> Related:
    return corpus.related(_read_drafts(received, 1)[0], level=level, limit=limit, category=category)


def add(corpus: Corpus, received: RequestInput, replacing: bool) -> AddResponse:
    return _ingest(corpus, read_documents(received), replacing)


def _ingest(corpus: Corpus, items: Iterable[Document | Problem], replacing: bool) -> AddResponse:
    problems: list[Problem] = []

    def note(problem: Problem) -> None:
        if len(problems) < MAX_LISTED_PROBLEMS:
            problems.append(problem)

    done = corpus.ingest(items, replace=replacing, on_problem=note)
    if not done.added + done.new_versions + done.updated + done.unchanged:
        raise unreadable_error(problems[0]) if problems else _no_documents()
    unread = [UnreadInput(problem.file, problem.line, problem.cause, problem.why) for problem in problems]
    counts = {name: count for name, count in asdict(done).items() if name != "problems"}
    return AddResponse(**counts, problems=unread)


def _read_drafts(received: RequestInput, limit: int) -> list[Document | Problem]:
    """Return one item for each report to be made, and refuse more than `limit`."""
    items: list[Document | Problem] = []
    size, is_named = 0, received.reading.collection or (received.url or "").strip()
    for item in read_documents(received, as_stored=bool(is_named)):
        if isinstance(item, Document):
            # Only a user who names the collection says that a draft is a stored document.
            item = _with_plain_id(replace(item, row=None))
            items.append(item if is_named else replace(item, collection=DEFAULT, file=STDIN, id_scope=None))
            size += len(item.text)
        elif item.lost:
            items.append(_with_plain_id(replace(item, raw=None)))
        if len(items) > limit == 1:
            raise SimlibError("it holds several documents; send one, or a batch", "several_documents")
        if len(items) > limit:
            raise SimlibError(f"a batch holds {limit:,} documents at most", "too_many_documents", limit=limit)
        if size > MAX_BATCH_CHARACTERS:
            message = f"a batch holds {MAX_BATCH_CHARACTERS:,} characters at most; split it"
            raise SimlibError(message, "batch_too_large", limit=MAX_BATCH_CHARACTERS)
    if not items:
        raise _no_documents()
    if len(items) == 1 and isinstance(items[0], Problem):
        raise unreadable_error(items[0])
    return items


def _with_plain_id(item: Item) -> Item:
    """Turn an id beyond 64 bits, which a kept report can't hold, into a string. That names the same document."""
    return replace(item, id=str(item.id)) if isinstance(item.id, int) and item.id.bit_length() > 63 else item


def _to_keywords(options: CheckOptions) -> dict[str, Any]:
    """Return options as `Corpus.check` takes them. Texts become rows, since a bare string could be taken for a path."""
    texts = (name for name, option in offered().items() if option.kind == "documents")
    return vars(options) | {name: [{"text": str(text)} for text in getattr(options, name)] for name in texts}


def load_batch(corpus: Corpus, name: str) -> tuple[list[kept_reports.KeptReport | None], dict[str, Any]]:
    """Return a batch that the server kept. Airflow's have names that can be guessed, and are behind its own login."""
    batch = kept_reports.load(corpus.database, name)
    if batch is None or batch.options is None:
        raise _no_report()
    return batch.items, batch.options


def _no_report() -> SimlibError:
    cause = "a report goes when it expires, or when a document that it quotes is deleted"
    return SimlibError(f"there is no such report; {cause}", "no_report")


def _no_documents() -> SimlibError:
    return SimlibError("it holds no document", "no_documents")
