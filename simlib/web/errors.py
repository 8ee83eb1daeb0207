"""Turns every failure into a response: JSON for scripts, and a page for people."""

import logging
from asyncio import CancelledError

import msgspec
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from simlib.errors import SimlibError
from simlib.web.pages.refusals import render_refusal
from simlib.web.statuses import bad_request, http_status, to_failure


def is_for_scripts(path: str) -> bool:
    return path.startswith("/api/") or path == "/healthz"


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


async def handle_error(request: Request, error: BaseException) -> Response:
    refusal = _to_simlib_error(error)
    status = error.status_code if isinstance(error, HTTPException) else http_status(refusal)
    if is_for_scripts(request.scope["path"]):
        response = json_response(to_failure(refusal), status)
    else:
        response = render_refusal(request, refusal)
        response.status_code = status
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    if status == 429:
        response.headers["Retry-After"] = str(refusal.fields["seconds"])
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _to_simlib_error(error: BaseException) -> SimlibError:
    match error:
        case SimlibError():
            return error
        case RequestValidationError():
            return bad_request("; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors()))
        case HTTPException(status_code=404):
            return SimlibError("there is nothing at this address; /api/docs lists the API's", "not_found")
        case HTTPException(status_code=405):
            return SimlibError("this address does not take that method", "wrong_method")
        case HTTPException():
            return bad_request(str(error.detail))
        case CancelledError():
            return SimlibError("the server was stopped before this was done; send it again", "worker_lost")
        case ClientDisconnect():
            return bad_request("the request was cut short", "malformed")
    logging.getLogger(__name__).error("A request failed", exc_info=error)
    return SimlibError("simlib failed at this; the server's log says why", "failed")
