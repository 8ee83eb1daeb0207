"""Looking through the corpus: by words, by subject, and for near-duplicates."""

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
from simlib.web.jobs import Served
from simlib.web.limits import LONGEST_PAGE
from simlib.web.pages.refusals import refused
from simlib.web.pages.rendering import page
from simlib.web.pages.submitting import submitted
from simlib.web.responses import DocumentInfo

HITS = 20  # on a page, and likewise groups
MEMBERS = 20  # of a group: a wire story may have hundreds of reprints

router = APIRouter()


@router.get("/search")
async def search(request: Request, jobs: Served, q: str = "", start: int = 0) -> Response:
    start = min(max(start, 0), LONGEST_PAGE - HITS)
    try:
        found = await jobs.search(q, None, start + HITS) if q.strip() else None
    except SimlibError as error:
        return refused(request, error, "search.html", q=q, found=None)
    following = start + HITS if found and start + HITS < min(found.total, LONGEST_PAGE) else None
    return await page(request, "search.html", q=q, found=found, start=start, following=following)


@router.get("/related")
async def related(request: Request, jobs: Served, to: int | None = None) -> Response:
    if to is None:
        return await page(request, "related.html")
    return await page(request, "relatives.html", answer=await jobs.related_to(to, None, HITS))


@router.post("/related")
async def related_to_draft(request: Request, jobs: Served) -> Response:
    async def answered(submission: RequestInput) -> Response:
        return await page(request, "relatives.html", answer=await jobs.related(submission, None, HITS, None))

    return await submitted(request, "related.html", answered)


@router.get("/duplicates")
async def duplicates(request: Request, jobs: Served, after: str | None = None) -> Response:
    found = await jobs.groups(after, HITS)
    stored = await jobs.read(_members, found.items)
    return await page(request, "groups.html", found=found, stored=stored, after=after, most=MEMBERS)


def _members(corpus: Corpus, groups: Sequence[Group]) -> dict[tuple[str, Id, int, str | None], DocumentInfo]:
    """A group gives only ids, and an editor knows a document by its title. One deleted meanwhile is left out."""
    stored = {}
    for key in ((m.collection, m.id, m.version, m.id_scope) for group in groups for m in group.members[:MEMBERS]):
        with suppress(SimlibError):
            stored[key] = replace(pagination.document_named(corpus, *key), text="")
    return stored
