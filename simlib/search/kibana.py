"""Gives Kibana its views of the corpus."""

import re
from typing import Any

from simlib.errors import SimlibError
from simlib.search.client import SearchClient, encode_lines, parse_reason
from simlib.search.generations import open_generations
from simlib.search.publish import require_url
from simlib.search.saved_objects import SavedObject, build_saved_objects
from simlib.store.database import Database


def prepare_objects(database: Database, engine_url: str | None, report_url: str) -> list[SavedObject]:
    """Return the saved objects. It also makes the indices if need be: a data view without one shows an error."""
    if not re.fullmatch(r"https?://[^\s{}?#@]+", report_url):
        raise SimlibError("write SIMLIB_REPORT_URL as http://host:port/path, with no login: Kibana shows it to all")
    with open_generations(database, require_url(engine_url)) as generations:
        generations.settled()
        return build_saved_objects(generations.indices, report_url)


def install(objects: list[SavedObject], kibana_url: str, overwrite: bool = False) -> tuple[int, str]:
    """Import the objects that Kibana lacks, or all with `overwrite`. Return how many, and the dashboard's address."""
    with SearchClient("Kibana", kibana_url) as kibana:
        answer = _import(kibana, objects, overwrite)
        kept = {each["id"]: each["error"] for each in answer.get("errors", []) if parse_reason(each) == "conflict"}
        lacking = [each for each in objects if each["id"] not in kept]
        if kept:  # After any conflict, Kibana has imported nothing.
            answer = _import(kibana, lacking, overwrite) if lacking else {"success": True}
    if not answer.get("success"):  # which comes with a status of 200
        failures = "; ".join(f"{each.get('id')}: {parse_reason(each)}" for each in answer.get("errors", []))
        raise SimlibError(f"{kibana.location} did not import everything: {failures or 'it gave no reason'}")
    # Kibana gives an object a new id if another space has one with this id.
    results = kept | {each["id"]: each for each in answer.get("successResults", [])}
    dashboard = results.get(objects[-1]["id"], {}).get("destinationId") or objects[-1]["id"]
    return len(lacking), f"{kibana.origin}{kibana.path}/app/dashboards#/view/{dashboard}"


def _import(kibana: SearchClient, objects: list[SavedObject], overwrite: bool) -> Any:
    from urllib3 import encode_multipart_formdata

    file = "simlib.ndjson", encode_lines(objects), "application/ndjson"
    form, content_type = encode_multipart_formdata({"file": file})
    path = f"{kibana.path}/api/saved_objects/_import?overwrite={str(overwrite).lower()}"
    return kibana.call("POST", path, form, headers={"content-type": content_type, "kbn-xsrf": "true"})
