"""Builds the OpenAPI document from the API's routes and the msgspec types that they read and write."""

from importlib.metadata import version
from typing import Any

import msgspec
from fastapi import APIRouter
from fastapi.openapi.utils import get_openapi

from simlib.web.bodies import InputBody
from simlib.web.statuses import Failure

Schema = dict[str, Any]
SUMMARY = "Finds reused text in Chinese and English. A report covers this server's corpus, not the web."
_REFERENCE = "#/components/schemas/{name}"
_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_types: dict[type, None] = {}  # those that routes have named


def describe_route(answer: type | None, body: type | None = None, csv: bool = False) -> dict[str, Any]:
    """Return the arguments with which a route's decorator describes msgspec types. FastAPI knows only pydantic's."""
    failure = {"content": _json(Failure)}
    responses: dict[int | str, Schema] = {
        "4XX": failure | {"description": "The request is refused; `message` says why."},
        503: failure | {"description": "The store does not answer."},
    }
    if answer:
        responses[200] = {"content": _json(answer) | ({"text/csv": {"schema": {"type": "string"}}} if csv else {})}
    extra = {"requestBody": {"required": True, "content": _json(body)}} if body else None
    if body and extra and issubclass(body, InputBody):
        form = msgspec.json.schema_components([body], ref_template=_REFERENCE)[1][body.__name__]
        fields = {"file": _FILES} | {name: each for name, each in form["properties"].items() if name != "documents"}
        extra["requestBody"]["content"]["multipart/form-data"] = {"schema": form | {"properties": fields}}  # type: ignore[index]
    return {"responses": responses, "openapi_extra": extra, "status_code": 200 if answer else 204}


def build_document(router: APIRouter) -> Schema:
    document = get_openapi(title="simlib", version=version("simlib"), description=SUMMARY, routes=router.routes)
    document["components"] = {
        "schemas": msgspec.json.schema_components(_types, ref_template=_REFERENCE)[1],
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    }
    return document | {"security": [{"token": []}]}


def _json(kind: type) -> Schema:
    _types[kind] = None
    return {"application/json": {"schema": {"$ref": _REFERENCE.format(name=kind.__name__)}}}
