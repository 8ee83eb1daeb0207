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
