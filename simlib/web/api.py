"""The REST API. Each route's docstring is its entry in the docs."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from msgspec import Struct

from simlib.check.results import Report
from simlib.corpus import Corpus
from simlib.matches.results import Match, ReviewFilter
from simlib.related.results import LEVELS, LIMIT, Related
from simlib.search.results import SearchResponse
from simlib.store.status import CorpusStatus
from simlib.web import backlog, checks, pagination
from simlib.web.bodies import AddRequest, CheckRequest, RelatedRequest, ReviewRequest, read_body
from simlib.web.checks import KeptBatch
from simlib.web.errors import json_response
from simlib.web.jobs import JobsDependency
from simlib.web.limits import MAX_PAGE_SIZE, PAGE_SIZE
from simlib.web.openapi import describe_route
from simlib.web.responses import AddResponse, CheckResponse, DocumentInfo, DocumentPage, GroupPage, MatchPage
from simlib.web.statuses import bad_request
from simlib.web.tables import to_csv

router = APIRouter()
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)]
After = Annotated[str | None, Query(description="The `next` of the page before.")]
Format = Annotated[Literal["json", "csv"], Query(description="CSV has one row a document.")]


class Health(Struct):
    status: Literal["ok"]


class DeleteResponse(Struct):
    deleted: int
    """Each version counts."""


class MatchResponse(Struct):
    new_matches: int


@router.post("/api/check", **describe_route(Report, CheckRequest))
async def check(request: Request, jobs: JobsDependency) -> Response:
    """Return the report on one text, page or file. It is not added to the corpus."""
    body, files = await read_body(request, CheckRequest)
    checked = await jobs.check(body.submission(files), body.options(), keep=body.keep, single=True)
    return _add_location(json_response(checked.reports[0]), checked)


@router.post("/api/batch", **describe_route(CheckResponse, CheckRequest, csv=True))
async def check_batch(request: Request, jobs: JobsDependency, format: Format = "json") -> Response:
    """Return a report on each document, file or row, in their order. One that can't be read is `unchecked`."""
    body, files = await read_body(request, CheckRequest)
    checked = await jobs.check(body.submission(files), body.options(), keep=body.keep)
    return _add_location(_batch(checked, format), checked)


@router.get("/api/checks/{name}", **describe_route(KeptBatch, csv=True))
async def kept_reports(name: str, jobs: JobsDependency, format: Format = "json") -> Response:
    """Return the reports of a check that asked to `keep` them."""
    return _batch(await jobs.read(checks.load_reports, name), format)


@router.delete("/api/checks/{name}", **describe_route(None))
async def forget_reports(name: str, jobs: JobsDependency) -> Response:
    """Drop kept reports before they expire."""
    await jobs.write(checks.forget, name)
    return Response(status_code=204)


@router.post("/api/documents", **describe_route(AddResponse, AddRequest))
async def add_documents(request: Request, jobs: JobsDependency) -> Response:
    """Add texts, a page or files to the corpus. Sending them again changes nothing."""
    body, files = await read_body(request, AddRequest)
    return json_response(await jobs.add(body.submission(files), replace=body.replace))


@router.get("/api/documents", **describe_route(DocumentPage))
async def list_documents(
    jobs: JobsDependency, collection: str | None = None, after: After = None, limit: Limit = PAGE_SIZE
) -> Response:
    """List the stored documents, newest first, each with the opening of its text."""
    return json_response(await jobs.read(pagination.list_documents, collection, after, limit))


@router.get("/api/document", **describe_route(DocumentInfo))
async def find_document(
    jobs: JobsDependency, collection: str, id: str, version: int | None = None, id_scope: str | None = None
) -> Response:
    """Find a document by its collection and id; by default its current version."""
    return json_response(await jobs.read(pagination.find_document, collection, id, version, id_scope))


@router.get("/api/documents/{number}", **describe_route(DocumentInfo))
async def read_document(number: int, jobs: JobsDependency) -> Response:
    """Return one version of a document, with its text."""
    return json_response(await jobs.read(pagination.read_document, number))


