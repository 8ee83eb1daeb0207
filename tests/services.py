"""Tests that need a program or a server skip without it, except in CI."""

import os

import pytest


def missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing, and CI must run everything")
    pytest.skip(f"{what} is not available")
