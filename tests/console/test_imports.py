"""From files to a corpus, and back."""

import io
import os
import uuid

import xlsxwriter
from playwright.sync_api import expect

from casetrace.corpora.service import get_corpus
from casetrace.imports.tables import Import
from casetrace.keys.keyring import changing_keys
from casetrace.keys.schemas import KeyCreate
from casetrace.keys.service import create_key
from tests.console.acts import button, link, on_sqlite, overflows, region, submit
from tests.support.service import eventually, name_in

PDF = b"%PDF-1.4\n\x00\x01"
POSTS = "id,text,published_at\n1,青浦仓库发生火灾,2025-03-01T02:00Z\n,,\n2,明火已被扑灭,3小时前\n"
COMMENTS = "comment_id,note_id,content\nc1,1,希望大家平安\n"
UNCLEAR = [["no", "left", "right"], [1, "今天仓库发生火灾了", "现场已经没有明火了"]]
GUESSED = "id,详细经过\ng1,另一起事故发生在昨天，伤者已经送到医院了\n"


def choose(page, **contents):
    """`a_csv` is the file a.csv."""
    files = [
        {
            "name": name.replace("_", "."),
            "mimeType": "application/octet-stream",
            "buffer": content.encode() if isinstance(content, str) else content,
        }
        for name, content in contents.items()
    ]
    page.locator("input[type=file]").set_input_files(files)


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def menu(scope, name):
    return scope.get_by_role("combobox", name=name, exact=True)


def name_box(page):
    return page.get_by_role("textbox", name="Name")


def held_up(page, address, act):
    """The request that `act` sets off. It reaches the service only if it is continued."""
    held = []
    page.route(address, lambda route: route.fallback() if held else held.append(route))
    act()
    eventually(lambda: page.title() and held)  # a handler runs only during a call to the page
    return held[0]


@on_sqlite
def test_several_files_become_a_corpus_only_once_they_are_imported(api, visit):
    taken, name = name_in(api.new_corpus()), uuid.uuid4().hex
    page = visit(api, refusals=[422])
    choose(page, a_pdf=PDF, comments_csv=COMMENTS, posts_csv=POSTS, guessed_csv=GUESSED)
    expect(region(page, "a.pdf").get_by_role("alert")).to_contain_text("cannot be read")
    expect(menu(region(page, "guessed.csv"), "Text").locator(":checked")).to_have_text("Choose…")
    expect(button(page, "Import")).to_be_disabled()
    button(page, "Use it as the text").click()
    expect(page.get_by_text("Left out: a.pdf")).to_be_visible()

    name_box(page).fill(taken)
    expect(page.get_by_text("A corpus has this name already.")).to_be_visible()
    expect(button(page, "Import")).to_be_disabled()
    name_box(page).fill(name)
    page.get_by_label("Description").fill("Fires")
    link(page, "Matcher").click()
    name_box(page).wait_for(state="detached")
    link(page, "Corpora").click()
    expect(name_box(page)).to_have_value(name)
    assert api.get(f"/v1/corpora/{name}").status_code == 404

    first_upload = held_up(page, f"**/{name}/imports", button(page, "Import 4 rows").click)
    link(page, "Matcher").click()
    name_box(page).wait_for(state="detached")
    first_upload.continue_()
    expect(page.locator(".toast")).to_contain_text("1 file was not imported")
    imports = api.read_all(f"/v1/corpora/{name}/imports")[::-1]
    assert [it["file_name"] for it in imports] == ["posts.csv", "comments.csv", "guessed.csv"]
    assert api.read(f"/v1/corpora/{name}")["description"] == "Fires"

    link(page.locator(".toast"), "Open").click()
    expect(page.get_by_text("3 of 4 files are imported")).to_be_visible()
    button(region(page, "posts.csv"), "Take back").click()
    submit(page, "Delete 2 documents")
    expect(region(page, "posts.csv")).to_contain_text("Taken back: 2 deleted")
    expect(page.locator(".corpus-name")).to_contain_text("2 documents")


@on_sqlite
def test_the_preview_follows_the_sheet_the_columns_and_the_zone(api, visit):
    news = [["正文", "发布时间"], ["青浦仓库发生火灾", "2025-03-01T02:00Z"]]
    page = visit(api, refusals=[422])
    choose(page, book_xlsx=workbook(news=news, unclear=UNCLEAR, blank=[]))
    preview, text = page.get_by_role("table", name="The first rows"), menu(page, "Text")
    expect(preview).to_contain_text("10:00")
    menu(page, "Time zone").select_option("UTC")
    expect(page.locator(".stale")).to_have_count(0)
    expect(preview).to_contain_text("02:00")

    menu(page, "Sheet").select_option("unclear")
    expect(text.get_by_role("option")).to_have_text(["Choose…", "None", *UNCLEAR[0]])
    expect(text.locator(":checked")).to_have_text("Choose…")
    expect(preview).to_have_count(0)
    expect(button(page, "Import")).to_be_disabled()

    held_up(page, "**/imports/preview", lambda: text.select_option("left"))
    with page.expect_event("requestfailed"):  # the outdated one
        text.select_option("right")
    expect(preview).to_contain_text("现场已经没有明火了")
    expect(button(page, "Import 1 row")).to_be_enabled()

    menu(page, "Sheet").select_option("blank")
    expect(page.get_by_text("There is nothing to import.")).to_be_visible()
    expect(page.locator(".chosen-file select")).to_have_count(1)
    button(page, "Remove this file").click()
    expect(name_box(page)).to_have_count(0)


