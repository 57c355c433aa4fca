"""Columns, ids and dates."""

import json
from itertools import islice

import pytest

from casetrace.core.errors import Invalid
from casetrace.core.settings import Settings
from casetrace.documents.intake import admit

FIRE, FRAUD = "榆泊市一处仓库起火，消防员已经到场", "警方通报养老诈骗案的最新进展"


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def values(reader, field):
    return [getattr(document, field) for document in reader.items]


def days(reader):
    return [at and at.isoformat()[:16] for at in values(reader, "published_at")]


def test_columns_are_found_by_name_and_the_rest_is_metadata(read):
    found = read(
        "Screen Name,标题,CONTENT,Created-At,likes,likes,\n小李,起火,正文,2023/5/2,1,2,3\n"
    )
    assert found.columns == {
        "title": "标题",
        "text": "CONTENT",
        "author": "Screen Name",
        "published_at": "Created-At",
        "likes": "likes",
    }
    assert values(found, "user_metadata") == [{"likes": "1", "likes (6)": "2", "column 7": "3"}]


def test_an_empty_column_gives_way_to_a_filled_one(read):
    assert read("text,content\n,fire\n").columns == {"text": "content"}


def test_a_dominant_text_column_is_taken_and_reported(read):
    found = read(f"序号,详情,地区\n1,{FIRE},榆泊\n2,{FRAUD},榆泊\n")
    assert values(found, "text") == [FIRE, FRAUD]
    assert "'详情'" in found.warnings[-1]


def test_a_file_with_no_header_keeps_its_first_row(read):
    assert values(read(f"1,{FIRE}\n2,{FRAUD}\n"), "text") == [FIRE, FRAUD]
    assert values(read(f"{FIRE}\n{FRAUD}\n"), "text") == [FIRE, FRAUD]


def test_a_header_with_no_known_name_is_reported(read):
    found = read(f"\n仓库起火\n{FIRE}\n{FRAUD}\n")
    assert values(found, "text") == [FIRE, FRAUD]
    assert "Row 2 was taken as the header" in found.warnings[0]


def test_a_field_with_no_column_ignores_the_column_of_its_name(read):
    content = "text,title,published_at\nfire,a,03/04/2025\nfire,b,31/01/2025\n"
    found = read(content, columns={"title": None, "published_at": None})
    assert (days(found), found.warnings, found.replaced) == ([None, None], [], {0})


def test_where_no_column_dominates_the_user_chooses(read):
    content = f"周报\n甲,乙,id\n{FIRE},{FRAUD},1\n"
    with pytest.raises(Invalid, match=r"""'甲', '乙', 'id'.*\{"text": "甲"\}"""):
        read(content)
    found = read(content, columns={"text": "乙", "title": 1, "id": None})
    assert found.columns == {"title": "甲", "text": "乙"}
    with pytest.raises(Invalid, match="No column is named '丙'"):
        read(content, columns={"text": "丙"})
    with pytest.raises(Invalid, match="'body' is no field"):
        read(content, columns={"body": "甲"})


@pytest.mark.parametrize(
    ("first", "second"), [("5086630000000000.0",) * 2, ("5.08663E+15", "5.08685E+15")]
)
def test_a_rounded_id_gives_way_to_an_intact_one(read, first, second):
    found = read(f"id,bid,text\n{first},A,{FIRE}\n{second},B,{FRAUD}\n")
    assert values(found, "id") == ["A", "B"]
    assert found.items[0].user_metadata == {"id": first}
    assert "round" in found.warnings[0]


def test_a_number_too_long_for_a_workbook_is_no_id(read, xlsx):
    found = read(xlsx(Posts=[["id", "text"], [1234567890123456789, FIRE]]), "in.xlsx")
    assert "id" not in found.columns
    assert "rounded" in found.warnings[0]


def test_with_no_intact_id_it_is_made_as_the_json_route_makes_it(read):
    content = f"id,text\n7,{FIRE}\n7,{FRAUD}\n"
    expected = [admit({"text": text}, "UTC", Settings()).id for text in (FIRE, FRAUD)]
    assert values(read(content), "id") == expected
    forced = read(content, columns={"id": "id"})
    assert values(forced, "id") == ["7", "7"]
    assert "the last wins" in forced.warnings[0]


def test_a_post_that_was_crawled_twice_keeps_its_id(read):
    found = read(f"id,text\n1,{FIRE}\n1,{FIRE}\n2,{FIRE}\n")
    assert (values(found, "id"), found.warnings) == (["1", "1", "2"], [])


