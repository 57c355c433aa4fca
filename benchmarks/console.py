"""Seconds until each screen of the console is usable: `python -m benchmarks.console [SET]`."""

import argparse
import statistics
import sys
from contextlib import closing

import httpx
from playwright.sync_api import Browser, Page

from benchmarks.browser import running_browser
from benchmarks.folders import BenchmarkError, corpus_file
from benchmarks.server import running_server

_CORPUS = "/corpora/benchmark"
_PATIENCE_MILLISECONDS = 120_000

# Notes the first frame in which something matches, and goes there first if given a fragment.
_WATCH = """
window.secondsUntil = (selector, fragment) => new Promise((resolve) => {
  const start = fragment ? performance.now() : 0;
  if (fragment) location.hash = fragment;
  const look = () => document.querySelector(selector)
    ? setTimeout(() => resolve((performance.now() - start) / 1000))
    : requestAnimationFrame(look);
  look();
});
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="cases70")
    parser.add_argument("--method", default="graph")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    try:
        with running_server() as api:
            screens = _screens(*_load(api, arguments.set, arguments.method))
            with running_browser() as browser:
                _report(browser, str(api.base_url), screens, arguments.repeats)
    except BenchmarkError as error:
        sys.exit(str(error))


def _load(api: httpx.Client, name: str, method: str) -> tuple[str, str]:
    """Returns the id of the largest case, and the busiest day of the last year, if any."""
    api.post("/v1/corpora", json={"name": "benchmark"})
    with corpus_file(name).open("rb") as file:
        _finish(api, api.post(f"/v1{_CORPUS}/imports", files={"file": file}))
    _finish(api, api.post(f"/v1{_CORPUS}/runs", json={"method": method}))
    cases = api.get(f"/v1{_CORPUS}/cases", params={"limit": 1000}).json()["items"]
    documents = api.get(f"/v1{_CORPUS}").json()["document_count"]
    print(f"{documents:,} documents in {len(cases):,} cases; the largest has {cases[0]['size']:,}")
    daily = api.get(f"/v1{_CORPUS}/briefing", params={"days": 366, "limit": 1}).json()["daily"]
    busiest = max(daily, key=lambda day: day["count"], default={"date": ""})
    return cases[0]["id"], busiest["date"]


def _finish(api: httpx.Client, started: httpx.Response) -> None:
    job = started.json()
    while job["finished_at"] is None:
        job = api.get(started.headers["location"], params={"wait": 60}).json()
    if job["status"] != "succeeded":
        raise BenchmarkError(f"Loading the set did not succeed: {job['error']}")


def _screens(case_id: str, busiest_day: str) -> dict[str, tuple[str, str]]:
    """Each one's fragment, and what is on the page once it can be used."""
    case = f"{_CORPUS}/cases/{case_id}"
    return {
        "Corpora": ("/", ".corpus-card"),
        "Today": (_CORPUS, ".briefed"),
        "Today, a busy week": (f"{_CORPUS}/today?date={busiest_day}&days=7", ".briefed"),
        "Cases": (f"{_CORPUS}/cases", ".case-row"),
        "Cases, with the map": (f"{_CORPUS}/cases", ".case-map canvas"),
        "A case": (case, ".case-body:has(.quotes) .report"),
        "A case, with all panels": (case, ".case-body:not(:has(.skeleton, .chart:empty)) .report"),
        "Reports": (f"{_CORPUS}/reports", ".report"),
        "Watches": (f"{_CORPUS}/watches", ".watching .empty"),
        "Runs": (f"{_CORPUS}/runs", "main:has(.score) canvas"),
        "Import": (f"{_CORPUS}/import", "main:has(.drop-zone) .lines"),
        "Settings": (f"{_CORPUS}/settings", ".settings textarea"),
        "Matcher": ("/matcher", "main:has(.intro) :is(.empty, textarea)"),
    }


def _report(browser: Browser, url: str, screens: dict[str, tuple[str, str]], repeats: int) -> None:
    print(f"{'Median (longest), s':<26}{'Opened by its URL':<20}From another screen")
    with closing(browser.new_page()) as open_console:
        open_console.add_init_script(_WATCH)
        open_console.goto(url)
        for name, (fragment, selector) in screens.items():
            cold = [_open(browser, f"{url}#{fragment}", selector) for _ in range(repeats)]
            warm = [_go(open_console, fragment, selector) for _ in range(repeats)]
            print(f"{name:<26}{_summary(cold):<20}{_summary(warm)}")


def _open(browser: Browser, url: str, selector: str) -> float:
    """In a new profile, whose cache is empty."""
    with closing(browser.new_page()) as page:
        page.add_init_script(f"{_WATCH} window.seconds = secondsUntil({selector!r});")
        page.goto(url, wait_until="commit")
        return _seconds(page)


def _go(page: Page, fragment: str, selector: str) -> float:
    page.evaluate("secondsUntil('main > .empty', '/nowhere')")
    page.evaluate("(to) => { window.seconds = secondsUntil(...to) }", [selector, fragment])
    return _seconds(page)


def _seconds(page: Page) -> float:
    late = f"new Promise((resolve) => setTimeout(resolve, {_PATIENCE_MILLISECONDS}))"
    seconds = page.evaluate(f"Promise.race([window.seconds, {late}])")
    if seconds is None:
        raise BenchmarkError(f"{page.url} did not become usable.")
    return float(seconds)


def _summary(seconds: list[float]) -> str:
    return f"{statistics.median(seconds):.2f} ({max(seconds):.2f})"


if __name__ == "__main__":
    main()
