"""Renders templates as responses, in the reader's language."""

import asyncio
import re
from functools import cache
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader

from simlib.check.options import offered
from simlib.readers.formats import FORMATS
from simlib.report import html
from simlib.report.translation import ENGLISH, LANGUAGES, use_language
from simlib.timestamps import DAY_S
from simlib.web.pages import assets, option_form

FROM_SCRIPT = "simlib-script"  # the header with which pages.js sends a form
MAX_FILE_NAME_LENGTH = 60  # characters; Chinese ones then still fit in a file system's 255 bytes
PARAMETER, COOKIE = "lang", "simlib_language"
REMEMBERED_SECONDS = 365 * DAY_S
_ACCEPTED = re.compile(r"\s*([a-z]+)[\w-]*\s*(?:;\s*q=([01](?:\.[0-9]*)?)\s*)?")


async def page(request: Request, template: str, status: int = 200, /, **values: object) -> Response:
    """Render a page in a thread, since a long report takes a while."""
    return await asyncio.to_thread(render, request, template, status, **values)


def render(request: Request, template: str, status: int, /, **values: object) -> Response:
    language = choose_language(request)
    kept = [(name, value) for name, value in request.query_params.multi_items() if name != PARAMETER]
    frame = {
        "switches": {code: f"?{urlencode([*kept, (PARAMETER, code)])}" for code in LANGUAGES if code != language},
        "config": request.app.state.jobs.config,
        "refusal": None,
        "given": {},
    }
    with use_language(language):
        response = HTMLResponse(_environment().get_template(template).render(frame | values), status)
    if request.query_params.get(PARAMETER) == language:
        response.set_cookie(COOKIE, language, REMEMBERED_SECONDS, httponly=True, samesite="lax")
    return response


def choose_language(request: Request) -> str:
    """Return the language that the reader has just chosen, or chose before, or else the browser's."""
    accepted = (_ACCEPTED.fullmatch(each) for each in request.headers.get("accept-language", "").lower().split(","))
    weighted = sorted(((float(each[2] or 1), each[1]) for each in accepted if each), key=lambda each: -each[0])
    wishes = [request.query_params.get(PARAMETER), request.cookies.get(COOKIE)]
    wishes += [language for weight, language in weighted if weight]
    return next((wish for wish in wishes if wish and wish in LANGUAGES), ENGLISH)


def see_other(request: Request, address: str) -> Response:
    """Redirect a browser. pages.js is only told the address: following a redirect would render the page twice."""
    if FROM_SCRIPT in request.headers:
        return Response(status_code=204, headers={"Location": address})
    return RedirectResponse(address, 303)


def download(content: str | bytes, name: str, suffix: str) -> Response:
    stem = "-".join(["simlib", *re.findall(r"\w+", name[:MAX_FILE_NAME_LENGTH])])
    disposition = f"attachment; filename*=UTF-8''{quote(stem)}.{suffix}"
    return Response(content, 200, {"Content-Disposition": disposition}, f"text/{suffix}")


def link(path: str, /, **parameters: object) -> str:
    """Return a path with a query. A list repeats its parameter, and None leaves it out."""
    query = urlencode({name: value for name, value in parameters.items() if value is not None}, doseq=True)
    return f"{path}?{query}" if query else path


@cache
def _environment() -> Environment:
    loaders = [PackageLoader("simlib.web.pages"), PackageLoader("simlib.report")]
    templates = html.environment().overlay(loader=ChoiceLoader(loaders))
    own = {"link": link, "asset": assets.asset_url, "languages": LANGUAGES, "option_fields": option_form}
    templates.globals = templates.globals | own | {"options": offered(), "suffixes": [f".{name}" for name in FORMATS]}
    return templates
