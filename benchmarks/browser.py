"""The system's Chromium, for the console's benchmark and its tests."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager

from playwright.sync_api import Browser, sync_playwright

from benchmarks.folders import BenchmarkError

_COMMANDS = ("chromium", "chromium-browser", "google-chrome")
# Or it calls its maker's hosts at every start.
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _COMMANDS)), None)


@contextmanager
def running_browser() -> Iterator[Browser]:
    path = find_chromium()
    if path is None:
        raise BenchmarkError("Install Chromium: it is not on the PATH.")
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=path, args=_FLAGS)) as browser,
    ):
        yield browser
