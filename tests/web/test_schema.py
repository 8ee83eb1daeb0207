"""Requests made up from the OpenAPI document, valid and not. SIMLIB_TEST_EXAMPLES makes it a longer run."""

import os

import pytest
import schemathesis
from hypothesis import given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from simlib.errors import SimlibError
from simlib.web import backlog, jobs
from tests.web.archive import COPY, ROWS

EXAMPLES = int(os.environ.get("SIMLIB_TEST_EXAMPLES", "4"))


@pytest.fixture
def server(serve, url, monkeypatch):
    run = jobs.WorkerPools.run

    async def in_threads(pools, pool, *job):
        """A made-up URL must lead nowhere; and starting processes would take most of the test's time."""
        if pool == "fetching":
            raise SimlibError("this test fetches nothing", "url_unreadable")
        return await run(pools, "writing", *job)

    monkeypatch.setattr(jobs.WorkerPools, "run", in_threads)
    server = serve(database_url=url)
    server.corpus.ingest([*ROWS, {"text": COPY}])
    backlog.match_pending(server.corpus)
    return server


# PostgreSQL refuses more than SQLite does: NUL, and numbers of the wrong size.
@pytest.mark.parametrize("url", ["postgresql"] if EXAMPLES < 10 else ["sqlite", "postgresql"], indirect=True)
def test_no_request_gets_a_server_error_or_an_undocumented_answer(server):
    schema = schemathesis.openapi.from_dict(server.client.get("/api/openapi.json").json())
    operations = sorted((each.ok() for each in schema.get_all_operations()), key=lambda each: each.method == "delete")
    assert len(operations) >= 20
    for operation in operations:

        @settings(max_examples=EXAMPLES * (3 if operation.body else 1))
        @given(operation.as_strategy() | operation.as_strategy(generation_mode=GenerationMode.NEGATIVE))
        def ask(case):
            checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
            case.call_and_validate(
                base_url=server.url, headers={"Authorization": f"Bearer {server.token}"}, checks=checks
            )

        ask()
