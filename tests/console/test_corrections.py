"""Each correction happens as it was asked for, or says why not."""

import re

from playwright.sync_api import expect

from tests.console.acts import button, link, on_sqlite, submit
from tests.support.incidents import ids, report

pytestmark = on_sqlite


def line(page, document_id):
    return page.locator(".report", has_text=report(document_id)["title"])


def choose(page, document_id):
    page.get_by_role("checkbox", name=report(document_id)["title"]).check()


def correction(page, text):
    return page.locator(".correction", has_text=text)


def test_a_report_moves_with_its_copies_or_a_copy_alone_and_rows_say_so(api, desk, visit):
    desk.post(report("a0", source="Echo") | {"id": "copy"})
    a, b = desk.case_of("a0"), desk.case_of("b0")
    desk.rename(a, "First")
    desk.rename(b, "Second")
    page = visit(api, f"{desk.path}/cases/{a}", width=360)
    choose(page, "a0")
    button(page, "Move to…").click()
    page.get_by_role("radio", name="Second").check()
    submit(page, "Move")
    button(page, "Undo").focus()  # which keeps the toast
    expect(page.locator(".report")).to_have_count(7)
    assert desk.case_of("a0") == desk.case_of("copy") == b
    page.evaluate("scrollTo(0, 0)")
    tabs = page.locator(".corpus-bar").bounding_box()
    assert page.locator(".toast").bounding_box()["y"] > tabs["y"] + tabs["height"]
    button(page, "Undo").click()

    button(page, "1 copy or repost").click()
    page.get_by_role("checkbox", name="Only this copy").check()
    button(page, "Move to…").click()
    page.get_by_role("radio", name="Second").check()
    submit(page, "Move")
    assert (desk.case_of("a0"), desk.case_of("copy")) == (a, b)

    link(page, "Corrections").click()
    row = correction(page, "Moved in 1 report")
    expect(row).to_contain_text(re.compile("Second.*puts it back.*First.*Echo"))
    link(row, report("a0")["title"]).click()
    expect(page.locator(".report")).to_contain_text(["Echo"])
    choose(page, "a0")
    button(page, "Move to…").click()
    page.get_by_role("radio", name="First").check()
    submit(page, "Move")
    assert desk.case_of("copy") == a


def test_a_search_and_select_all_split_a_case_and_pin_both_sides(api, desk, visit):
    ferries = [report(each, text=f"{report(each)['text']} ferry") for each in ids("a", 8, 32)]
    a, *_ = desk.post(*ferries)
    page = visit(api, f"{desk.path}/cases/{a}")
    choose(page, "a0")
    page.get_by_role("searchbox").fill("ferry")
    expect(line(page, "a0")).to_have_count(0)
    button(page, "Select all").click()  # more than one page shows
    expect(page.get_by_role("toolbar")).to_contain_text("25 selected")
    button(page, "Split off…").click()
    page.get_by_label("Name", exact=True).fill("Ferry")
    submit(page, "Make the case")
    button(page, "Remove the filters").click()
    expect(page.locator(".report .confidence")).to_have_count(7)

    part = desk.case_of("a0")
    desk.activate(desk.forge_run(ids("a", 32), ids("b", 6), ids("c", 4)))
    assert (desk.members(a), desk.members(part)) == (ids("a", 1, 8), ["a0", *ids("a", 8, 32)])
    assert desk.case(part)["name"] == "Ferry"


def test_a_merge_waits_for_its_button_and_leaves_reports_to_review(api, desk, visit):
    a, b = desk.case_of("a0"), desk.case_of("b0")
    desk.rename(b, "Second")
    desk.rename(desk.case_of("c0"), "Third")
    page = visit(api, f"{desk.path}/cases/{a}?order=review")
    button(page, "Merge").click()
    page.get_by_role("checkbox", name="Second").check()
    search = page.get_by_role("dialog").get_by_role("searchbox")
    search.fill("Third")
    search.press("Enter")
    expect(page.locator(".choice")).to_contain_text(["Third"])
    expect(page.locator(".choice")).to_have_count(1)
    assert desk.case_of("b0") == b
    submit(page, "Merge")
    expect(page.locator(".report .confidence")).to_have_count(14)
    expect(page.locator(".report-list")).not_to_contain_text("Pinned")
    assert len(desk.documents(assignment="pinned")) == 14
    page.evaluate("(id) => { location.hash = location.hash.replace(/[^/]+$/, id) }", b)
    expect(page).to_have_url(re.compile(f"{a}$"))

    link(page, "Corrections").click()
    row = correction(page, "Merged in 1 case")
    expect(row).to_contain_text(re.compile(f"Second.*{report('b0')['title']}.*and 3 more"))
    button(row, "Undo").click()
    expect(row).to_have_count(0)
    assert desk.case_of("b0") == b


def test_every_verdict_counts_but_one_on_a_report_that_has_left(api, desk, visit):
    a, c = desk.case_of("a0"), desk.case_of("c0")
    page = visit(api, f"{desk.path}/cases/{c}?order=review", refusals=[422])
    held = []
    page.route("**/moves", lambda route: held.append(route), times=1)  # as on a slow network
    with page.expect_request("**/moves"):
        button(line(page, "c0"), "Confirm").press("Enter")
    button(line(page, "c1"), "Move to…").press("Enter")
    expect(page.get_by_role("dialog").get_by_role("searchbox")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(line(page, "c1"), "Move to…")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(button(line(page, "c1"), "Take out")).to_have_attribute("aria-busy", "true")
    held[0].continue_()
    expect(line(page, "c1")).to_have_count(0)
    expect(line(page, "c0")).to_contain_text("Pinned")
    assert (desk.case_of("c0"), desk.case_of("c1")) == (c, None)

    # The second half of a double click, on the row that has taken the first one's place.
    button(line(page, "c3"), "Take out").dispatch_event("click", {"detail": 2})
    desk.move(["c2"], a)
    button(line(page, "c2"), "Confirm").click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was changed")
    expect(line(page, "c2")).to_have_count(0)
    assert (desk.case_of("c2"), desk.case_of("c3")) == (a, c)
