"""Checking drafts, and their kept reports: one by one with exclusions, or a batch as a table."""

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
from simlib.report.to_html import to_html
from simlib.report.translation import gettext as _
from simlib.report.translation import use_language
from simlib.store.selection import qualified_name
from simlib.web import checks, pagination
from simlib.web.inputs import RequestInput
from simlib.web.jobs import Served
from simlib.web.pages.documents import added
from simlib.web.pages.languages import language_for
from simlib.web.pages.option_form import parse_options
from simlib.web.pages.rendering import download, page, see_other
from simlib.web.pages.submitting import fields_of, submitted
from simlib.web.tables import reports_csv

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
class Scored:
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
        """Of all that can be ticked off. An excluded source is no longer in the report."""
        sources = {
            quote(qualified_name(s.id, s.collection, s.id_scope)): s for s in (*self.kept.sources, *self.report.sources)
        }
        counts = Counter(map(wording.name, sources.values()))
        names = {key: unquote(key) if counts[name := wording.name(s)] > 1 else name for key, s in sources.items()}
        return names | {key: unquote(key) for key in self.excluded_sources if key not in names}


async def _scored(
    request: Request,
    jobs: Served,
    name: str,
    index: int,
    exclude: Annotated[Sequence[Excludable], Query()] = (),
    source: Annotated[Sequence[str], Query()] = (),
) -> Scored:
    items, options = await jobs.read(checks.load_batch, name)
    report = kept = checks.get_item(items, index).report
    if exclude or source:
        report = await jobs.rescore(name, index, {"exclude": [*exclude], "exclude_sources": [*map(unquote, source)]})
    return Scored(name, index, len(items) == 1, kept, _as_draft(request, report), options["exclude"], exclude, source)


Chosen = Annotated[Scored, Depends(_scored)]


@router.get("/")
async def check_form(request: Request, jobs: Served) -> Response:
    newest = await jobs.read(pagination.document_page, None, None, 1)
    return await page(request, "check.html", is_empty=not newest.items)


@router.post("/")
async def check(request: Request, jobs: Served) -> Response:
    async def checked(submission: RequestInput) -> Response:
        found = await jobs.check(submission, parse_options(fields_of(await request.form())), keep=True)
        return see_other(request, f"/checks/{found.name}{'/0' if len(found.reports) == 1 else ''}")

    return await submitted(request, "check.html", checked)


@router.get("/checks/{name}")
async def batch(request: Request, jobs: Served, name: str, sort: Column = "score", descending: bool = True) -> Response:
    drafts = await _drafts(request, jobs, name)
    left = {index: report for index, report in enumerate(drafts) if report}
    rows = sorted(left.items(), key=lambda row: SORT_KEYS[sort](row[1]), reverse=descending)
    table = {"reports": list(left.values()), "removed": len(drafts) - len(left), "rows": rows}
    return await page(request, "batch.html", name=name, sort=sort, descending=descending, **table)


@router.get("/checks/{name}/csv")
async def batch_as_csv(jobs: Served, name: str) -> Response:
    return download(reports_csv((await jobs.read(checks.load_reports, name)).reports), "reports", "csv")


@router.get("/checks/{name}/html")
async def batch_as_html(request: Request, jobs: Served, name: str) -> Response:
    return await html_file(request, await _drafts(request, jobs, name))


@router.post("/checks/{name}/forget")
async def forget(request: Request, jobs: Served, name: str) -> Response:
    await jobs.write(checks.forget, name)
    return see_other(request, "/")


@router.get("/checks/{name}/{index}")
async def report(request: Request, scored: Chosen) -> Response:
    return await page(request, "checked.html", scored=scored)


@router.get("/checks/{name}/{index}/html")
async def report_as_html(request: Request, scored: Chosen) -> Response:
    return await html_file(request, [scored.report])


@router.post("/checks/{name}/{index}/add")
async def add_draft(request: Request, jobs: Served, name: str, index: int) -> Response:
    return await added(request, await jobs.write(checks.add_kept, name, index))


async def html_file(request: Request, reports: Sequence[Report | None]) -> Response:
    content = await asyncio.to_thread(to_html, reports, language_for(request))
    return download(content, wording.name(reports[0]) if len(reports) == 1 and reports[0] else "reports", "html")


async def _drafts(request: Request, jobs: Served, name: str) -> list[Report | None]:
    """Return a batch's reports in their order, with None where one was removed."""
    items, _options = await jobs.read(checks.load_batch, name)
    return [_as_draft(request, item.report) if item else None for item in items]


def _as_draft(request: Request, report: Report) -> Report:
    """It is in no collection, and the hash that stands for a pasted text's id means nothing to its reader."""
    with use_language(language_for(request)):
        return replace(report, id=_("Pasted text") if _HASH.fullmatch(str(report.id)) else report.id, collection=None)
