"""The console on a server that has keys. It has no worker, so its jobs stay queued."""

import uuid

import pytest
from playwright.sync_api import expect

from casetrace.keys.keyring import changing_keys
from casetrace.keys.schemas import KeyCreate
from casetrace.keys.service import create_key, revoke_key
from tests.console.acts import button, export_rows, link, region, submit
from tests.support.incidents import Desk, ids

STORED = "[Object.values(sessionStorage), localStorage.getItem('casetrace.key')]"


@pytest.fixture
def desk(locked_site, root):
    return Desk.with_cases(locked_site, root, ids("a", 4))


def new_keys(site, *read_only):
    """A name and a secret for each."""
    requests = [KeyCreate(name=uuid.uuid4().hex, read_only=each) for each in read_only]
    with changing_keys(site.database()) as session:
        return [(request.name, create_key(session, request)) for request in requests]


def enter(page, secret):
    page.get_by_label("API key", exact=True).fill(secret)
    submit(page, "Continue")


def test_a_key_is_checked_named_and_forgotten_in_every_tab(locked_site, locked, desk, visit):
    (reader, read_secret), (writer, write_secret) = new_keys(locked_site, True, False)
    page = visit(locked.api, f"{desk.path}/cases/{desk.case_of('a0')}?order=review", refusals=[401])
    enter(page, read_secret)
    expect(page.get_by_role("banner")).to_contain_text(f"{reader}Read-only")
    assert sorted(row["id"] for row in export_rows(page)) == ids("a", 4)
    expect(page.locator(".report")).to_have_count(4)
    controls = page.get_by_role("checkbox").or_(page.get_by_label("New tag"))
    for name in ("Rename", "Merge", "Mute", "Confirm", "Select all", "Add a note"):
        controls = controls.or_(button(page, name))
    expect(controls).to_have_count(0)

    page.get_by_role("button", name=reader).click()
    page.get_by_label("API key", exact=True).fill("mistyped")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That key was not accepted.")
    assert page.evaluate(STORED) == [[read_secret], None]
    enter(page, write_secret)
    expect(controls).to_have_count(4 + 1 + 3 + 4 + 2)

    with page.expect_popup() as opened:
        page.evaluate("void open(location.href)")  # which copies the tab's key
    with opened.value as other:
        expect(other.locator(".report")).to_have_count(4)
        page.get_by_role("button", name=writer).click()
        with page.expect_event("load"):
            button(page, "Forget my key").click()
        for tab in (other, page):
            button(tab.get_by_role("dialog"), "Cancel").click()
            expect(tab.get_by_role("alert")).to_contain_text("The service needs an API key")
            assert tab.evaluate(STORED) == [[], None]


def test_a_job_is_followed_on_with_another_key(locked_site, locked, root, desk, visit):
    (first, first_secret), (second, second_secret) = new_keys(locked_site, False, False)
    run = root.start_run(desk.path)
    page = visit(locked.api, f"{desk.path}/corrections", refusals=[401])
    enter(page, first_secret)
    progress = region(page, "Run: graph")
    expect(progress).to_contain_text("Waiting for a worker")

    with changing_keys(locked_site.database()) as session:
        revoke_key(session, first)
    expect(page.get_by_role("dialog")).to_contain_text("no longer valid")
    button(page.get_by_role("dialog"), "Cancel").click()
    button(progress.get_by_role("alert"), "Enter a key").click()
    enter(page, second_secret)
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(progress).to_be_visible()
    root.post(f"{run}/cancel")
    expect(page.locator(".toast")).to_contain_text("The run was cancelled")

    link(page, "Today").click()
    expect(region(page, "Overview")).to_be_visible()
    expect(page.get_by_role("banner")).to_contain_text(second)
