import ssl
from base64 import b64decode

import pytest
import trustme

from simlib import SimlibError
from simlib.store.search.indices import Indices
from simlib.store.search.server import Server
from tests.search.engines import serving


def echo(request):
    return 200, {"authorization": request.headers["authorization"]}


def test_a_login_and_an_authority_come_from_the_url(tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with serving(echo, tls) as port:
        with Server("Elasticsearch", f"https://ed:p%40ss%2F+@127.0.0.1:{port}?ca={tmp_path}/ca.pem") as server:
            assert b64decode(server.call("GET", "/")["authorization"].removeprefix("Basic ")) == b"ed:p@ss/+"
        with Server("Elasticsearch", f"https://127.0.0.1:{port}?api_key=a+b/c==&ca={tmp_path}/ca.pem") as server:
            assert server.call("GET", "/") == {"authorization": "ApiKey a+b/c=="}
        with pytest.raises(SimlibError, match=r"\?ca=FILE"), Server("Kibana", f"https://127.0.0.1:{port}") as server:
            server.call("GET", "/")


@pytest.mark.parametrize(
    "url",
    [
        "ed:s3cret@127.0.0.1:1",
        "http://ed:s3cret/x@127.0.0.1:1",
        "http://s3cret:12#3@127.0.0.1:1",
        "http://ed:s3cret",
        "http://127.0.0.1:1?password=s3cret",
        "http://127.0.0.1:1?api_key=s3cret%0A",
        "https://ed:s3cret@127.0.0.1:1?ca=/no/such/file",
        "http://ed:s3cret@127.0.0.1:1/all*",
    ],
)
def test_a_wrong_url_is_refused_before_any_call_and_without_its_secrets(url):
    with pytest.raises(SimlibError) as raised:
        Indices(Server("Elasticsearch", url), "0")
    assert "s3cret" not in str(raised.value)


def test_a_refused_login_says_what_to_check():
    with serving(lambda _: (401, {"error": "no user [ed]"})) as port, pytest.raises(SimlibError) as raised:
        Server("Elasticsearch", f"http://ed:s3cret@127.0.0.1:{port}").call("GET", "/")
    assert "wants a login" in str(raised.value) and "s3cret" not in str(raised.value)
