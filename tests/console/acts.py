"""What a user does on a page, by the names that they see."""

import csv

import pytest

# The console knows nothing of the database, and a browser is slow.
on_sqlite = pytest.mark.parametrize("backend", ["sqlite"], indirect=True, scope="session")
_SUFFIXES = {"CSV": ".csv", "Markdown": ".md"}


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def submit(page, action):
    dialog = page.get_by_role("dialog")
    button(dialog, action).click()
    dialog.wait_for(state="detached")


def saved(page, menu, format_name):
    page.locator("summary", has_text=menu).click()
    with page.expect_download() as started:
        button(page, format_name).click()
    assert started.value.suggested_filename.endswith(_SUFFIXES[format_name])
    return started.value.path()


def export_rows(page):
    with saved(page, "Export", "CSV").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
