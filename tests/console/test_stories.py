"""The briefing, a case's story, and the lists that lead to them."""

import re

import pytest
from playwright.sync_api import expect

from tests.console.acts import button, export_rows, link, on_sqlite, overflows, region, saved
from tests.support.incidents import Desk, report
from tests.support.stories import BLAST, FRAUD, desk_with

pytestmark = on_sqlite

COMMENTS = [
    {"id": f"c{n}", "comment_of": "blast4", "author": f"网友{n}", "text": text}
    for n, text in enumerate(
        ["遇难者一路走好", "逝者一路走好", "愿遇难者一路走好", "必须追责到底", "希望追责到底"]
    )
]
MENTION = "榆泊养老诈骗案庭审现场，旁听者里有来自盘锦的老人。王某文被控集资诈骗。"


@pytest.fixture
def stories(shared_site, api):
    desk = desk_with(shared_site, api, BLAST, FRAUD)
    desk.blast, desk.fraud = desk.case_of("blast0"), desk.case_of("fraud0")
    return desk


def test_today_is_the_first_screen_and_has_any_days_briefing(api, stories, visit):
    stories.post({"id": "lone", "text": "郁金香花展开幕", "published_at": "2025-03-02"})
    page = visit(api, stories.path)
    expect(page.get_by_role("heading", level=1)).to_contain_text("10 June 2025")
    expect(region(page, "Developments")).to_contain_text("盘锦化工厂爆炸事故调查报告公布")

    page.get_by_label("Day of the briefing").fill("2025-03-03")
    button(page, "Go to 2 Mar 2025").click()
    expect(region(page, "Developments")).to_contain_text("Trial")
    expect(page.locator(".briefing")).to_contain_text("13人死亡")
    expect(page.locator(".briefing")).not_to_contain_text("调查报告")
    button(page, "Earlier").click()
    expect(region(page, "New cases").get_by_role("heading", level=3)).to_contain_text("盘锦")
    button(page, "Later").click()

    page.get_by_label("Region").select_option("辽宁")
    expect(page.locator(".briefed")).to_have_count(1)
    text = saved(page, "Download", "Markdown").read_text("utf-8")
    assert ("2 March 2025" in text, "盘锦" in text, "榆泊" in text) == (True, True, False)
    page.set_viewport_size({"width": 360, "height": 800})
    assert not overflows(page)
    link(page, "1 report in no case").click()
    expect(page.locator(".report h3")).to_have_text(["郁金香花展开幕"])


def test_a_case_leads_with_its_story_and_is_annotated_in_place(api, stories, visit):
    stories.post(*COMMENTS)
    case = f"/v1/cases/{stories.blast}"
    page = visit(api, f"{stories.path}/cases/{stories.blast}")
    expect(page.get_by_role("heading", level=1)).to_have_text(api.read(case)["short_name"])
    expect(page.get_by_label("Stage")).to_have_value("findings")
    expect(region(page, "Summary")).to_contain_text("13人死亡、35人受伤。 日报1 · 2 Mar 2025")
    expect(region(page, "What people say")).to_contain_text("一路走好")
    button(region(page, "Milestones"), "3 reports").click()
    expect(page.locator(".report")).to_have_count(3)
    assert [row["id"] for row in export_rows(page)] == ["blast0", "blast1", "blast2"]

    button(page, "Add a note").click()
    page.keyboard.type("已上报")
    link(page, "5 comments").click()
    expect(page.locator(".report")).to_contain_text([each["text"] for each in COMMENTS])
    page.go_back()
    api.patch(case, json={"tags": ["同事的"], "note": "同事的备注"})  # which the page has not seen
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("同事的备注")
    expect(page.get_by_role("textbox", name="Note")).to_have_value("已上报")
    button(page, "Save").click()
    for typed in ("重点，涉企", "安全"):
        page.get_by_label("New tag").fill(typed)
        page.keyboard.press("Enter")
    button(page, "Remove the tag 涉企").click()
    page.get_by_label("Stage").select_option("investigation")
    button(page, "Mute").click()
    expect(button(page, "Unmute")).to_have_attribute("aria-busy", "false")
    now = api.read(case)
    assert [now[field] for field in ("tags", "note", "stage", "muted")] == [
        *(["同事的", "重点", "安全"], "已上报", "investigation", True)
    ]
    for muted in (False, True):
        api.patch(case, json={"muted": muted})
    button(page, "Undo").click()
    expect(page.locator(".toast")).to_contain_text("Not undone")
    link(page, "Today").click()
    link(page, "1 muted case").click()
    expect(page.locator(".case-row")).to_contain_text(["Muted"])


