"""Hostile documents stay text."""

import html

from playwright.sync_api import expect

from tests.console.acts import button, link, on_sqlite, region
from tests.support.incidents import Desk, ids, report

MARKUP = "<img src=x onerror=alert(1)>"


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
    api.patch(f"/v1/cases/{desk.case_of('a0')}", json={"tags": [MARKUP], "note": MARKUP})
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
    for panel in ("Summary", "Milestones", "Tags and note", "Sources"):
        check(region(page, panel))
    check(page.locator(".report h3").first)
    button(page, "Why is this here?").first.click()
    check(region(page, "Why is this here?"))
    addresses = page.locator("main a").evaluate_all("(all) => all.map((a) => a.href)")
    assert {each for each in addresses if not each.startswith(str(api.base_url))} == {urls[-1]}

    link(page, "Corrections").click()
    check(page.get_by_role("listitem").filter(has_text="Renamed to"))
    check(page.get_by_role("listitem").filter(has_text="Noted"))
    link(page, "Today").click()
    check(page.locator(".briefed h3"))
    check(page.locator(".briefed .note"))
