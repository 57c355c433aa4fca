"""The screen of a corpus's settings."""

from playwright.sync_api import expect

from tests.console.acts import button, link, on_sqlite, submit
from tests.support.incidents import Desk, ids, report
from tests.support.service import eventually

MARKUP = "</textarea><img src=x onerror=alert(1)>"


def append(field, text):
    """`fill` would take minutes to type thousands of lines again."""
    field.press("Control+End")
    field.page.keyboard.insert_text(text)


def save(page):
    button(page, "Save").click()
    expect(page.get_by_text("You have unsaved changes.")).to_be_hidden()


@on_sqlite
def test_saving_changes_only_what_was_typed(shared_site, api, visit):
    words = ["Smith, John", ",", '"quoted"', "two\nlines", MARKUP, *ids("word", 3000)]
    aliases = {"Lee, Bob": ["Bobby"], "Alone": []} | {f"n{n}": [f"m{n}"] for n in range(2000)}
    rule = {"every_seconds": 100_000.5, "window_days": 0.25, "request": {"method": "graph"}}
    desk = Desk(shared_site, api, stop_words=words, aliases=aliases, auto_run=rule)
    page = visit(api, f"{desk.path}/settings")
    ignored, names = page.locator("[name=stop_words]"), page.locator("[name=aliases]")
    ignored.fill(ignored.input_value().replace("word0,", "") + "\n本报讯，记者")
    page.get_by_label("After this many new reports").fill("500")

    theirs = {"description": "Theirs", "stop_words": [*words, "theirs"]}
    api.patch(desk.path, json=theirs)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_label("Description")).to_have_value("Theirs")
    link(page, "Watches").click()
    link(page, "Settings").click()
    unseen = {"min_case_size": 7, "auto_run": rule | {"window_days": 9.5}}
    before = api.patch(desk.path, json=unseen).json()

    append(names, "\n刘鑫、m7")
    button(page, "Save").click()
    assert "“m7” is on two lines" in names.evaluate("(field) => field.validationMessage")
    append(names, "号")
    save(page)
    assert api.read(desk.path) == before | {
        "stop_words": [*(each for each in words if each != "word0"), "theirs", "本报讯", "记者"],
        "aliases": aliases | {"刘鑫": ["m7号"]},
        "auto_run": before["auto_run"] | {"after_documents": 500},
    }
    assert page.locator("main img").count() == 0

    page.get_by_label("Start runs automatically").uncheck()
    save(page)
    assert api.read(desk.path)["auto_run"] is None


@on_sqlite
def test_retention_asks_before_it_deletes(shared_site, api, visit):
    desk = Desk(shared_site, api, ids("a", 3))
    desk.post(report("b0", published_at=None))
    page = visit(api, f"{desk.path}/settings")
    days = page.get_by_label("Days to keep a document")
    days.fill("30")
    days.press("Enter")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("That is 3 of this corpus's 4 documents")
    submit(page, "Cancel")
    assert api.read(desk.path)["retention_days"] is None
    button(page, "Save").click()
    submit(page, "Save and delete")
    eventually(lambda: list(desk.documents()) == ["b0"])

    days.fill("60")
    save(page)
    assert api.read(desk.path)["retention_days"] == 60
    days.fill("59")
    days.press("Enter")
    expect(dialog).to_contain_text("That is 0 of this corpus's 1")


def test_a_read_only_key_sees_the_values_and_nothing_to_press(locked_site, root, new_client, visit):
    desk = Desk(locked_site, root, user_words=["青浦云仓"], auto_run={"every_seconds": 3600})
    known = desk.know("盘锦")
    desk.watch(name="Night desk", on=["spike"])
    key = new_client(read_only=True).headers["authorization"].removeprefix("Bearer ")
    page = visit(root, f"{desk.path}/settings", refusals=[401])
    page.get_by_label("API key", exact=True).fill(key)
    submit(page, "Continue")
    main = page.get_by_role("main")
    expect(main.locator("[name=user_words]")).to_have_value("青浦云仓")
    expect(main.locator("button, :read-write, :is(select, [type=checkbox]):enabled")).to_have_count(
        0
    )
    for query, text in (("known", "盘锦"), (f"watches&case={known}", "Night desk")):
        page.goto(f"{root.base_url}#{desk.path.removeprefix('/v1')}/watches?view={query}")
        expect(main).to_contain_text(text)
        expect(main.get_by_role("button")).to_have_text(["Alerts", "Watches", "Known cases"])
    expect(main).to_contain_text("Your key can read watches, but not make one.")
