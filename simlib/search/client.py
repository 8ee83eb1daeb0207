"""Calls to Elasticsearch, OpenSearch or Kibana. The official client refuses OpenSearch; its transport talks to all."""

import ssl
from base64 import b64encode
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit

import msgspec

from simlib.errors import SimlibError

PROBE_S = 3  # for a call that a healthy server answers from memory
TIMEOUT_S = 120
MAX_REASON_LENGTH = 300
JSON, NDJSON, FORM = "application/json", "application/x-ndjson", "multipart/form-data"
_WANTS_LOGIN = "it wants a login; check the user and password, or the api_key, in its URL"


class RefusedError(SimlibError):
    """The server answered, with an error."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message, "service_refused")
        self.status = status


class SearchClient:
    """A client for `http[s]://[user:password@]host[:port][/path][?ca=FILE&api_key=KEY]`.

    No message shows more of the URL than the host.
    """

    def __init__(self, name: str, url: str) -> None:
        from elastic_transport import NodeConfig, TextSerializer, Transport

        try:
            parts = urlsplit(url)
            settings, port = dict(parse_qsl(parts.query.replace("+", "%2B"))), parts.port
            # An unescaped / ? or # in a password would put the start of it where the host is.
            if parts.scheme not in ("http", "https") or not parts.hostname or url.count("@") > parts.netloc.count("@"):
                raise ValueError
        except ValueError:
            form = "http://host:port or https://user:password@host:port"
            raise SimlibError(f"write {name}'s URL as {form}, with @ / ? # in a value as %40 %2F %3F %23") from None
        if settings.keys() - {"ca", "api_key"}:
            raise SimlibError(f"after the ?, {name}'s URL takes only ca=FILE and api_key=KEY")
        self.path = parts.path.rstrip("/")
        self.origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        self.location = f"{name} at {self.origin}"
        self._headers = {"accept": JSON}
        if key := settings.get("api_key"):
            if not (key.isascii() and key.isprintable()):
                raise SimlibError(f"the api_key in {name}'s URL is not an encoded key")
            self._headers["authorization"] = f"ApiKey {key}"
        elif parts.username:
            login = unquote(f"{parts.username}:{parts.password or ''}")
            self._headers["authorization"] = f"Basic {b64encode(login.encode()).decode()}"
        try:
            trust = ssl.create_default_context(cafile=settings.get("ca")) if parts.scheme == "https" else None
        except OSError as error:
            raise SimlibError(f"can't read the certificates in {settings.get('ca')}: {error}") from None
        if trust and "ca" in settings:  # Python 3.13 would refuse the authority that Elasticsearch makes for itself.
            trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
        node = NodeConfig(parts.scheme, parts.hostname, port or (443 if trust else 80), ssl_context=trust)
        self._transport = Transport([node], serializers={FORM: TextSerializer()}, max_retries=0, meta_header=False)

    def call(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        headers: Mapping[str, str] = {"content-type": JSON},
        timeout: float = TIMEOUT_S,
        tolerated: Collection[int] = (),
    ) -> Any:
        """Make a request, and return the answer's JSON, or None for a `tolerated` status."""
        from elastic_transport import SerializationError, TransportError

        data = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        try:
            meta, answer = self._transport.perform_request(
                method, path, body=data, headers={**self._headers, **headers}, request_timeout=timeout
            )
        except SerializationError:
            answer = meta = None
        except TransportError as error:
            raise SimlibError(f"can't reach {self.location}: {_first_cause(error)}", "service_down") from None
        if meta and meta.status in tolerated:
            return None
        if meta and meta.status >= 300:
            reason = _WANTS_LOGIN if meta.status == 401 else parse_reason(answer)
            raise RefusedError(f"{self.location} answered {meta.status}: {reason}", meta.status)
        if not isinstance(answer, dict):
            raise SimlibError(f"{self.location} did not answer in JSON; is that the right address?")
        return answer

    def send_lines(self, path: str, lines: bytes, timeout: float = TIMEOUT_S) -> Any:
        return self.call("POST", path, lines, headers={"content-type": NDJSON}, timeout=timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._transport.close()


def encode_lines(values: Iterable[object]) -> bytes:
    return msgspec.json.Encoder().encode_lines(values)


def parse_reason(error: object) -> str:
    """Return the innermost cause in an engine's or Kibana's account of an error."""
    while isinstance(error, dict):
        error = next((error[key] for key in ("caused_by", "reason", "message", "error", "type") if error.get(key)), "")
    return " ".join(str(error or "no reason given").split())[:MAX_REASON_LENGTH]


def _first_cause(error: BaseException) -> str:
    while inner := next(iter(getattr(error, "errors", ())), None) or error.__cause__:
        error = inner
    if any(isinstance(each, ssl.SSLCertVerificationError) for each in (error, *error.args)):  # urllib3 wraps it.
        return f"{error}; name the authority that signed its certificate with ?ca=FILE"
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
