"""Tests that need a program or a server skip without it, except in CI."""

import os
import shutil
from importlib.util import find_spec

import pytest


def missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing, and CI must run everything")
    pytest.skip(f"{what} is not available")


def need_browser():
    """Chromium's path."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    return chromium if chromium and find_spec("playwright") else missing("Chromium")
