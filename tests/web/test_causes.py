"""The structured twins of errors, warnings and skipped rows."""

import io
import json

import pytest
from xlsxwriter import Workbook

from casetrace.imports.service import get_import
from tests.support.files import zipped
from tests.support.service import name_in

pytestmark = pytest.mark.one_database


def cause(code, field=None, **values):
    return {"code": code, "field": field, "values": values}


def preview(api, content, name="posts.csv", **fields):
    return api.post("/v1/imports/preview", files={"file": (name, content)}, data=fields).json()


def workbook(**sheets):
    file = io.BytesIO()
    with Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def test_each_wrong_field_has_a_cause_and_a_plain_code_has_none(api):
    assert "causes" not in api.get("/v1/corpora/nowhere").json()
    body = {"name": "a b", "timezone": "Mars", "stop_words": ["的", "长" * 101], "min_case_size": 0}
    assert api.post("/v1/corpora", json=body).json()["causes"] == [
        cause("unknown_timezone", "timezone", value="Mars"),
        cause("string_too_long", "stop_words[1]", max_length=100),
        cause("greater_than_equal", "min_case_size", ge=1),
        cause("invalid_name", "name"),
    ]

    corpus = api.new_corpus()
    for path, method, body, expected in [
        (
            corpus,
            "PATCH",
            {"aliases": {"刘鑫": ["小刘"], "刘星": ["小刘"]}},
            cause("alias_of_two", "aliases", alias="小刘", names=["刘鑫", "刘星"]),
        ),
        (
            corpus,
            "PATCH",
            {"auto_run": {"request": {"method": "kmeans"}}},
            cause("needs_n_clusters", "auto_run.request.n_clusters"),
        ),
        (
            f"{corpus}/runs",
            "POST",
            {"method": "graph", "params": {"neighbors": 101}},
            cause("breaks_rule", "params.neighbors", type="integer", minimum=1, maximum=100),
        ),
        (f"{corpus}/cases", "POST", {"name": "火灾"}, cause("missing", "keywords")),
        (
            f"{api.new_pair_set()}/pairs",
            "POST",
            {"pairs": [{"text_a": " ", "text_b": "起火", "label": 1}]},
            cause("empty_text", "pairs[0].text_a"),
        ),
    ]:
        assert api.send_json(path, body, method).json()["causes"] == [expected]


def test_a_failed_run_keeps_the_librarys_figures(api):
    corpus = api.new_corpus([{"id": n, "text": "仓库起火，消防员赶到现场"} for n in range(3)])
    error = api.finish(api.start_run(corpus, n_clusters=2), "failed")["error"]
    assert error["causes"] == [cause("too_few_texts", "n_clusters", n_clusters=2, texts=1)]


def test_each_warning_and_skipped_row_has_its_cause(api):
    posts = "正文,发布时间\n仓库起火,5月2日\n,\n明火已扑灭,5月3日\n"
    result = preview(api, zipped({"a.csv": posts, "README": "About"}), "in.zip")
    assert len(result["warnings"]) == 2
    place = {"count": 2, "member": "a.csv", "first_row": 2, "example": "5月2日"}
    assert result["warning_causes"] == [
        cause("member_not_data", count=1, member="README"),
        cause("date_left_out", doubt="no_year", **place),
    ]
    assert result["problems"] == [
        {
            "row": 3,
            "reason": "a.csv: The row is empty.",
            "cause": cause("empty_row", member="a.csv"),
        }
    ]
    assert (result["sheet"], result["sheet_names"]) == (None, [])


def test_a_file_with_no_clear_text_lists_what_there_is_to_choose(api, shared_site):
    book = workbook(Notes=[["甲", "乙"], [1, 2]], Posts=[["正文"], ["仓库起火"]])
    result = preview(api, book, "in.xlsx")
    assert (result["sheet"], result["sheet_names"]) == ("Posts", ["Notes", "Posts"])

    choices = {"column_names": ["甲", "乙"], "sheet_names": ["Notes", "Posts"], "sheet": "Notes"}
    refusal = preview(api, book, "in.xlsx", sheet="1", columns='{"title": "丙"}')
    assert refusal["causes"] == [cause("unknown_column", "columns.title", column="丙", **choices)]
    job = api.start_import(api.new_corpus(), book, "in.xlsx", sheet="1", dry_run="true")
    error = api.finish(job, "failed")["error"]
    assert error["causes"] == [cause("no_text_column", "columns.text", **choices)]

    with shared_site.database().write() as session:  # as an earlier version stored them
        row = get_import(session, name_in(job))
        row.error = {"code": "invalid_file", "detail": "Damaged."}
        row.result = {"warnings": ["Cut off."], "problems": [{"row": 2, "reason": "Empty."}]}
    old = api.read(job)
    assert old["error"] == {"code": "invalid_file", "detail": "Damaged."}
    assert (old["result"]["warning_causes"], old["result"]["problems"][0]["cause"]) == ([], None)


def test_a_quoted_name_is_short_and_whole(api):
    refusal = preview(api, json.dumps([{"\ud83d": 1, "k" * 5000: 2}] * 2), "in.json")
    assert refusal["causes"][0]["values"]["column_names"] == ["?", "k" * 200]
