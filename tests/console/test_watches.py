"""The screens of watches, their alerts, and known cases."""

import re
from datetime import UTC, datetime

from playwright.sync_api import expect
from sqlalchemy import update

from casetrace.watches.tables import Watch
from tests.console.acts import button, link, on_sqlite, overflows, region, submit
from tests.support.blasts import PANJIN, VERDICT
from tests.support.incidents import Desk, ids, report

MARKUP = "<img src=x onerror=alert(1)>"


def field(scope, label):
    return scope.get_by_label(label, exact=True)


def change_stored(desk, watch_id, **columns):
    with desk.site.database().write() as session:
        session.execute(update(Watch).filter_by(id=watch_id).values(**columns))


@on_sqlite
def test_a_watch_is_made_from_a_case_tested_and_deleted(api, desk, visit, hook, monkeypatch):
    first, second = desk.case_of("a0"), desk.case_of("b0")
    desk.rename(first, MARKUP)
    desk.rename(second, "Ferry")
    page = visit(api, f"{desk.path}/watches?view=watches&case={first}")
    form = page.get_by_role("dialog", name="New watch")
    expect(field(form, "Name")).to_have_value(MARKUP)
    field(form, "Any of these words").fill(f'爆炸，火灾、 new york; "Smith, J", {MARKUP}')
    field(form, "None of these words").fill("New York")
    button(form, "Save").click()
    expect(field(form, "None of these words")).to_be_focused()
    field(form, "None of these words").fill("消防 演练")
    button(form, "Add more cases").click()
    picker = page.get_by_role("dialog", name="Choose the cases to watch")
    picker.get_by_role("checkbox", name="Ferry").check()
    button(picker, "Add").click()
    form.get_by_role("checkbox", name="Daily briefing").check()
    field(form, "Time of the briefing").fill("17:30")
    form.get_by_label("Send alerts to").select_option("hook")
    form.get_by_label("Pause between alerts").select_option(label="15 minutes")
    submit(page, "Save")

    [watch] = api.read_all(f"{desk.path}/watches")
    assert watch == watch | {
        "any": ["爆炸", "火灾", "new york", "Smith, J", MARKUP],
        "none": ["消防 演练"],
        "case_ids": [first, second],
        "on": ["stage", "spike", "briefing"],
        **{"at": "17:30", "channel": "hook", "cooldown_seconds": 900},
    }
    row = region(page, "Watches").get_by_role("listitem")
    expect(row).to_contain_text("Daily briefing at 17:30 · Sends to hook · At least 15 minutes")
    expect(link(row, MARKUP)).to_have_attribute("href", re.compile(first))
    assert page.locator("main img").count() == 0

    with monkeypatch.context() as patch:
        patch.setattr(hook, "answer", 503)
        button(row, "Send a test").click()
        expect(row).to_contain_text(re.compile("Could not be sent to hook.*status 503"))
    button(row, "Send a test").click()
    expect(row).to_contain_text("Sent to hook")

    desk.post(
        {"title": "Fire in New York"}, {"title": "演练：消防员扑灭火灾"}, {"title": "York is new"}
    )
    link(row, "Reports with these words").click()
    expect(page.locator(".report h3")).to_have_text(["Fire in New York"])
    page.go_back()
    button(row, "Delete").click()
    submit(page, "Delete")
    expect(page.get_by_text("No watches yet")).to_be_visible()


@on_sqlite
def test_an_edit_keeps_what_the_form_could_not_have_made(api, desk, visit):
    odd = ["Smith, John", 'the "big" one', "a、b"]
    watch_id = desk.watch(on=["report"], any=odd, cooldown_seconds=77)
    address = f"/v1/watches/{watch_id}"
    change_stored(desk, watch_id, channel="retired")
    page = visit(api, f"{desk.path}/watches?view=watches")
    button(page, "Edit").click()
    expect(page.get_by_role("dialog").locator("option:checked")).to_have_text(
        ["retired (no longer exists)", "77 seconds"]
    )
    by_colleague = api.patch(address, json={"region": "辽宁"}).json()
    words = page.get_by_role("dialog").get_by_label("Any of these words")
    words.fill(f"{words.input_value()}, ferry")
    submit(page, "Save")
    assert api.read(address) == by_colleague | {"any": [*odd, "ferry"]}


