"""What the environment decides."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    return Path(os.environ.get("SIMLIB_HOME") or platformdirs.user_data_dir("simlib")).expanduser()


def database_url() -> str:
    return os.environ.get("SIMLIB_DATABASE_URL") or f"sqlite:///{home() / 'corpus.db'}"


def cache_folder() -> Path:
    """Holds only what can be made again."""
    return platformdirs.user_cache_path("simlib")


def elasticsearch_url() -> str | None:
    return os.environ.get("SIMLIB_ELASTICSEARCH_URL", "").strip() or None


def kibana_url() -> str:
    return os.environ.get("SIMLIB_KIBANA_URL") or "http://127.0.0.1:5601"


def report_url() -> str:
    """Where a browser finds the stored reports, each under `/reports/NUMBER`."""
    return (os.environ.get("SIMLIB_REPORT_URL") or "http://127.0.0.1:8000").rstrip("/")
