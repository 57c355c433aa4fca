"""Hostile documents stay text, and the key goes where it must."""

import html
import re

from playwright.sync_api import expect

from tests.console.acts import button, export_rows, link, on_sqlite, region, submit
from tests.support.incidents import Desk, ids, report

MARKUP = "<img src=x onerror=alert(1)>"
KEY = "console-test-key-0123456789abcdef"


def tooltip_at(page, chart, x, y):
    """`x` and `y` are shares of the chart. The pointer stirs until the chart has been drawn."""
    tooltip = chart.locator(".chart-tooltip")
    chart.locator("canvas").wait_for()
    box = chart.bounding_box()
    for step in range(300):
        chart.hover(position={"x": box["width"] * x + step % 2, "y": box["height"] * y})
        if tooltip.is_visible() and tooltip.text_content():
            break
        page.wait_for_timeout(100)
    return tooltip


@on_sqlite
def test_markup_stays_text_and_only_web_addresses_are_links(shared_site, api, visit):
    desk = Desk(shared_site, api)
    urls = ["javascript:alert(1)", " JavaScript:alert(1)", "data:text/html,x", "https://a.invalid/"]
    fields = {"source": MARKUP, "elements": [{"text": MARKUP, "type": MARKUP}]}
    # The service takes tags out of short titles, but the escaped one comes out as a tag.
    title = f"{MARKUP} {html.escape(MARKUP)}"
    for each, url in zip(ids("a", 4), urls, strict=True):
        desk.post(report(each, title=f"{title} {each}", url=url, **fields))
    desk.activate(desk.forge_run(ids("a", 4)))
    desk.rename(desk.case_of("a0"), f"{MARKUP} case")
    point = api.read(f"{desk.path}/map")["points"][0]

    def check(scope):
        expect(scope).to_contain_text(MARKUP)
        assert page.locator("main img").count() == 0

    page = visit(api, f"{desk.path}/cases")
    check(page.locator(".case-row"))
    chart = page.locator(".case-map .chart")
    chart.locator("canvas").wait_for()
    x, y = chart.evaluate(
        "(chart, at) => echarts.getInstanceByDom(chart).convertToPixel('grid', at)",
        [point["x"], point["y"]],
    )
    box = chart.bounding_box()
    check(tooltip_at(page, chart, x / box["width"], y / box["height"]))

    page.mouse.down()  # on the dot, which opens its case
    page.mouse.up()
    check(page.get_by_role("heading", level=1).filter(has_text="case"))
    check(tooltip_at(page, page.locator(".timeline .chart"), 0.5, 0.4))
    check(region(page, "Sources"))
    check(page.locator(".report h3").first)
    button(page, "Why is this here?").first.click()
    check(region(page, "Why is this here?"))
    addresses = page.locator("main a").evaluate_all("(all) => all.map((a) => a.href)")
    assert {each for each in addresses if not each.startswith(str(api.base_url))} == {urls[-1]}

    link(page, "Corrections").click()
    check(page.get_by_role("listitem").filter(has_text="Renamed to"))


def demand_key(route):
    """Stands in for a server with a key, which takes longer to start than the test to run."""
    if route.request.headers.get("authorization") == f"Bearer {KEY}":
        route.fallback()
    else:
        route.fulfill(status=401, json={"status": 401, "code": "unauthorized", "detail": "No."})


@on_sqlite
def test_a_key_is_asked_for_and_used_until_it_is_forgotten(api, desk, visit):
    page = visit(api, "/nowhere", refusals=[401, 403])
    page.route("**/v1/**", demand_key)
    page.goto(f"{api.base_url}#{desk.path.removeprefix('/v1')}/cases/{desk.case_of('c0')}")

    field = page.get_by_label("API key", exact=True)
    field.fill("not-the-key")
    field.press("Enter")
    expect(page.get_by_text("That key was not accepted.")).to_be_visible()
    field.fill(KEY)
    submit(page, "Continue")
    assert sorted(row["id"] for row in export_rows(page)) == ids("c", 4)
    assert page.evaluate("[Object.values(sessionStorage), localStorage.length]") == [[KEY], 0]

    refusal = {"status": 403, "code": "read_only_key", "detail": "This key can only read."}
    page.route("**/moves", lambda route: route.fulfill(status=403, json=refusal))
    page.get_by_role("checkbox").first.check()
    button(page, "Take out").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("not allowed.*can only read"))

    button(page, "Enter a key").click()
    with page.expect_event("load"):
        button(page, "Forget my key").click()
    button(page.get_by_role("dialog"), "Cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("The service needs an API key")