def test_doubtful_dates_are_kept_raw_with_one_warning_a_kind(read):
    written = ["02月01日 22:55", "02月02日", "3小时前", "03/04/2025", "n/a", ""]
    found = read("text,date\n" + "".join(f"fire,{value}\n" for value in written))
    assert days(found) == [None] * 6
    raw = [metadata.get("published_at_raw", "") for metadata in values(found, "user_metadata")]
    assert raw == written
    assert len(found.warnings) == 4
    assert "no year" in found.warnings[0]
    assert "2 rows, first row 2: '02月01日 22:55'" in found.warnings[0]


@pytest.mark.parametrize(
    ("others", "expected", "warning"),
    [
        (["31/01/2025"], "2025-04-03T04:00", "day/month/year"),
        (["1/31/2025"], "2025-03-04T04:00", "month/day/year"),
        (["31/01/2025", "1/31/2025"], None, "which number is the day"),
    ],
)
def test_a_column_can_settle_the_order_of_day_and_month(read, others, expected, warning):
    found = read("text,date\nfire,03/04/2025 12:00\n" + "".join(f"a,{day}\n" for day in others))
    assert days(found)[0] == expected
    assert warning in found.warnings[0]


@pytest.mark.parametrize(
    ("date", "expected", "metadata"),
    [
        ("2023/5/2", "2023-05-02T06:30", {}),
        ("2023-05-02 00:00:00", "2023-05-02T06:30", {}),
        ("45048", "2023-05-02T06:30", {}),
        ("2023/5/2 9:15", "2023-05-02T01:15", {"时间": "14:30"}),
        ("1682985600", "2023-05-02T00:00", {"时间": "14:30"}),
    ],
)
def test_a_time_column_completes_a_date_that_has_no_time(read, date, expected, metadata):
    found = read(f"内容,时间,日期\n起火,14:30,{date}\n")
    assert (days(found), values(found, "user_metadata")) == ([expected], [metadata])


def test_json_documents_are_read_as_the_json_route_reads_them(read):
    records = [{"title": "headline"}] * 300 + [
        {"id": 7.0, "title": "", "text": " padded ", "label": 3, "metadata": {"a": [1]}},
        {"text": "a", "published_at": "2025-03-01", "elements": [{"text": "a", "type": "b"}]},
    ]
    expected = [admit(record, "Asia/Shanghai", Settings()) for record in records]
    assert read(json_lines(*records), "in.jsonl").items == expected


def test_a_value_that_does_not_fit_costs_no_document(read):
    record = {"text": "a", "label": [{"a": 1}], "html": "x" * 70_000, "likes": 3}
    found = read(json_lines(record | {"metadata": {"likes": 1}}), "in.jsonl")
    expected = {"likes": 1, "likes (column)": 3, "label": [{"a": 1}]}
    assert values(found, "user_metadata") == [expected]
    assert "cannot be the label" in found.warnings[0]
    assert "too large for the metadata, and was left out (row 1: 'html')" in found.warnings[1]


def test_problems_are_bounded_and_empty_rows_hide_none(read):
    found = read("id,text\n1,fire\n" + ",\n" * 2000 + "2,\n" * 1500)
    assert (found.skipped, len(found.problems)) == (3500, 1100)
    assert "title or a text" in found.problems[100].reason
    assert "2,400 more" in found.warnings[0]


def test_a_reader_resumes_with_the_same_outcomes(read):
    content = "text,date\n" + "".join(f"fire {number},5月2日\n" for number in range(10))
    reader = read(content)
    warnings, rest = reader.warnings, islice(reader, 4, None)
    assert (next(rest), reader.progress) == (reader.items[4], 0.5)
    assert (list(rest), reader.warnings) == (reader.items[5:], warnings)


@pytest.mark.parametrize(
    ("content", "replaced"),
    [
        ("id,text,likes\n7,火灾,1\n\n8,火灾,1\n7.0,火灾,2\n7,火灾,3\n", {0, 3}),
        ("text,author,likes\n火灾,甲,1\n火灾,乙,1\n火灾,甲,2\n", {0}),
        ("id,text,author\n7,火灾,甲\n7,火灾,乙\0丙\n", set()),
    ],
    ids=["by id", "by content", "not by a row that is skipped"],
)
def test_rows_that_a_later_one_replaces_are_found(read, content, replaced):
    assert read(content).replaced == replaced


def test_a_row_that_raises_costs_only_itself(read, monkeypatch):
    def admit_or_raise(given, *arguments, **options):
        if given["text"] == "two":
            raise KeyError
        return admit(given, *arguments, **options)

    monkeypatch.setattr("casetrace.documents.row_reader.admit", admit_or_raise)
    found = read("text\none\ntwo\nthree\n")
    assert [document.text for document in found.items] == ["one", "three"]
    assert [problem.row for problem in found.problems] == [3]
