"""Shared fixtures, the Hypothesis profile, and the xdist group of each lesson's tests."""

import os

import pytest
from hypothesis import settings
from playwright.sync_api import expect

from tests.support import lessons
from tests.support.jupyterlab import CHROMIUM

BROWSER_TIMEOUT_MS = 20_000

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


def pytest_itemcollected(item):
    """Send a test that has a lesson's ID as a parameter to the worker that caches that lesson."""
    if not hasattr(item, "callspec"):
        return
    for value in item.callspec.params.values():
        if isinstance(value, str) and value in lessons.ALL_PATHS:
            item.add_marker(lessons.group_by_lesson(value))


@pytest.fixture
def temporary_cwd(tmp_path, monkeypatch):
    """An empty working directory, for tests that write files."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def browser():
    """Skip the test if Chromium is not installed; in CI, fail it."""
    if not CHROMIUM:
        reason = "no browser: install Chromium, or set CHROMIUM to the path of Chromium or Chrome"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    expect.set_options(timeout=BROWSER_TIMEOUT_MS)
