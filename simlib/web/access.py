"""Decides who may use the server: a script that sends its token, or a browser that has signed in with it."""

import hmac
import re

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from simlib.errors import SimlibError
from simlib.web.rate_limit import TokenBucket
from simlib.web.sessions import SESSION_SECONDS

SIGN_IN = "/sign-in"
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def is_admitted(request: Request) -> bool:
    """Return whether the request has the token or an open session. A wrong token raises a refusal."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        _require_token(request, given)
        return True
    return bool(request.app.state.sessions.is_open(_session_id(request)))


def sign_in(request: Request, given: str, following: str | None = None) -> Response:
    """Start a session if the token is right, and redirect to the page `following`."""
    _require_token(request, given)
    try:
        request.app.state.sessions.end(_session_id(request))  # Else signing out would leave the earlier cookie valid.
        session = request.app.state.sessions.start()
    except OSError as error:
        cause = f"can't keep the session in SIMLIB_HOME: {error.strerror}"
        raise SimlibError(cause, "session_not_kept", cause=cause) from None
    response = RedirectResponse(following if following and _OWN_PATH.fullmatch(following) else "/", 303)
    secure = request.url.scheme == "https"
    # Lax, so that a link from Kibana opens; the guards refuse whatever else another site sends.
    response.set_cookie(_cookie_name(request), session, SESSION_SECONDS, secure=secure, httponly=True, samesite="lax")
    return response


def sign_out(request: Request) -> Response:
    request.app.state.sessions.end(_session_id(request))
    response = RedirectResponse(SIGN_IN, 303)
    response.delete_cookie(_cookie_name(request))
    return response


def client_address(request: Request) -> str:
    return request.client.host if request.client else ""


def _require_token(request: Request, given: str) -> None:
    """Refuse a wrong token. While an address must wait, refuse the right one too, so that guesses learn nothing."""
    tries: TokenBucket = request.app.state.wrong_tokens
    if seconds := tries.wait(address := client_address(request)):
        raise SimlibError(f"too many wrong tokens; wait {seconds} s", "too_many_tries", seconds=seconds)
    if not hmac.compare_digest(given.strip().encode(errors="replace"), request.app.state.config.token.encode()):
        tries.spend(address)
        raise SimlibError("that is not this server's token", "wrong_token")


def _session_id(request: Request) -> str:
    return request.cookies.get(_cookie_name(request), "")


def _cookie_name(request: Request) -> str:
    """Return a name with the port in it: browsers share cookies among ports, and two servers must not clash."""
    return f"simlib_session_{(request.scope.get('server') or ('', 0))[1]}"
