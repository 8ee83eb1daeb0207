"""Puts simlib's pages in the Airflow UI."""

# ruff: noqa: RUF012 - Airflow reads these lists from the class.
from airflow.plugins_manager import AirflowPlugin
from simlib_pages import PREFIX, app, with_slash


class SimlibPlugin(AirflowPlugin):
    name = "simlib"
    fastapi_apps = [{"app": app, "url_prefix": PREFIX, "name": "simlib"}]
    fastapi_root_middlewares = [{"middleware": with_slash, "name": "simlib"}]
    external_views = [
        {"name": "simlib", "href": "simlib/", "destination": "nav", "url_route": "simlib", "nav_top_level": True},
        {
            "name": "Report",
            "href": "simlib/checks/{RUN_ID}",
            "destination": "dag_run",
            "url_route": "simlib-report",
            "applies_to": {"dag_id": ["simlib_check"]},
        },
    ]
