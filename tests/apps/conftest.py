"""Headless Chromium. Set SCREENSHOTS to a directory to keep screenshots of the pages."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.apps.browser import VIEWPORTS

EXECUTABLES = ("chromium", "chromium-browser", "google-chrome")
LAUNCH_ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
TIMEOUT_MS = 90_000
expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="module")
def browser():
    if not (executable := next(filter(None, map(shutil.which, EXECUTABLES)), None)):
        pytest.skip("Chromium is not on PATH")
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=executable, args=LAUNCH_ARGUMENTS) as browser,
    ):
        yield browser


@pytest.fixture
def page(browser, request):
    """A page that fails the test on a script error, a CSP violation or a non-loopback request.

    It has the desktop viewport, unless parametrised indirectly with a key of `VIEWPORTS`.
    """
    errors = []

    def check_message(message):
        if "Content Security" in message.text:
            errors.append(message.text)

    def check_request(sent):
        url = urlsplit(sent.url)
        if url.scheme.startswith("http") and url.hostname not in ("127.0.0.1", "localhost"):
            errors.append(sent.url)

    with browser.new_context(viewport=VIEWPORTS[getattr(request, "param", "desktop")]) as context:
        context.set_default_timeout(TIMEOUT_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", check_message)
        page.on("request", check_request)
        yield page
    assert not errors
