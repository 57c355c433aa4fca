"""The console as an analyst uses it."""

import csv
import io
import re
import uuid

import pytest
from playwright.sync_api import expect

from tests.console.acts import button, export_rows, link, on_sqlite, overflows, region, submit
from tests.support.incidents import report
from tests.support.reports import ids_of, reports
from tests.support.service import name_in


def spreadsheet():
    """Its column of titles has a name that no rule knows, and one row is empty."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["id", "gist", "text", "published_at", "label"])
    writer.writerow([""] * 5)
    writer.writerows(each.values() for each in reports())
    return text.getvalue().encode()


@on_sqlite
def test_from_a_file_through_a_run_and_a_correction_to_an_export(api, visit):
    name = f"新闻-{uuid.uuid4().hex}"
    page = visit(api)
    file = {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": spreadsheet()}
    page.locator("input[type=file]").set_input_files(file)

    preview = page.get_by_role("table", name="The first rows")
    expect(preview).to_contain_text("青浦物流仓库发生火灾")
    expect(page.get_by_text("1 row is skipped")).to_be_visible()
    page.get_by_role("combobox", name="Title").select_option("gist")
    expect(preview).to_contain_text("明火已被扑灭")
    assert api.get(f"/v1/corpora/{name}").status_code == 404
    button(page, "Import 15 rows").click()

    button(page, "Start a run").click()
    page.get_by_role("combobox", name="Method").select_option("graph")
    page.get_by_text("Parameters").click()
    page.get_by_label("neighbors").fill("7")
    submit(page, "Start")
    expect(page.locator(".case-row")).to_have_count(3)
    expect(page.locator(".case-map canvas")).to_be_visible()

    page.keyboard.press("/")
    page.keyboard.type("王某文")
    expect(page.locator(".case-row")).to_have_count(1)
    page.locator(".case-name").click()
    expect(region(page, "Who, where and what")).to_contain_text("集资诈骗罪")
    button(page, "Why is this here?").first.click()
    expect(region(page, "Why is this here?")).to_contain_text("A run put it here.")

    button(page, "Rename").click()
    page.keyboard.type("榆泊案")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("榆泊案")
    rows = export_rows(page)
    assert {row["id"] for row in rows} == ids_of("fraud")
    assert {row["case_name"] for row in rows} == {"榆泊案"}

    link(page, "Runs").click()
    expect(page.get_by_role("row", name=re.compile("^ACC"))).to_contain_text("1.000")
    expect(page.get_by_role("row", name="neighbors").get_by_role("cell")).to_have_text("7")
    expect(region(page, "Time per stage").locator("canvas")).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 800})
    expect(page.locator("main")).to_have_js_property("scrollWidth", 360)


@on_sqlite
def test_a_chinese_phone_gets_chinese_screens_that_fit(api, desk, visit):
    desk.rename(desk.case_of("a0"), "很长的名称" * 20 + "w" * 100)
    page = visit(api, f"{desk.path}/cases?sort=latest", locale="zh-TW", width=360)
    expect(button(page, "最新")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".case-row")).to_have_count(3)
    assert not overflows(page)

    page.locator(".case-name").first.click()
    expect(region(page, "时间线").locator("canvas")).to_be_visible()
    assert not overflows(page)

    page.go_back()
    button(page, "分布图").click()
    expect(page.locator(".case-map canvas")).to_be_visible()
    zoom = "echarts.getInstanceByDom(document.querySelector('.chart')).getOption().dataZoom[0]"
    page.locator(".map-view").press("+")
    assert page.evaluate(f"{zoom}.start") > 0
    page.keyboard.press("0")
    assert page.evaluate(f"{zoom}.start") == 0
    button(page, "English").click()
    expect(button(page, "Map")).to_have_attribute("aria-pressed", "true")


@on_sqlite
def test_empty_and_failed_screens_say_what_to_do(api, visit):
    corpus = api.new_corpus()
    page = visit(api, corpus, refusals=[404, 503, "ERR_CONNECTION_REFUSED"])
    expect(link(page, "Import a file")).to_be_visible()

    page.route("**/corrections?*", lambda route: route.abort("connectionrefused"), times=1)
    link(page, "Corrections").click()
    expect(page.get_by_role("alert")).to_contain_text("The service cannot be reached")
    overloaded = {"status": 503, "code": "overloaded", "detail": "Try again shortly."}
    page.route(
        "**/corrections?*", lambda route: route.fulfill(status=503, json=overloaded), times=1
    )
    button(page, "Try again").click()
    expect(page.get_by_role("alert")).to_contain_text("not available just now")
    button(page, "Try again").click()
    expect(page.get_by_text("No corrections yet")).to_be_visible()

    link(page, "Settings").click()
    button(page, "Delete this corpus").click()
    page.get_by_role("dialog").get_by_role("textbox").fill(name_in(corpus))
    submit(page, "Delete")
    page.go_back()
    expect(page.get_by_role("alert")).to_contain_text("There is no such corpus")


@on_sqlite
@pytest.mark.parametrize(
    ("locale", "question", "conflict"),
    [
        ("en-GB", "Why is this here?", "Differs from its caseIt was published over a month apart."),
        ("zh-CN", "为何归在这里？", "与本案的不同点发布时间相隔一个月以上。"),
    ],
)
def test_an_explanation_says_what_conflicts(api, desk, visit, locale, question, conflict):
    late = report("c9", published_at="2027-01-01")
    [case] = desk.post(late)
    page = visit(api, f"{desk.path}/cases/{case}", locale=locale)
    button(page.locator(".report", has_text=late["title"]), question).click()
    expect(region(page, question)).to_contain_text(conflict)
