"""Helpers for tests that use the `page` fixture."""

import os
from pathlib import Path

VIEWPORTS = {"desktop": {"width": 1240, "height": 860}, "phone": {"width": 375, "height": 720}}


def capture_page(page, name):
    """Assert that `page` fits its viewport's width. Save a screenshot if $SCREENSHOTS is set."""
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if directory := os.environ.get("SCREENSHOTS"):
        path = Path(directory, f"{name}-{page.viewport_size['width']}.png")
        page.screenshot(path=path, full_page=True)


def read_canvas(page):
    """Return the pixels of the overhead view, as a data URL."""
    return page.evaluate("document.getElementById('arena').toDataURL()")
