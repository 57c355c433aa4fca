"""Scoring two texts, and choosing and deleting matchers."""

import uuid

from playwright.sync_api import expect

from tests.console.acts import button, link, on_sqlite, submit
from tests.support.pairs import labelled_pairs
from tests.support.service import name_in

pytestmark = on_sqlite

TEXTS = "青浦仓库火灾警方通报", "榆泊养老诈骗今日开庭"


def test_a_score_is_shown_only_under_its_texts_which_stay_in_the_url(api, trained_matcher, visit):
    page = visit(api, f"/matcher?name={name_in(trained_matcher)}")
    first, second = page.get_by_label("First text"), page.get_by_label("Second text")
    first.fill(TEXTS[0])
    second.fill(" \n")
    button(page, "Compare").click()
    expect(second).to_be_focused()
    expect(second).to_have_js_property("validationMessage", "Type or paste a text here.")
    second.fill(TEXTS[1])
    button(page, "Compare").click()
    expect(page.locator(".verdict")).to_be_visible()
    expect(page.locator(".evidence")).to_contain_text("They share")

    link(page, "Corpora").click()
    expect(page.locator(".drop-zone")).to_be_visible()
    page.go_back()
    different, same = api.score(trained_matcher, TEXTS, (TEXTS[0], TEXTS[0]))
    expect(page.locator("output")).to_have_text(f"{different['score']:.3f}")
    expect(second).to_have_value(TEXTS[1])

    second.fill("别的文本")
    expect(page.locator(".verdict, .evidence")).to_have_count(0)
    page.goto(f"{page.url.partition('&')[0]}&a={TEXTS[0]}&b={TEXTS[0]}")
    expect(page.locator("output")).to_have_text(f"{same['score']:.3f}")
    expect(second).to_have_value(TEXTS[0])
    page.go_back()
    expect(page.locator("output")).to_have_text(f"{different['score']:.3f}")
    expect(second).to_have_value(TEXTS[1])


def test_training_names_an_encoder_that_is_not_allowed_and_starts_without_it(api, visit):
    pair_set, name = api.new_pair_set(labelled_pairs()), uuid.uuid4().hex
    page = visit(api, "/matcher", refusals=[422])
    button(page, "Train a matcher").click()
    page.get_by_label("Name").fill(name)
    page.get_by_label("Learn from").select_option(label=f"The pair set {name_in(pair_set)}")
    encoder = page.get_by_label("Pretrained encoder")
    encoder.fill("some/model")
    button(page, "Start").click()
    expect(page.get_by_role("alert")).to_contain_text("does not allow this encoder")
    expect(encoder).to_have_attribute("aria-invalid", "true")
    encoder.fill(" ")
    submit(page, "Start")
    assert api.read(f"/v1/matchers/{name}")["params"]["encoder"] == ""
    api.post(f"/v1/matchers/{name}/cancel")  # not deleted, since the page still asks for it


def test_a_matcher_is_chosen_for_a_run_and_missed_once_deleted(
    api, desk, trained_matcher, spare_matcher, visit
):
    spare, other = name_in(spare_matcher), name_in(trained_matcher)
    cancelled = api.start_matcher(api.new_pair_set(labelled_pairs()))
    api.post(f"{cancelled}/cancel")
    page = visit(api, f"{desk.path}/runs?compare=none")
    button(page, "Start a run").click()
    page.get_by_label("Method").select_option("stcsmm")
    menu = page.get_by_role("combobox", name="Matcher")
    menu.select_option(spare)
    assert name_in(cancelled) not in menu.text_content()
    page.get_by_label("Number of cases").fill("3")
    submit(page, "Start")
    run = api.read(f"{desk.path}/runs")["items"][0]
    api.post(f"/v1/runs/{run['id']}/cancel")
    assert run["params"]["matcher"] == spare

    for matcher in (cancelled, spare_matcher):
        page.goto(f"{api.base_url}#/matcher?name={name_in(matcher)}")
        expect(menu).to_have_value(name_in(matcher))
        button(page, "Delete this matcher").click()
        submit(page, "Delete")
        assert api.get(matcher).status_code == 404

    page.goto(f"{api.base_url}#/matcher?name={spare}&a={TEXTS[0]}&b={TEXTS[1]}")
    expect(page.get_by_text(f"There is no matcher named {spare}")).to_be_visible()
    link(page, other).click()
    expect(page.locator(".verdict")).to_be_visible()
    expect(menu).to_have_value(other)
