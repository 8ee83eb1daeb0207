"""Decides who may use the server: a script that sends its token, or a browser that has signed in with it."""

import hmac
import re

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from simlib.errors import SimlibError
from simlib.web.rate_limit import TokenBucket
from simlib.web.sessions import SESSION_SECONDS, Sessions

SIGN_IN = "/sign-in"
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def is_admitted(request: Request) -> bool:
    """Return whether the request has the token or an open session. A wrong token raises a refusal."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        _require_token(request, given)
        return True
    return _sessions(request).is_open(_session_of(request))


def sign_in(request: Request, given: str, following: str | None = None) -> Response:
    """Start a session if the token is right, and redirect to the page `following`."""
    _require_token(request, given)
    try:
        _sessions(request).end(_session_of(request))  # Else signing out would leave the earlier cookie valid.
        session = _sessions(request).start()
    except OSError as error:
        cause = f"can't keep the session in SIMLIB_HOME: {error.strerror}"
        raise SimlibError(cause, "session_not_kept", cause=cause) from None
    response = RedirectResponse(following if following and _OWN_PATH.fullmatch(following) else "/", 303)
    secure = request.url.scheme == "https"
    # Lax, so that a link from Kibana opens; the guards refuse whatever else another site sends.
    response.set_cookie(_cookie_name(request), session, SESSION_SECONDS, secure=secure, httponly=True, samesite="lax")
    return response


def sign_out(request: Request) -> Response:
    _sessions(request).end(_session_of(request))
    response = RedirectResponse(SIGN_IN, 303)
    response.delete_cookie(_cookie_name(request))
    return response


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


def _require_token(request: Request, given: str) -> None:
    """While an address must wait, even the right token is refused: else its answers would tell guesses apart."""
    tries: TokenBucket = request.app.state.wrong_tokens
    if seconds := tries.wait(address := address_of(request)):
        raise SimlibError(f"too many wrong tokens; wait {seconds} s", "too_many_tries", seconds=seconds)
    if not hmac.compare_digest(given.strip().encode(errors="replace"), request.app.state.config.token.encode()):
        tries.spend(address)
        raise SimlibError("that is not this server's token", "wrong_token")


def _sessions(request: Request) -> Sessions:
    sessions: Sessions = request.app.state.sessions
    return sessions


def _session_of(request: Request) -> str:
    return request.cookies.get(_cookie_name(request), "")


def _cookie_name(request: Request) -> str:
    """A browser shares cookies among a host's ports, and two servers must not sign each other out."""
    return f"simlib_session_{(request.scope.get('server') or ('', 0))[1]}"
