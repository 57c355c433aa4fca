"""A real browser on a real server. Every test fails if the page logs an error."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import find_chromium, running_browser

expect.set_options(timeout=30_000)


# For a module, not the session: Playwright's event loop would be in other tests' way.
@pytest.fixture(scope="module")
def browser():
    if find_chromium() is None:
        pytest.skip("Chromium is not on the PATH.")
    with running_browser() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens the console at a fragment. `refusals` are the failures that the test brings about."""
    contexts, errors = [], []

    def open_page(api, fragment="/", *, refusals=(), locale="en-GB", width=1280):
        context = browser.new_context(
            locale=locale, viewport={"width": width, "height": 800}, reduced_motion="reduce"
        )
        contexts.append(context)
        context.set_default_timeout(30_000)

        def note(message):
            is_expected = any(str(refusal) in message.text for refusal in refusals)
            if message.type == "error" and not is_expected:
                errors.append(message.text)

        page = context.new_page()
        page.on("console", note)  # which also tells of whatever the policy has blocked
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.goto(f"{api.base_url}#{fragment.removeprefix('/v1')}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
