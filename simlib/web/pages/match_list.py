"""The matches between stored documents, their reports, and an editor's marks on them."""

from fastapi import APIRouter, Request, Response

from simlib.corpus import Corpus
from simlib.matches.results import Review, ReviewFilter
from simlib.web import backlog, pagination
from simlib.web.jobs import JobsDependency
from simlib.web.pages.checking import download_html
from simlib.web.pages.rendering import link, page, see_other

MATCHES = 25  # on a page

router = APIRouter()


@router.get("/matches")
async def matches(
    request: Request,
    jobs: JobsDependency,
    show: ReviewFilter = "open",
    after: str | None = None,
    copy: int = 0,
    source: int = 0,
) -> Response:
    """List matches. `copy` and `source` name one that was just dismissed, so that a slip can be undone."""
    found = await jobs.read(pagination.list_matches, show, after, MATCHES)
    unmatched = await jobs.read(Corpus.unmatched)
    values = {"show": show, "after": after, "dismissed": (copy, source) if copy else None}
    return await page(request, "matches.html", found=found, unmatched=unmatched, **values)


@router.post("/matches")
async def match_now(request: Request, jobs: JobsDependency) -> Response:
    await jobs.pools.run("long", backlog.match_pending)
    return see_other(request, "/matches")


@router.post("/matches/{copy:int}/{source:int}/{review}")
async def mark(
    request: Request,
    jobs: JobsDependency,
    copy: int,
    source: int,
    review: Review,
    show: ReviewFilter = "open",
    after: str | None = None,
    place: int = 1,
) -> Response:
    """Mark a match, and redirect to the same place in the list."""
    await jobs.write(Corpus.mark, copy, source, review)
    undoing = {"copy": copy, "source": source} if review == "dismissed" else {}
    return see_other(request, f"{link('/matches', show=show, after=after, **undoing)}#match-{place}")


@router.get("/reports/{number:int}")
async def report(request: Request, jobs: JobsDependency, number: int) -> Response:
    return await page(request, "matched.html", report=await jobs.read(Corpus.report, number), number=number)


@router.get("/reports/{number:int}/html")
async def report_as_html(request: Request, jobs: JobsDependency, number: int) -> Response:
    return await download_html(request, [await jobs.read(Corpus.report, number)])
