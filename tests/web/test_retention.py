"""The server and Airflow keep reports equally long."""

import asyncio

import pytest

from simlib.check.retention import report_days
from simlib.timestamps import DAY_S
from simlib.web.background import _expire_reports
from simlib.web.config import Config
from simlib.web.jobs import Jobs
from tests.samples import EN
from tests.upgrades.dumps import raw


@pytest.mark.parametrize(("setting", "days", "status"), [("365", 365, 200), ("", 30, 404)])
def test_a_process_without_simlib_report_days_keeps_reports_as_long_as_one_with_it(
    serve, url, corpus, monkeypatch, setting, days, status
):
    monkeypatch.setenv("SIMLIB_REPORT_DAYS", setting)
    report_days(corpus.database)
    monkeypatch.delenv("SIMLIB_REPORT_DAYS")
    client = serve(database_url=url).client
    kept = client.post("/api/check", json={"text": EN, "keep": True}).headers["location"]
    with raw(url) as cursor:
        cursor.execute(f"UPDATE reports SET made = made - {100 * DAY_S * 10**6}")
    jobs = Jobs(Config(database_url=url))
    asyncio.run(_expire_reports(jobs))
    jobs.pools.close()
    assert (jobs.config.report_days, client.get(kept).status_code) == (days, status)
