"""The pages that list, show, add and delete the corpus's documents."""

from fastapi import APIRouter, Request, Response

from simlib.corpus import Corpus
from simlib.web import pagination
from simlib.web.inputs import RequestInput
from simlib.web.jobs import JobsDependency
from simlib.web.limits import PAGE_SIZE
from simlib.web.pages.rendering import link, page, see_other
from simlib.web.pages.submitting import handle_form
from simlib.web.responses import AddResponse

router = APIRouter(prefix="/documents")


@router.get("")
async def documents(
    request: Request, jobs: JobsDependency, collection: str = "", after: str | None = None, deleted: bool = False
) -> Response:
    found = await jobs.read(pagination.list_documents, collection or None, after, PAGE_SIZE)
    counts = (await jobs.read(Corpus.status)).collections
    values = {"collection": collection or None, "after": after, "deleted": deleted}
    return await page(request, "documents.html", found=found, counts=counts, **values)


@router.get("/add")
async def add_form(request: Request) -> Response:
    return await page(request, "add.html")


@router.post("/add")
async def add(request: Request, jobs: JobsDependency) -> Response:
    async def store(submission: RequestInput) -> Response:
        return await render_added(request, await jobs.add(submission))

    return await handle_form(request, "add.html", store)


async def render_added(request: Request, done: AddResponse) -> Response:
    return await page(request, "added.html", done=done, switches={})


@router.get("/named")
async def named(
    request: Request,
    jobs: JobsDependency,
    collection: str,
    id: str,
    version: int | None = None,
    id_scope: str | None = None,
) -> Response:
    """Redirect to a document by its id. Search hits, related documents and members of groups have no number."""
    found = await jobs.read(pagination.find_document, collection, id, version, id_scope)
    return see_other(request, f"/documents/{found.number}")


@router.get("/{number:int}")
async def document(request: Request, jobs: JobsDependency, number: int) -> Response:
    return await page(request, "document.html", document=await jobs.read(pagination.read_document, number))


@router.get("/{number:int}/delete")
async def confirm_deleting(request: Request, jobs: JobsDependency, number: int) -> Response:
    return await page(request, "delete.html", document=await jobs.read(pagination.read_document, number))


@router.post("/{number:int}/delete")
async def delete(request: Request, jobs: JobsDependency, number: int) -> Response:
    await jobs.write(pagination.delete_document, number)
    return see_other(request, link("/documents", deleted=1))
