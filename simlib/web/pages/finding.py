"""The pages that search the corpus: by words, by subject, and for near-duplicates."""

from collections.abc import Sequence
from contextlib import suppress

from fastapi import APIRouter, Request, Response
from msgspec.structs import replace

from simlib.corpus import Corpus
from simlib.document import Id
from simlib.duplicates.results import Group
from simlib.errors import SimlibError
from simlib.web import pagination
from simlib.web.inputs import RequestInput
from simlib.web.jobs import JobsDependency
from simlib.web.limits import MAX_PAGE_SIZE
from simlib.web.pages.refusals import render_refusal
from simlib.web.pages.rendering import page
from simlib.web.pages.submitting import handle_form
from simlib.web.responses import DocumentInfo

HITS = 20  # on a page, and likewise groups
MEMBERS = 20  # of a group: a wire story may have hundreds of reprints

router = APIRouter()


@router.get("/search")
async def search(request: Request, jobs: JobsDependency, q: str = "", start: int = 0) -> Response:
    start = min(max(start, 0), MAX_PAGE_SIZE - HITS)
    try:
        found = await jobs.search(q, None, start + HITS) if q.strip() else None
    except SimlibError as error:
        return render_refusal(request, error, "search.html", q=q, found=None)
    following = start + HITS if found and start + HITS < min(found.total, MAX_PAGE_SIZE) else None
    return await page(request, "search.html", q=q, found=found, start=start, following=following)


@router.get("/related")
async def related(request: Request, jobs: JobsDependency, to: int | None = None) -> Response:
    if to is None:
        return await page(request, "related.html")
    return await page(request, "relatives.html", answer=await jobs.related_to(to, None, HITS))


@router.post("/related")
async def related_to_draft(request: Request, jobs: JobsDependency) -> Response:
    async def answer(submission: RequestInput) -> Response:
        return await page(request, "relatives.html", answer=await jobs.related(submission, None, HITS, None))

    return await handle_form(request, "related.html", answer)


@router.get("/duplicates")
async def duplicates(request: Request, jobs: JobsDependency, after: str | None = None) -> Response:
    found = await jobs.groups(after, HITS)
    stored = await jobs.read(_members, found.items)
    return await page(request, "groups.html", found=found, stored=stored, after=after, most=MEMBERS)


def _members(corpus: Corpus, groups: Sequence[Group]) -> dict[tuple[str, Id, int, str | None], DocumentInfo]:
    """Return the details of the groups' members, since a group has only ids. One deleted meanwhile is left out."""
    stored = {}
    for key in ((m.collection, m.id, m.version, m.id_scope) for group in groups for m in group.members[:MEMBERS]):
        with suppress(SimlibError):
            stored[key] = replace(pagination.find_document(corpus, *key), text="")
    return stored
