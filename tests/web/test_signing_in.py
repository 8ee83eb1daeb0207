"""The token that the server makes for itself, and the sessions of browsers."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import pytest

from simlib import SimlibError, settings
from simlib.web.config import Config
from simlib.web.sessions import SESSION_SECONDS


@contextmanager
def simlib_serve():
    """Runs the real command. Yields a client without the token, and what the command printed as it started."""
    command = [sys.executable, "-m", "simlib", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            printed = [next(line for line in server.stderr if line.startswith("Serving on"))]
            printed += [] if "SIMLIB_TOKEN" in os.environ else [server.stderr.readline()]
            url = re.search(r"http://[\d.:]+", printed[0])[0]
            with httpx.Client(base_url=url, timeout=600, trust_env=False, verify=False) as client:
                yield client, printed
        finally:
            server.terminate()
        printed += server.stderr


def status_with(client, session):
    """The status of a request that has only this session's cookie."""
    return client.get("/api/status", headers={"Cookie": f"simlib_session_{client.base_url.port}={session}"}).status_code


def sign_in(client, token):
    client.cookies.clear()
    [session] = client.post("/sign-in", data={"token": token}).cookies.values()
    return session


def test_a_server_with_no_settings_refuses_strangers_and_prints_a_link_that_signs_in():
    with simlib_serve() as (client, printed):
        assert client.get("/api/documents").status_code == 401
        assert client.delete("/api/collection", params={"name": "default"}).status_code == 401
        assert client.get("/sign-in", params={"token": "a guess"}).status_code == 401
        landed = client.get(printed[1].split()[-1], follow_redirects=True)
        assert (landed.status_code, landed.url.raw_path) == (200, b"/")
        assert client.get("/api/documents").status_code == 200
    kept = settings.home() / "token"
    assert printed[1].endswith(f"token={kept.read_text()}") and kept.stat().st_mode & 0o777 == 0o600
    assert Config().token == kept.read_text().strip()


def test_a_token_from_the_environment_is_neither_printed_nor_kept(monkeypatch):
    monkeypatch.setenv("SIMLIB_TOKEN", token := "a-token-for-this-test")
    with simlib_serve() as (client, printed):
        assert status_with(client, sign_in(client, token)) == 200
    assert token not in "".join(printed) and not (settings.home() / "token").exists()


def test_an_emptied_token_file_never_opens_the_server():
    Config()
    (settings.home() / "token").write_text("\n")
    with pytest.raises(SimlibError, match=r"the token in .* needs 16"):
        Config()


def test_signing_out_ends_that_session_in_other_processes_and_after_a_restart(serve):
    token = Config().token
    with simlib_serve() as (first, _):
        beside = serve(token=token).client
        staying, leaving = sign_in(first, token), sign_in(first, token)
        assert status_with(beside, leaving) == 200
        first.post("/sign-out")
        assert status_with(first, leaving) == status_with(beside, leaving) == 401
    restarted = serve(token=token).client
    assert (status_with(restarted, staying), status_with(restarted, leaving)) == (200, 401)


def test_a_session_ends_with_a_new_token_a_second_sign_in_or_old_age(serve):
    client = serve(token=(token := "a-token-for-this-test")).client
    first = sign_in(client, token)
    assert status_with(serve(token="another-token-for-this-test").client, first) == 401
    [second] = client.post("/sign-in", data={"token": token}).cookies.values()
    assert (status_with(client, first), status_with(client, second)) == (401, 200)
    [file] = (settings.home() / "sessions").iterdir()
    os.utime(file, (0, time.time() - SESSION_SECONDS))
    assert status_with(client, second) == 401
    sign_in(client, token)
    assert not file.exists()
