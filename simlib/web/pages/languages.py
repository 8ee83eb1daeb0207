"""Chooses a reader's language: the one just chosen, the one chosen before, or the browser's."""

import re

from fastapi import Request, Response

from simlib.report.translation import ENGLISH, LANGUAGES
from simlib.timestamps import DAY_S

PARAMETER, COOKIE = "lang", "simlib_language"
REMEMBERED_SECONDS = 365 * DAY_S
_ACCEPTED = re.compile(r"\s*([a-z]+)[\w-]*\s*(?:;\s*q=([01](?:\.[0-9]*)?)\s*)?")


def choose_language(request: Request) -> str:
    accepted = (_ACCEPTED.fullmatch(each) for each in request.headers.get("accept-language", "").lower().split(","))
    weighted = sorted(((float(each[2] or 1), each[1]) for each in accepted if each), key=lambda each: -each[0])
    wishes = [request.query_params.get(PARAMETER), request.cookies.get(COOKIE)]
    wishes += [language for weight, language in weighted if weight]
    return next((wish for wish in wishes if wish and wish in LANGUAGES), ENGLISH)


def remember_choice(request: Request, response: Response) -> None:
    if (chosen := request.query_params.get(PARAMETER, "")) in LANGUAGES:
        response.set_cookie(COOKIE, chosen, REMEMBERED_SECONDS, httponly=True, samesite="lax")
