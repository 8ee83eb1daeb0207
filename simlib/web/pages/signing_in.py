"""The sign-in form of a server that has a token."""

from fastapi import APIRouter, Request, Response

from simlib.model.serving import RefusalError
from simlib.web import access
from simlib.web.forms import read_form
from simlib.web.jobs import Served
from simlib.web.pages.refusals import refused
from simlib.web.pages.rendering import page, see_other
from simlib.web.pages.submitting import fields_of

router = APIRouter()


@router.get("/sign-in")
async def sign_in_form(request: Request, jobs: Served, next: str = "/") -> Response:
    return await page(request, "sign_in.html", next=next) if jobs.config.token else see_other(request, "/")


@router.post("/sign-in")
async def sign_in(request: Request, next: str = "/") -> Response:
    try:
        return access.sign_in(request, fields_of(await read_form(request)).get("token", "").strip(), next)
    except RefusalError as error:
        return refused(request, error, "sign_in.html", next=next)


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    return access.sign_out(request)