def test_filters_and_searches_leave_nothing_out_and_an_export_follows_them(api, stories, visit):
    stories.post({"id": "mention", "text": MENTION})
    stories.move(["mention"], stories.fraud)
    stories.move(["fraud1"], None)
    api.patch(f"/v1/cases/{stories.fraud}", json={"tags": ["涉老"]})
    names = {case["id"]: case["short_name"] for case in api.read_all(f"{stories.path}/cases")}
    blast, fraud = names[stories.blast], names[stories.fraud]
    page = visit(api, f"{stories.path}/cases")
    listed = page.locator(".case-name")
    for label, value, expected in [
        ("Region", "辽宁", blast),
        ("Stage", "verdict", fraud),
        ("Tag", "涉老", fraud),
    ]:
        page.get_by_label(label, exact=True).select_option(value)
        expect(listed).to_have_text([expected])
        if label == "Region":
            assert {row["id"] for row in export_rows(page)} == {each["id"] for each in BLAST}
        page.get_by_label(label, exact=True).select_option("")
        expect(listed).to_have_count(2)

    page.get_by_role("searchbox").fill("盘锦 老人")
    expect(listed).to_have_text([fraud])
    page.get_by_role("searchbox").fill("爆炸 OR 旁听者")
    expect(listed).to_have_text([blast, fraud])
    expect(page.locator(".divider + ol .case-name")).to_have_text([fraud])

    link(page, "Reports").click()
    button(page, "Left alone").click()
    expect(page.locator(".report")).to_contain_text([re.compile("将于3月2日开庭.*Taken out")])
    button(page, "All").click()
    page.get_by_role("searchbox").fill("浓烟 盘锦")
    expect(page.locator(".report h3")).to_have_text([BLAST[1]["title"]])
    expect(page.locator(".report h3 mark")).to_have_text(["盘锦", "浓烟"])
    assert [row["id"] for row in export_rows(page)] == ["blast1"]


def test_back_returns_to_the_place_in_a_list(shared_site, api, visit):
    desk = Desk.with_cases(shared_site, api, [f"a{n}" for n in range(30)])
    page = visit(api, f"{desk.path}/reports")
    button(page, "Show more").click()
    last = page.locator(".report", has_text=report("a29")["title"])
    last.get_by_role("checkbox").check()
    link(last, "Open its case").click()
    expect(region(page, "Summary")).to_be_in_viewport()
    page.go_back()
    expect(last).to_be_in_viewport()
    expect(last.get_by_role("checkbox")).to_be_checked()

    link(page, "Cases").click()
    button(page, "Hottest").click()
    page.locator(".case-name").click()
    page.locator(".back").click()
    expect(button(page, "Hottest")).to_have_attribute("aria-pressed", "true")


def test_an_outage_is_told_once_and_one_retry_mends_every_panel(api, desk, visit):
    page = visit(api, f"{desk.path}/reports", refusals=["ERR_CONNECTION_REFUSED"])
    link(page, "Open its case").first.click()
    expect(page.locator(".quotes")).to_be_visible()
    expect(page.locator(".skeleton")).to_have_count(0)
    page.route("**/v1/**", lambda route: route.abort("connectionrefused"))
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # back from another tab
    expect(region(page, "Summary").locator(".notice")).to_be_attached()
    expect(page.get_by_role("alert")).to_have_count(1)
    expect(page.locator(".quotes")).to_be_visible()
    page.unroute("**/v1/**")
    button(page, "Try again").click()
    expect(page.locator(".notice")).to_have_count(0)
