"""The pages that editors use. Each is rendered here, and works without JavaScript."""

from fastapi import APIRouter

from simlib.web.pages import assets, checking, documents, finding, match_list, signing_in
from simlib.web.pages.refusals import refused

__all__ = ["refused", "router"]

router = APIRouter(include_in_schema=False)
for part in (assets, checking, documents, finding, match_list, signing_in):
    router.include_router(part.router)
