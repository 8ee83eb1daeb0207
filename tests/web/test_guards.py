import socket

import httpx
import pytest

from simlib.cli.main import main
from simlib.web.app import create_app
from simlib.web.config import Config
from tests.web.archive import refusal
from tests.web.servers import running

TOKEN = "a-token-for-these-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
LINK = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document"}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with running(database_url=f"sqlite:///{tmp_path_factory.mktemp('guards')}/a.db", upload_megabytes=1) as server:
        yield server


@pytest.mark.parametrize("host", ["other.example", "127.0.0.1.other.example", "192.0.2.1", "localhost@x", "[", ""])
def test_a_foreign_host_is_refused(plain, host):
    assert refusal(plain.client.get("/api/status", headers={"Host": host})) == (400, "foreign_host")
    assert plain.client.get("/", headers={"Host": host}).status_code == 400


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "https://other.example"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}, LINK]
    + [{"Sec-Fetch-Site": site} for site in ("cross-site", "same-site")],
)
def test_other_sites_are_refused(plain, headers):
    assert refusal(plain.client.post("/api/documents", data={"text": "x"}, headers=headers)) == (403, "cross_site")
    assert refusal(plain.client.get("/api/status", headers=headers)) == (403, "cross_site")
    assert plain.client.post("/documents", data={"text": "x"}, headers=headers).status_code == 403
    assert plain.corpus.status().documents == 0


def test_a_link_from_another_site_opens_a_page_but_no_frame(plain):
    assert plain.client.get("/", headers=LINK).status_code == 200
    assert plain.client.get("/", headers=LINK | {"Sec-Fetch-Dest": "iframe"}).status_code == 403
    own = {"Host": "localhost:8000", "Origin": "http://localhost:8000", "Sec-Fetch-Site": "same-origin"}
    assert plain.client.post("/api/check", json={"text": "x"}, headers=own).status_code == 200


def test_every_answer_has_the_safety_headers(plain):
    for path in ("/", "/api/status", "/api/docs", "/api/nothing"):
        headers = plain.client.get(path).headers
        assert "default-src 'none'" in headers["content-security-policy"] and "unsafe" not in str(headers)
        assert headers["x-content-type-options"] == "nosniff" and "access-control-allow-origin" not in headers


def test_a_large_body_is_refused_whether_or_not_it_states_its_length(plain):
    start = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'
    for kind in ("application/json", "multipart/form-data; boundary=x"):
        for content in (start + b"a" * (2 << 20), iter([start, *[b"a" * 65536] * 32])):
            answer = plain.client.post("/api/check", content=content, headers={"Content-Type": kind})
            assert refusal(answer) == (413, "body_too_large")


def test_too_many_requests_are_told_when_to_come_back(serve):
    client = serve(requests_per_second=1).client
    answers = [client.get("/api/nothing") for _ in range(30)]
    refused = [answer for answer in answers if answer.status_code == 429]
    assert refused and refused[0].headers["retry-after"] == "1" and not set(refused) & set(answers[:5])


def test_a_token_is_needed_as_a_header_or_by_signing_in(serve):
    client = serve(token=TOKEN, allowed_hosts=["simlib.example"]).client
    assert refusal(client.get("/api/status", params={"token": TOKEN})) == (401, "sign_in_needed")
    assert client.get("/api/status", headers=BEARER | {"Host": "simlib.example"}).status_code == 200
    assert client.get("/healthz").json() == {"status": "ok"}
    assert client.get("/reports/1").headers["location"] == "/sign-in?next=%2Freports%2F1"
    for following, place in [("/reports/1", "/reports/1"), ("//other.example", "/"), ("/\\other.example", "/")]:
        answer = client.post("/sign-in", params={"next": following}, data={"token": TOKEN})
        assert answer.headers["location"] == place and TOKEN not in str(answer.headers)
    assert "HttpOnly" in answer.headers["set-cookie"] and client.get("/api/status").status_code == 200
    [(name, session)] = client.cookies.items()
    client.post("/sign-out")
    assert client.get("/api/status").status_code == 401
    assert client.get("/api/status", headers={"Cookie": f"{name}=9{session}"}).status_code == 401


def test_guessing_the_token_is_slowed_down_without_signing_anyone_out(serve):
    server = serve(token=TOKEN)
    server.client.post("/sign-in", data={"token": TOKEN})
    with httpx.Client(base_url=server.url, trust_env=False, verify=False) as guesser:
        guesses = [{"Authorization": "Bearer wrong", "X-Forwarded-For": f"192.0.2.{n}"} for n in range(10)]
        assert {guesser.get("/api/status", headers=guess).status_code for guess in guesses} == {401}
        assert refusal(guesser.get("/api/status", headers=BEARER)) == (429, "too_many_tries")
        assert guesser.post("/sign-in", data={"token": TOKEN}).status_code == 429
    assert server.client.get("/api/status").status_code == 200


def test_a_store_that_is_down_is_a_503_until_it_is_back(tmp_path):
    from starlette.testclient import TestClient

    (obstacle := tmp_path / "store").touch()
    app = create_app(Config(database_url=f"sqlite:///{obstacle}/corpus.db", token=TOKEN, warm=False))
    with TestClient(app, base_url="http://127.0.0.1", headers=BEARER) as client:
        assert refusal(client.post("/api/check", json={"text": "x"})) == (503, "store_down")
        assert refusal(health := client.get("/healthz")) == (503, "store_down") and str(tmp_path) not in health.text
        obstacle.unlink()
        assert client.get("/healthz").status_code == 200


@pytest.mark.parametrize(
    ("arguments", "setting", "cause"),
    [
        ([], {"SIMLIB_TOKEN": "short"}, "16 ASCII characters"),
        ([], {"SIMLIB_REPORT_DAYS": "soon"}, "SIMLIB_REPORT_DAYS"),
        ([], {"SIMLIB_UPLOAD_MEGABYTES": "0"}, "SIMLIB_UPLOAD_MEGABYTES takes a whole number"),
        ([], {"SIMLIB_ALLOWED_HOSTS": "a.example, b.example:80"}, "SIMLIB_ALLOWED_HOSTS takes bare names"),
        (["--port", "70000"], {}, "--port"),
        ([], {}, "is in use"),
    ],
)
def test_it_does_not_start_when_set_up_wrongly(arguments, setting, cause, monkeypatch, capsys):
    for name, value in setting.items():
        monkeypatch.setenv(name, value)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1]), *arguments]) == 2
    assert cause in capsys.readouterr().err
