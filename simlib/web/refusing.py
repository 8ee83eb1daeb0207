"""Every failure as an answer: JSON for scripts, a page for people."""

import logging
from asyncio import CancelledError

import msgspec
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from simlib.model.serving import RefusalError
from simlib.web import pages


class Failure(msgspec.Struct, frozen=True):
    code: str
    """Stays the same from release to release."""
    message: str
    details: dict[str, str | int]


def is_for_scripts(path: str) -> bool:
    return path.startswith("/api/") or path == "/healthz"


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


async def answer_to(request: Request, error: BaseException) -> Response:
    refusal = _as_refusal(error)
    if is_for_scripts(request.scope["path"]):
        response = json_response(Failure(refusal.code, refusal.message, refusal.details), refusal.status)
    else:
        response = pages.refused(request, refusal)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    if refusal.status == 429:
        response.headers["Retry-After"] = str(refusal.details["seconds"])
    if refusal.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def bad_request(cause: str, status: int = 422) -> RefusalError:
    return RefusalError(status, "bad_request", cause, cause=cause)


def _as_refusal(error: BaseException) -> RefusalError:
    match error:
        case RefusalError():
            return error
        case RequestValidationError():
            return bad_request("; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors()))
        case HTTPException(status_code=404):
            return RefusalError(404, "not_found", "there is nothing at this address; /api/docs lists the API's")
        case HTTPException(status_code=405):
            return RefusalError(405, "wrong_method", "this address does not take that method")
        case HTTPException():
            return bad_request(str(error.detail), error.status_code)
        case CancelledError():
            return RefusalError(503, "worker_lost", "the server was stopped before this was done; send it again")
        case ClientDisconnect():
            return bad_request("the request was cut short", 400)
    logging.getLogger("uvicorn.error").error("A request failed", exc_info=error)
    return RefusalError(500, "failed", "simlib failed at this; the server's log says why")
