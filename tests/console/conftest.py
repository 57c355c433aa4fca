"""A real browser on a real server. Every test fails if the page logs an error."""

import os
from functools import cache

import pytest
from playwright.sync_api import expect

from benchmarks.browser import find_chromium, running_browser

# Only a failing test waits this long.
PATIENCE_MILLISECONDS = 1000 * int(os.environ.get("CASETRACE_TEST_PATIENCE", "120"))

expect.set_options(timeout=PATIENCE_MILLISECONDS)


# For the package, not the session: Playwright's event loop would be in other tests' way.
@pytest.fixture(scope="package")
def window_for():
    """Gives the one page of a locale. A new window costs more than most tests do."""
    if find_chromium() is None:
        pytest.skip("Chromium is not on the PATH.")
    with running_browser() as browser:
        yield cache(
            lambda locale: browser.new_context(locale=locale, reduced_motion="reduce").new_page()
        )


@pytest.fixture
def visit(window_for, request):
    """Opens the console at a fragment. `refusals` are the failures that the test brings about."""
    visits, failures = [], request.session.testsfailed

    def open_page(api, fragment="/", *, refusals=(), locale="en-GB", width=1280):
        page = window_for(locale)
        visits.append((page, refusals))
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.set_viewport_size({"width": width, "height": 800})
        page.clear_console_messages()
        page.clear_page_errors()
        page.goto(f"{api.base_url}#{fragment.removeprefix('/v1')}")
        return page

    yield open_page
    failed = request.session.testsfailed > failures
    assert [error for visited in visits for error in _leave(*visited, failed)] == []


def _leave(page, refusals, failed):
    """Returns the errors that were not expected, which include whatever the policy blocked."""
    errors = [error.stack for error in page.page_errors(filter="all")] + [
        f"{message.text}: {message.location['url']}"
        for message in page.console_messages(filter="all")
        if message.type == "error" and not any(str(each) in message.text for each in refusals)
    ]
    page.unroute_all()
    # The console stays loaded, on an empty screen, since loading it is most of a short test.
    page.evaluate("""() => {
        document.querySelector(".toast .icon-button")?.click();
        location.hash = "/nowhere";
    }""")
    if failed or page.evaluate("sessionStorage.length"):  # files, dialogs or a key may be left
        page.evaluate("sessionStorage.clear()")
        page.reload()
    page.wait_for_selector("main > .empty")
    return errors
