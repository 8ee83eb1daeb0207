"""The pages that check drafts and show their kept reports: one by one with exclusions, or a batch as a table."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Query, Request, Response
from msgspec.structs import replace

from simlib.check.options import Excludable
from simlib.check.results import Report
from simlib.report import wording
from simlib.report.html import to_html
from simlib.report.translation import _, use_language
from simlib.store.selection import qualified_name
from simlib.web import checks, pagination
from simlib.web.inputs import RequestInput
from simlib.web.jobs import JobsDependency
from simlib.web.pages.documents import render_added
from simlib.web.pages.option_form import parse_options
from simlib.web.pages.rendering import choose_language, download, page, see_other
from simlib.web.pages.submitting import handle_form, text_fields
from simlib.web.tables import to_csv

Column = Literal["score", "name", "status", "source"]
SORT_KEYS: dict[Column, Callable[[Report], Any]] = {
    "score": lambda report: -wording.rank(report),
    "name": lambda report: wording.name(report).casefold(),
    "status": lambda report: report.status,
    "source": lambda report: wording.name(report.sources[0]).casefold() if report.sources else "",
}

_HASH = re.compile("[0-9a-f]{32}")

router = APIRouter()


@dataclass(frozen=True)
class ScoredReport:
    """One report of a check, as it was kept and as the address asks for it."""

    name: str
    index: int
    is_alone: bool
    kept: Report
    report: Report
    always_excluded: Sequence[Excludable]
    """What the check itself left out. The page's boxes only add to that."""
    exclude: Sequence[Excludable]
    excluded_sources: Sequence[str]
    """Their qualified names, percent-encoded: a form would change a line break in one."""

    @property
    def path(self) -> str:
        return f"/checks/{self.name}/{self.index}"

    @property
    def source_names(self) -> dict[str, str]:
        """Return the label of each source that has a box, even of an excluded one, which the report no longer has."""
        sources = {
            quote(qualified_name(s.id, s.collection, s.id_scope)): s for s in (*self.kept.sources, *self.report.sources)
        }
        counts = Counter(map(wording.name, sources.values()))
        names = {key: unquote(key) if counts[name := wording.name(s)] > 1 else name for key, s in sources.items()}
        return names | {key: unquote(key) for key in self.excluded_sources if key not in names}


async def _load_scored(
    request: Request,
    jobs: JobsDependency,
    name: str,
    index: int,
    exclude: Annotated[Sequence[Excludable], Query()] = (),
    source: Annotated[Sequence[str], Query()] = (),
) -> ScoredReport:
    items, options = await jobs.read(checks.load_batch, name)
    report = kept = checks.get_item(items, index).report
    if exclude or source:
        report = await jobs.rescore(name, index, {"exclude": [*exclude], "exclude_sources": [*map(unquote, source)]})
    fixed = options.get("exclude", ())
    return ScoredReport(name, index, len(items) == 1, kept, _as_draft(request, report), fixed, exclude, source)


ScoredDependency = Annotated[ScoredReport, Depends(_load_scored)]


@router.get("/")
async def check_form(request: Request, jobs: JobsDependency) -> Response:
    newest = await jobs.read(pagination.list_documents, None, None, 1)
    return await page(request, "check.html", is_empty=not newest.items)


@router.post("/")
async def check(request: Request, jobs: JobsDependency) -> Response:
    async def answer(submission: RequestInput) -> Response:
        found = await jobs.check(submission, parse_options(text_fields(await request.form())), keep=True)
        return see_other(request, f"/checks/{found.name}{'/0' if len(found.reports) == 1 else ''}")

    return await handle_form(request, "check.html", answer)


@router.get("/checks/{name}")
async def batch(
    request: Request, jobs: JobsDependency, name: str, sort: Column = "score", descending: bool = True
) -> Response:
    drafts = await _drafts(request, jobs, name)
    left = {index: report for index, report in enumerate(drafts) if report}
    rows = sorted(left.items(), key=lambda row: SORT_KEYS[sort](row[1]), reverse=descending)
    table = {"reports": list(left.values()), "removed": len(drafts) - len(left), "rows": rows}
    return await page(request, "batch.html", name=name, sort=sort, descending=descending, **table)


@router.get("/checks/{name}/csv")
async def batch_as_csv(jobs: JobsDependency, name: str) -> Response:
    return download(to_csv((await jobs.read(checks.load_reports, name)).reports), "reports", "csv")


@router.get("/checks/{name}/html")
async def batch_as_html(request: Request, jobs: JobsDependency, name: str) -> Response:
    return await download_html(request, await _drafts(request, jobs, name))


@router.post("/checks/{name}/forget")
async def forget(request: Request, jobs: JobsDependency, name: str) -> Response:
    await jobs.write(checks.forget, name)
    return see_other(request, "/")


@router.get("/checks/{name}/{index}")
async def report(request: Request, scored: ScoredDependency) -> Response:
    return await page(request, "checked.html", scored=scored)


@router.get("/checks/{name}/{index}/html")
async def report_as_html(request: Request, scored: ScoredDependency) -> Response:
    return await download_html(request, [scored.report])


@router.post("/checks/{name}/{index}/add")
async def add_draft(request: Request, jobs: JobsDependency, name: str, index: int) -> Response:
    return await render_added(request, await jobs.write(checks.add_kept, name, index))


async def download_html(request: Request, reports: Sequence[Report | None]) -> Response:
    content = await asyncio.to_thread(to_html, reports, choose_language(request))
    return download(content, wording.name(reports[0]) if len(reports) == 1 and reports[0] else "reports", "html")


async def _drafts(request: Request, jobs: JobsDependency, name: str) -> list[Report | None]:
    """Return a batch's reports in their order, with None where one was removed."""
    items, _options = await jobs.read(checks.load_batch, name)
    return [_as_draft(request, item.report) if item else None for item in items]


def _as_draft(request: Request, report: Report) -> Report:
    """Return a report without its collection, and with "Pasted text" in place of an id that is only a hash."""
    with use_language(choose_language(request)):
        return replace(report, id=_("Pasted text") if _HASH.fullmatch(str(report.id)) else report.id, collection=None)
