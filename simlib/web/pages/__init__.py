"""The pages that editors use. Each works without JavaScript. Read `checking.py` first."""

from fastapi import APIRouter

from simlib.web.pages import assets, checking, documents, finding, match_list, signing_in

router = APIRouter(include_in_schema=False)
for part in (assets, checking, documents, finding, match_list, signing_in):
    router.include_router(part.router)
