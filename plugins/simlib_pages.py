"""The pages under /simlib. Airflow guards none of a plugin's routes, so the whole app asks for the login itself."""

from urllib.parse import urlencode

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.core_api.security import requires_access_dag
from fastapi import Depends, FastAPI, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from simlib_hook import SimlibHook
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from simlib.errors import SimlibError

PREFIX = "/simlib"
# A shared browser must not keep a draft, and no other site may frame one.
HEADERS = {"Cache-Control": "no-store", "Content-Security-Policy": "frame-ancestors 'self'"}
NO_CHECK = (
    "this check has no report. It may still be running, or have failed, as its task's log would say; "
    "and a report goes when it expires, or when a document that it quotes is deleted"
)

# The pages show what these DAGs found, so they are for those who may see them.
app = FastAPI(
    openapi_url=None,
    dependencies=[Depends(requires_access_dag("GET", param_dag_id=dag)) for dag in ("simlib_daily", "simlib_check")],
)


@app.get("/")
def overview_page() -> Response:
    from simlib.web.overview import render_overview

    with SimlibHook().get_conn() as corpus:
        return HTMLResponse(render_overview(corpus), headers=HEADERS)


@app.get("/reports/{number:int}")
def match_report(number: int) -> Response:
    from simlib.report.html import to_html

    with SimlibHook().get_conn() as corpus:
        try:
            return HTMLResponse(to_html(corpus.report(number)), headers=HEADERS)
        except SimlibError as error:
            return _notice(404, "No report", str(error))


@app.get("/checks/{run_id:path}")
def check_report(run_id: str) -> Response:
    from simlib.check.kept_reports import load_reports
    from simlib.report.html import to_html

    with SimlibHook().get_conn() as corpus:
        reports = load_reports(corpus.database, run_id)
    return HTMLResponse(to_html(reports), headers=HEADERS) if reports else _notice(404, "No report", NO_CHECK)


@app.exception_handler(HTTPException)
def refused(request: Request, error: HTTPException) -> Response:
    """Show a refusal. A browser that is not logged in is sent to the login, and from there back here."""
    is_unknown = error.status_code == 401 or (error.status_code == 403 and not hasattr(request.state, "user"))
    if is_unknown and "text/html" in request.headers.get("accept", ""):
        return RedirectResponse(f"{get_auth_manager().get_url_login()}?{urlencode({'next': request.url.path})}", 303)
    return _notice(error.status_code, "Not shown", error.detail)


@app.exception_handler(SimlibError)
def unavailable(request: Request, error: SimlibError) -> Response:
    return _notice(503, "Not available", str(error))


def with_slash(server: ASGIApp) -> ASGIApp:
    """Redirect /simlib to /simlib/. Otherwise Airflow's own UI, which answers every unknown path, would take it."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        is_bare = scope["type"] == "http" and scope["path"].removeprefix(scope.get("root_path", "")) == PREFIX
        await (RedirectResponse(f".{PREFIX}/") if is_bare else server)(scope, receive, send)

    return answer


def _notice(status: int, heading: str, message: str) -> Response:
    from simlib.report.html import render_page

    return HTMLResponse(render_page("notice.html", heading=heading, message=message), status, HEADERS)
