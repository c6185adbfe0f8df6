"""Fixtures for the whole suite."""

import shutil

import pytest

from tests.support import Blog, need


@pytest.fixture
def blog(tmp_path):
    """An empty blog, one folder down so that a test can put files outside it."""
    return Blog(tmp_path / "blog")


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    need(chromium, "Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        yield launched
        launched.close()
