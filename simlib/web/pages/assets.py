"""Serves the style sheet and the script: the report's own, followed by the pages'."""

import hashlib
from functools import cache
from importlib.resources import files
from typing import Literal

from fastapi import APIRouter, Response

from simlib.report import html

Suffix = Literal["css", "js"]
MEDIA_TYPES = {"css": "text/css", "js": "text/javascript"}

router = APIRouter()


@router.get("/static/simlib.{suffix}")
async def asset(suffix: Suffix) -> Response:
    return Response(_content(suffix), 200, {"Cache-Control": "max-age=31536000, immutable"}, MEDIA_TYPES[suffix])


@cache
def asset_url(suffix: Suffix) -> str:
    """Return an asset's URL. It changes with the content, so a browser may cache the asset for good."""
    return f"/static/simlib.{suffix}?{hashlib.sha256(_content(suffix)).hexdigest()[:12]}"


@cache
def _content(suffix: Suffix) -> bytes:
    own = files("simlib.web.pages") / "static" / f"pages.{suffix}"
    return html.read_asset(f"report.{suffix}").encode() + own.read_bytes()
