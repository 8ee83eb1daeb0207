"""Who may use a server that has a token: a script that sends it, or a browser that has signed in with it."""

import hmac
import re
import time

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from simlib.model import DAY_S
from simlib.model.serving import RefusalError
from simlib.web.rates import Allowance

SIGN_IN = "/sign-in"
SESSION_SECONDS = 14 * DAY_S
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def is_admitted(request: Request) -> bool:
    """A wrong token is refused, whereas none only gives False."""
    if (token := request.app.state.config.token) is None:
        return True
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        _try(request, token, given)
        return True
    cookie = request.cookies.get(_cookie_name(request), "")
    until = cookie.partition(".")[0]
    return _are_equal(cookie, _session(token, until)) and int(until) > time.time()


def sign_in(request: Request, given: str, following: str | None = None) -> Response:
    """The cookie proves the token without holding it. A new token ends every session."""
    response = RedirectResponse(following if following and _OWN_PATH.fullmatch(following) else "/", 303)
    if (token := request.app.state.config.token) is not None:
        _try(request, token, given)
        session, secure = _session(token, str(int(time.time()) + SESSION_SECONDS)), request.url.scheme == "https"
        # Lax, so that a link from Kibana opens; the guards refuse whatever else another site sends.
        response.set_cookie(
            _cookie_name(request), session, SESSION_SECONDS, secure=secure, httponly=True, samesite="lax"
        )
    return response


def sign_out(request: Request) -> Response:
    response = RedirectResponse(SIGN_IN, 303)
    response.delete_cookie(_cookie_name(request))
    return response


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


def _try(request: Request, token: str, given: str) -> None:
    """While an address must wait, even the right token is refused: else its answers would tell guesses apart."""
    tries: Allowance = request.app.state.wrong_tokens
    if seconds := tries.wait(address := address_of(request)):
        raise RefusalError(429, "too_many_tries", f"too many wrong tokens; wait {seconds} s", seconds=seconds)
    if not _are_equal(given.strip(), token):
        tries.spend(address)
        raise RefusalError(401, "wrong_token", "that is not this server's token")


def _are_equal(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


def _session(token: str, until: str) -> str:
    return f"{until}.{hmac.new(token.encode(), f'session {until}'.encode(errors='replace'), 'sha256').hexdigest()}"


def _cookie_name(request: Request) -> str:
    """A browser shares cookies among a host's ports, and two servers must not sign each other out."""
    return f"simlib_session_{(request.scope.get('server') or ('', 0))[1]}"
