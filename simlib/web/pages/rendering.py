"""Renders templates as responses, in the reader's language."""

import asyncio
import re
from functools import cache
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader

from simlib.check.options import offered
from simlib.report import html
from simlib.report.to_html import words_in_common
from simlib.report.translation import LANGUAGES, use_language
from simlib.web.pages import assets, option_form
from simlib.web.pages.languages import PARAMETER, choose_language, remember_choice

FROM_SCRIPT = "simlib-script"  # the header with which pages.js sends a form
MAX_FILE_NAME_LENGTH = 60  # characters; Chinese ones then still fit in a file system's 255 bytes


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
    remember_choice(request, response)
    return response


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
    own = {"link": link, "asset": assets.asset_url, "languages": LANGUAGES, "in_common": words_in_common}
    own |= {
        "options": offered(),
        "format_default": option_form.format_default,
        "choice_labels": option_form.CHOICE_LABELS,
    }
    templates.globals = templates.globals | own
    return templates
