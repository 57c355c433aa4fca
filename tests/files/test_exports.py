import csv
import io
import json
from dataclasses import replace
from urllib.parse import unquote

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from casetrace.core.errors import Invalid
from casetrace.core.settings import Settings
from casetrace.documents.intake import admit
from casetrace.files.exports import Export, Grouping, stream_export, workbook
from casetrace.web.downloads import content_disposition

SETTINGS = Settings()
RESULT = {"cluster": 0, "cluster_name": "=仓库起火", "confidence": 0.5}
CLUSTER = {
    "cluster": 0,
    "size": 1,
    "name": "=仓库起火",
    "keywords": ["仓库", "起火"],
    "elements": [],
    "first_published_at": None,
    "last_published_at": None,
}


def admitted(*records):
    return [
        replace(admit(record, "Asia/Shanghai", SETTINGS), date_doubt=None) for record in records
    ]


def exported(documents, file_format):
    rows = ((document, RESULT) for document in documents)
    export = Export(documents=rows, groups=[CLUSTER], timezone="America/New_York")
    return b"".join(stream_export(export, file_format))


def sheets(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    tables = {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}
    return {
        name: [dict(zip(header, row, strict=True)) for row in rows]
        for name, (header, *rows) in tables.items()
    }


AWKWARD = [
    *"=+-@'\",;\t\r\n 仓😀\x01\x1f\ufeff\u2028",
    "_x0041",
    "_",
    "\u2060",
    "x0042",
    "<r>",
    "</r>",
    "7.0",
]
texts = st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join) | st.text(
    st.characters(codec="utf-8", exclude_characters="\0")
)
json_values = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | texts
records = st.fixed_dictionaries(
    {"text": texts.filter(str.strip)},
    optional={
        "id": st.sampled_from(["4467292119354051", "007", "7.0", "-1", " a ", "'=1", "合计"]),
        "published_at": st.sampled_from(["2023/5/2", "2025-11-02T05:30:00.5Z", "3小时前"]),
        "elements": st.just([{"text": "榆泊", "type": "place"}]),
        "metadata": st.dictionaries(texts, json_values | st.lists(json_values), max_size=3),
    }
    | dict.fromkeys(["title", "url", "source", "author", "label", "repost_of"], texts),
)


@pytest.mark.parametrize("file_format", ["csv", "xlsx", "jsonl"])
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(records, min_size=1, max_size=4))
@example([{"text": "仓 😀" * 60_000, "metadata": {"a": "b" * 60_000}}, {"title": "short"}])
@example([{"text": "_x0041\r_x0041_x0042_", "title": "<r>&</r>", "url": ""}])
@example([{"text": "_\u2060x0041\r_x000D_ _x0041_x0042\uffff_x0041_\u2060x0042_x0043_"}])
def test_an_export_imports_again_as_the_same_documents(read, file_format, given):
    documents = list({document.id: document for document in admitted(*given)}.values())
    found = read(exported(documents, file_format), f"out.{file_format}")
    assert (found.items, found.warnings) == (documents, [])


def test_csv_has_a_byte_order_mark_and_no_formula():
    formulas = ["=1+1", "+1", "-1", "@SUM(1)", "\t=1"]
    content = exported(admitted(*({"text": text} for text in formulas)), "csv")
    assert content.startswith(b"\xef\xbb\xbfid,cluster,")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [row["text"] for row in rows] == [f"'{text}" for text in formulas]
    assert (rows[0]["cluster"], rows[0]["cluster_name"]) == ("0", "'=仓库起火")


def test_a_workbook_has_both_sheets_and_keeps_text_as_text():
    document = {"id": 4467292119354051, "text": "=1+1", "published_at": "2023-05-02T12:00Z"}
    found = sheets(exported(admitted(document), "xlsx"))
    assert list(found) == ["Clusters", "Documents"]
    [cluster], [row] = found.values()
    assert (cluster["size"], cluster["name"], cluster["keywords"]) == (1, "=仓库起火", "仓库, 起火")
    assert (row["id"], row["text"], row["confidence"]) == ("4467292119354051", "=1+1", 0.5)
    assert row["published_at"] == "2023-05-02T08:00:00-04:00"


def test_a_long_text_continues_in_the_next_cells():
    [row] = sheets(exported(admitted({"text": "😀" * 20_000}), "xlsx"))["Documents"]
    assert [len(row[name]) for name in ("text", "text (part 2)")] == [16_383, 3_617]


def test_too_many_rows_for_a_sheet_are_refused_before_any_byte(monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    rows = [(document, RESULT) for document in admitted({"text": "a"}) * 3]
    with pytest.raises(Invalid, match="csv or jsonl"):
        stream_export(Export(documents=rows, groups=[], timezone="UTC"), "xlsx")


@pytest.mark.parametrize("file_format", ["csv", "jsonl"])
def test_bytes_flow_before_all_documents_are_read(file_format):
    rows = iter([(document, RESULT) for document in admitted({"text": "a" * 9999}) * 100])
    chunks = stream_export(Export(documents=rows, groups=[], timezone="UTC"), file_format)
    assert b"aaa" in next(chunks) + next(chunks)
    assert len(list(rows)) > 50


def test_documents_can_be_grouped_by_case(read):
    documents = admitted({"text": "fire"})
    cases = Grouping("Cases", ("case_id", "name"), ("case_id", "case_name"))
    rows = [(documents[0], {"case_id": "c1", "case_name": "Fire"})]
    export = Export(documents=rows, groups=[], timezone="UTC", grouping=cases)
    content = b"".join(stream_export(export, "jsonl"))
    assert json.loads(content)["case_id"] == "c1"
    assert read(content, "out.jsonl").items == documents


def test_a_chinese_name_survives_the_download_header():
    header = content_disposition('榆泊"案\r\n../1.csv')
    plain, encoded = header.split("; filename*=UTF-8''")
    assert header.isascii()
    assert plain == 'attachment; filename="_____.._1.csv"'
    assert unquote(encoded) == "榆泊_案__.._1.csv"


def test_an_export_of_0_1_0_still_imports_exactly(read):
    header = "id,cluster,cluster_name,confidence,title,text,published_at,source,author,url"
    header += ",repost_of,label,elements,metadata,empty_fields"
    [document] = read(f"""{header}\n007,0,起火,1,,"'=1 ",,iPhone客户端,,,,,,,title\n""").items
    assert (document.id, document.title, document.text) == ("007", "", "=1 ")
    assert (document.source, document.user_metadata) == ("iPhone客户端", {})
