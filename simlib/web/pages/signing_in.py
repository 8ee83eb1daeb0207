"""The pages for signing in and out."""

from fastapi import APIRouter, Request, Response

from simlib.errors import SimlibError
from simlib.web import access
from simlib.web.bodies import read_form
from simlib.web.pages.refusals import render_refusal
from simlib.web.pages.rendering import page
from simlib.web.pages.submitting import text_fields

router = APIRouter()


@router.get("/sign-in")
async def sign_in_form(request: Request, next: str = "/", token: str | None = None) -> Response:
    """Show the form; or, for the link that `simlib serve` prints, sign in at once."""
    return await page(request, "sign_in.html", next=next) if token is None else _try_sign_in(request, token, next)


@router.post("/sign-in")
async def sign_in(request: Request, next: str = "/") -> Response:
    return _try_sign_in(request, text_fields(await read_form(request)).get("token", ""), next)


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    return access.sign_out(request)


def _try_sign_in(request: Request, token: str, next: str) -> Response:
    try:
        return access.sign_in(request, token, next)
    except SimlibError as error:
        return render_refusal(request, error, "sign_in.html", next=next)