@on_sqlite
def test_alerts_come_by_themselves_and_outlive_what_they_name(api, desk, visit):
    reports = desk.watch(name=MARKUP, on=["report"], all=["ferry"], channel="hook")
    cases = desk.watch(name="Cases", on=["new_case", "stage", "spike", "briefing"])
    page = visit(api, f"{desk.path}/watches", width=390)
    rows = region(page, "Alerts").get_by_role("listitem")
    expect(page.get_by_text("No alerts yet")).to_be_visible()
    desk.post(report("a20", title="The ferry sank"))
    expect(rows.first).to_contain_text(re.compile("New report The ferry sank.*Sent to hook"))
    expect(link(rows, "The ferry sank")).to_have_attribute("href", re.compile(r"reports\?id=a20$"))

    desk.delete("a20")
    api.delete(f"/v1/watches/{reports}")
    desk.post(*PANJIN)
    desk.post(*(report(each, published_at=None) for each in ids("b", 20, 32)))
    desk.post(VERDICT | {"published_at": "2025-12-01"})
    change_stored(desk, cases, next_briefing_at=datetime.now(UTC))
    for text in (
        "This report has been deleted.",
        "New case 盘锦",
        "Verdict 盘锦",
        "12 reports in 24 hours",
        "The briefing for",
    ):
        expect(rows.filter(has_text=text)).to_have_count(1)
    assert not overflows(page)

    desk.watch(name="Everything", on=["report"])
    for batch in (ids("c", 20, 40), ids("c", 40, 61)):  # the second is one too many to go singly
        desk.post(*batch)
    expect(rows.first).to_contain_text("21 new reports")
    field(page, "Filter by watch").select_option(label="Everything")
    expect(rows.first).not_to_contain_text("deleted")
    rows.get_by_text("Show 20 of them").click()
    expect(rows.first.get_by_role("link", name=report("c40")["title"]).first).to_be_visible()
    button(page, "Show more").click()
    expect(rows).to_have_count(21)
    field(page, "Filter by type").select_option("spike")
    button(page, "Show all alerts").click()
    field(page, "Filter by type").select_option("briefing")
    expect(rows).to_have_count(1)
    expect(rows.get_by_role("link")).to_have_attribute("href", re.compile(r"today\?date=\d"))
    page.goto(f"{page.url.partition('?')[0]}?watch={reports}")
    expect(rows).to_contain_text([f"{MARKUP} (deleted)"])
    assert page.locator("main img").count() == 0


@on_sqlite
def test_a_known_case_is_added_and_removed_before_any_run(shared_site, api, visit):
    desk = Desk(shared_site, api)
    desk.post(*PANJIN)
    page = visit(api, f"{desk.path}/watches?view=known")
    button(page, "Add a known case").click()
    field(page, "Name").fill(MARKUP)
    page.get_by_label("Keywords").fill("盘锦，爆炸")
    page.get_by_label("Words that rule a report out").fill("空气")
    button(page, "Add another example").click()
    page.get_by_label("Example 2").fill("澜璟化工爆炸，\n多人失联")
    submit(page, "Add")
    row = region(page, "Known cases").get_by_role("listitem")
    expect(row).to_contain_text(f"{MARKUP}5 reports · 1 example")
    expect(row.locator(".chip")).to_have_text(["盘锦", "爆炸", "空气"])
    [made] = desk.corrections()
    assert made["rule"]["examples"] == ["澜璟化工爆炸，\n多人失联"]

    desk.watch(name="Night desk", on=["spike"], case_ids=[made["case_id"]])
    desk.merge(desk.split([PANJIN[-1]["id"]], name="Air"), made["case_id"])
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(row).to_contain_text("Merged into “Air”")
    button(row, "Remove").click()
    expect(page.get_by_role("dialog")).to_contain_text("will need another: Night desk")
    assert page.locator("main img").count() == 0
    submit(page, "Remove")
    expect(page.get_by_text("No known cases yet")).to_be_visible()
    assert [each["type"] for each in desk.corrections()] == ["merge", "new_case"]