@on_sqlite
def test_an_upload_that_fails_leaves_no_corpus_in_the_way(api, visit, tmp_path):
    name = uuid.uuid4().hex
    file = tmp_path / f"{name}.csv"
    file.write_text(POSTS, "utf-8")
    page = visit(api, refusals=["ERR_UPLOAD_FILE_CHANGED"])
    page.locator("input[type=file]").set_input_files(file)
    expect(button(page, "Import 2 rows")).to_be_enabled()
    os.utime(file, (0, 1000))
    button(page, "Import 2 rows").click()
    expect(page.get_by_role("alert")).to_contain_text("it has changed since you chose it")
    expect(name_box(page)).to_be_enabled()
    assert api.get(f"/v1/corpora/{name}").status_code == 404

    is_left_to_browser = page.get_by_role("heading", level=1).evaluate(
        """(heading, text) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], "again.csv"));
            const options = { dataTransfer, bubbles: true, cancelable: true };
            return heading.dispatchEvent(new DragEvent("drop", options));
        }""",
        POSTS,
    )
    assert not is_left_to_browser
    button(page, "Import 2 rows").click()
    expect(page.locator(".corpus-name")).to_have_text(f"{name}2 documents")


@on_sqlite
def test_in_chinese_a_file_is_checked_and_an_old_import_taken_back(shared_site, api, visit):
    corpus = api.new_corpus()
    api.import_file(corpus, POSTS.encode(), "earlier.csv")
    with shared_site.database().write() as session:
        stored = get_corpus(session, name_in(corpus))
        dry_run = {"file_name": "dry.csv", "file_bytes": 1, "dry_run": True, "options": {}}
        session.add_all(
            Import(id=uuid.uuid4().hex, corpus=stored, status="succeeded", **dry_run)
            for _ in range(120)
        )
    page = visit(api, f"{corpus}/import", locale="zh-CN", width=390)
    choose(page, posts_csv=POSTS)
    file = region(page, "posts.csv")
    expect(file).to_contain_text("2 条未变")
    file.get_by_text("跳过 1 行").click()
    warnings = file.locator(".notice.warning")
    expect(warnings).to_contain_text("3小时前")
    assert not any(each.isascii() and each.isalpha() for each in warnings.inner_text())
    assert not overflows(page)
    button(page, "取消").click()

    earlier = region(page, "导入记录").get_by_role("listitem").filter(has_text=".csv")
    expect(earlier).to_contain_text(["earlier.csv"])
    button(earlier, "撤回").click()
    submit(page, "删除 2 篇文档")
    expect(earlier).to_contain_text("已撤回，删除 2 篇")
    assert api.read(corpus)["document_count"] == 0


def test_a_read_only_key_and_a_limited_one_are_shown_a_way(locked_site, locked, root, visit):
    old, new = name_in(root.new_corpus()), uuid.uuid4().hex
    with changing_keys(locked_site.database()) as session:
        reader, limited = (
            create_key(session, KeyCreate(name=uuid.uuid4().hex, **rights))
            for rights in ({"read_only": True}, {"corpora": [old, new]})
        )
    page = visit(locked.api, refusals=[401])
    page.get_by_label("API key", exact=True).fill(reader)
    submit(page, "Continue")
    button(page.get_by_role("main"), "Change the key").click()
    expect(page.locator("input[type=file]")).to_have_count(0)
    page.get_by_label("API key", exact=True).fill(limited)
    submit(page, "Continue")

    choose(page, posts_csv=POSTS)
    expect(menu(page, "Name")).to_have_value(new)
    button(page, "Import 2 rows").click()
    button(region(page, "Importing"), "Cancel").click()  # this server has no worker
    expect(menu(page, "Name")).to_be_enabled()
    assert root.get(f"/v1/corpora/{new}").status_code == 404
    menu(page, "Name").select_option(old)
    button(page, "Add the files to it").click()
    expect(page.locator(".corpus-name")).to_contain_text(old)
    expect(region(page, "posts.csv")).to_contain_text("Waiting for a worker")
    with page.expect_response("**/cancel"):
        button(page, "Remove this file").click()
