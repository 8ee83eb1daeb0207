"""Serves the API's docs: the OpenAPI document, and a page made from it that loads nothing else."""

from functools import cache

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader

from simlib.report.html import csp_hash
from simlib.web import api
from simlib.web.errors import json_response
from simlib.web.guards import DOCS
from simlib.web.openapi import Schema, build_document

router = APIRouter(include_in_schema=False)


@router.get("/api/openapi.json")
@router.get("/openapi.json")  # where FastAPI's users and their tools look
def openapi() -> Response:
    return json_response(_document())


@router.get("/docs")
def usual_place() -> Response:
    return RedirectResponse(DOCS)


@router.get(DOCS)
def docs() -> Response:
    templates = Environment(loader=PackageLoader("simlib.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    style = templates.get_template("api.css").render()
    policy = f"default-src 'none'; style-src {csp_hash(style)}; base-uri 'none'; frame-ancestors 'none'"
    page = templates.get_template("api.html").render(api=_document(), style=style)
    return HTMLResponse(page, headers={"Content-Security-Policy": policy})


@cache
def _document() -> Schema:
    return build_document(api.router)
