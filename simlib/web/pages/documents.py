"""Listing, reading, adding and deleting the corpus's documents."""

from fastapi import APIRouter, Request, Response

from simlib.corpus import Corpus
from simlib.web import pagination
from simlib.web.inputs import RequestInput
from simlib.web.jobs import Served
from simlib.web.limits import PAGE
from simlib.web.pages.rendering import link, page, see_other
from simlib.web.pages.submitting import submitted
from simlib.web.responses import AddResponse

router = APIRouter(prefix="/documents")


@router.get("")
async def documents(
    request: Request, jobs: Served, collection: str = "", after: str | None = None, deleted: bool = False
) -> Response:
    found = await jobs.read(pagination.document_page, collection or None, after, PAGE)
    counts = (await jobs.read(Corpus.status)).collections
    values = {"collection": collection or None, "after": after, "deleted": deleted}
    return await page(request, "documents.html", found=found, counts=counts, **values)


@router.get("/add")
async def add_form(request: Request) -> Response:
    return await page(request, "add.html")


@router.post("/add")
async def add(request: Request, jobs: Served) -> Response:
    async def stored(submission: RequestInput) -> Response:
        return await added(request, await jobs.add(submission))

    return await submitted(request, "add.html", stored)


async def added(request: Request, done: AddResponse) -> Response:
    return await page(request, "added.html", done=done, switches={})


@router.get("/named")
async def named(
    request: Request, jobs: Served, collection: str, id: str, version: int | None = None, id_scope: str | None = None
) -> Response:
    """Hits, relatives and the members of groups have no number."""
    found = await jobs.read(pagination.document_named, collection, id, version, id_scope)
    return see_other(request, f"/documents/{found.number}")


@router.get("/{number:int}")
async def document(request: Request, jobs: Served, number: int) -> Response:
    return await page(request, "document.html", document=await jobs.read(pagination.document, number))


@router.get("/{number:int}/delete")
async def confirm_deleting(request: Request, jobs: Served, number: int) -> Response:
    return await page(request, "delete.html", document=await jobs.read(pagination.document, number))


@router.post("/{number:int}/delete")
async def delete(request: Request, jobs: Served, number: int) -> Response:
    await jobs.write(pagination.delete_document, number)
    return see_other(request, link("/documents", deleted=1))
