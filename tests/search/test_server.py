import ssl
from base64 import b64decode
from datetime import datetime

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from simlib import SimlibError
from simlib.search.client import SearchClient
from simlib.search.indices import Indices
from tests.search.engines import serving


def echo(request):
    return 200, {"authorization": request.headers["authorization"]}


def test_a_login_and_an_authority_come_from_the_url(tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with serving(echo, tls) as port:
        with SearchClient("Elasticsearch", f"https://ed:p%40ss%2F+@127.0.0.1:{port}?ca={tmp_path}/ca.pem") as server:
            assert b64decode(server.call("GET", "/")["authorization"].removeprefix("Basic ")) == b"ed:p@ss/+"
        with SearchClient("Elasticsearch", f"https://127.0.0.1:{port}?api_key=a+b/c==&ca={tmp_path}/ca.pem") as server:
            assert server.call("GET", "/") == {"authorization": "ApiKey a+b/c=="}
        with (
            pytest.raises(SimlibError, match=r"\?ca=FILE"),
            SearchClient("Kibana", f"https://127.0.0.1:{port}") as server,
        ):
            server.call("GET", "/")


def test_the_authority_that_elasticsearch_makes_is_trusted_though_it_states_no_key_usage(tmp_path):
    """From Python 3.13 on, the default context refuses it."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=HTTP CA")
    dates = datetime(2000, 1, 1), datetime(2100, 1, 1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    builder = builder.add_extension(x509.BasicConstraints(True, None), True)
    builder = builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
    (tmp_path / "ca.pem").write_bytes(pem := builder.sign(key, SHA256()).public_bytes(Encoding.PEM))
    authority = trustme.CA.from_pem(pem, key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    authority.issue_cert("127.0.0.1").configure_cert(tls := ssl.create_default_context(ssl.Purpose.CLIENT_AUTH))
    with (
        serving(echo, tls) as port,
        SearchClient("Elasticsearch", f"https://127.0.0.1:{port}?ca={tmp_path}/ca.pem") as server,
    ):
        assert server.call("GET", "/") == {"authorization": None}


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
        Indices(SearchClient("Elasticsearch", url), "0")
    assert "s3cret" not in str(raised.value)


def test_a_refused_login_says_what_to_check():
    with serving(lambda _: (401, {"error": "no user [ed]"})) as port, pytest.raises(SimlibError) as raised:
        SearchClient("Elasticsearch", f"http://ed:s3cret@127.0.0.1:{port}").call("GET", "/")
    assert "wants a login" in str(raised.value) and "s3cret" not in str(raised.value)