@router.delete("/api/documents/{number}", **describe_route(DeleteResponse))
async def delete_document(number: int, jobs: JobsDependency) -> Response:
    """Remove a document with all its versions, its matches and their marks, and the kept reports that quote it."""
    return json_response(DeleteResponse(await jobs.write(pagination.delete_document, number)))


@router.delete("/api/collection", **describe_route(DeleteResponse))
async def delete_collection(name: str, jobs: JobsDependency) -> Response:
    """Remove every document of a collection."""
    return json_response(DeleteResponse(await jobs.pools.run("long", pagination.delete_collection, name)))


@router.get("/api/search", **describe_route(SearchResponse))
async def search(jobs: JobsDependency, q: str, collection: str | None = None, limit: Limit = LIMIT) -> Response:
    """Find the documents that hold these words, and these phrases in quotes. `ways` says how they were looked for."""
    return json_response(await jobs.search(q, collection, limit))


@router.post("/api/related", **describe_route(Related, RelatedRequest))
async def related(request: Request, jobs: JobsDependency) -> Response:
    """Find the stored documents on the subject of one text, page or file."""
    body, files = await read_body(request, RelatedRequest)
    return json_response(await jobs.related(body.submission(files), body.level, body.limit, body.category))


@router.get("/api/documents/{number}/related", **describe_route(Related))
async def related_to_document(
    number: int, jobs: JobsDependency, level: Annotated[int | None, Query(ge=1, le=LEVELS)] = None, limit: Limit = LIMIT
) -> Response:
    """Find the other documents on the subject of a stored one."""
    return json_response(await jobs.related_to(number, level, limit))


@router.get("/api/groups", **describe_route(GroupPage))
async def duplicate_groups(jobs: JobsDependency, after: After = None, limit: Limit = PAGE_SIZE) -> Response:
    """List the groups of near-duplicates, each with its earliest member first."""
    return json_response(await jobs.groups(after, limit))


@router.get("/api/matches", **describe_route(MatchPage))
async def list_matches(
    jobs: JobsDependency,
    review: Annotated[ReviewFilter, Query(description="The open ones are all but the dismissed.")] = "open",
    collection: str | None = None,
    since: str | None = None,
    min_score: Annotated[float, Query(ge=0, le=1)] = 0,
    after: After = None,
    limit: Limit = PAGE_SIZE,
) -> Response:
    """List what stored documents copied from earlier ones, newest first."""
    return json_response(await jobs.read(pagination.list_matches, review, after, limit, collection, since, min_score))


@router.post("/api/matches", **describe_route(MatchResponse))
async def match_now(jobs: JobsDependency) -> Response:
    """Match the documents that wait for the daily job."""
    return json_response(MatchResponse(await jobs.pools.run("long", backlog.match_pending)))


@router.put("/api/matches/{copy}/{source}", **describe_route(Match, ReviewRequest))
async def mark_match(copy: int, source: int, request: Request, jobs: JobsDependency) -> Response:
    """Mark the match of two documents, by their numbers, as confirmed, dismissed or unreviewed."""
    body, files = await read_body(request, ReviewRequest)
    if files:
        raise bad_request("a mark takes no file")
    return json_response(await jobs.write(Corpus.mark, copy, source, body.review))


@router.get("/api/reports/{number}", **describe_route(Report))
async def stored_report(number: int, jobs: JobsDependency) -> Response:
    """Return the report on a stored document, with the sources of its matches."""
    return json_response(await jobs.read(Corpus.report, number))


@router.get("/api/status", **describe_route(CorpusStatus))
async def status(jobs: JobsDependency) -> Response:
    """Count what is stored and pending."""
    return json_response(await jobs.read(Corpus.status))


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", **describe_route(Health))
async def health(jobs: JobsDependency) -> Response:
    """Answer 200 if the store answers, and else 503. It needs no token."""
    await jobs.require_store()
    return json_response(Health("ok"))


def _batch(checked: CheckResponse, format: str) -> Response:
    if format == "json":
        return json_response(checked)
    saving = {"Content-Disposition": 'attachment; filename="reports.csv"'}
    return Response(to_csv(checked.reports), headers=saving, media_type="text/csv")


def _add_location(response: Response, checked: CheckResponse) -> Response:
    if checked.name:
        response.headers["Location"] = f"/api/checks/{checked.name}"
    return response
