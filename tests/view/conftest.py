import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.page import OFFLINE

# Only a failing test waits this long. A busy machine must not make one fail.
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, which would break other folders' tests if it outlived the module."""
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def opened(ctx, browser):
    """Write the page and open it at an address. It must raise no error, and ask for nothing but itself."""
    context = browser.new_context()
    context.set_default_timeout(PATIENCE_MS)
    events = []
    context.on("weberror", lambda event: events.append(event.error))
    context.on("console", lambda message: events.append(message.text))
    context.on("request", lambda request: request.url.startswith("file:") or events.append(request.url))

    def open_at(address="", *arguments, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(f"{Path(ctx.json('view', *arguments)['path']).resolve().as_uri()}#{address}")
        return page

    yield open_at
    context.close()
    assert events == []
