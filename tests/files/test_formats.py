"""However a file was saved, it gives the same documents, or an error that names the cause."""

import gzip
import io
import json
import lzma
from datetime import datetime
from pathlib import Path
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casetrace.core.errors import Invalid
from tests.support.files import zipped

HEADER = ["id", "正文", "发布时间", "点赞数"]
ROWS = [
    ["4467292119354050", "榆泊市一处仓库起火，消防员已经到场", "2023-05-02 14:30", "3"],
    ["4467292119354051", "警方通报养老诈骗案的最新进展", "2023-05-03 09:00", "0"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def joined(separator, rows=(HEADER, *ROWS)):
    return "".join(separator.join(row) + "\n" for row in rows)


CSV = joined(",")
JSON_LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
SAVED = {
    "bom.csv": "\ufeff" + CSV,
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "gbk.csv": CSV.encode("gbk"),
    "unicode.txt": joined("\t").encode("utf-16"),
    "semicolons.csv": "sep=;\n" + joined(";"),
    "pipes.csv": joined("|"),
    "tabs.xls": joined("\t"),
    "padded.csv": joined(" , ").replace("id", " ID"),
    "quoted.csv": joined(", ", [[f'"{cell}"' for cell in row] for row in (HEADER, *ROWS)]),
    "titles.csv": "微博舆情周报\n标题,五月\n日期,2023-05-04\n\n" + CSV,
    "blanks.csv": CSV.replace("\n", ",\n,,,,\n  \n"),
    "appended.csv": joined(",", [HEADER, ROWS[0], HEADER, ROWS[1]]),
    "totals.csv": CSV + "合计,3,,3\n",
    "reversed.csv": joined(",", [row[::-1] for row in (HEADER, *ROWS)]),
    "floats.csv": CSV.replace("050,", "050.0,"),
    "PACKED.CSV.GZ": gzip.compress(CSV.encode()),
    "lines.jsonl.xz": lzma.compress(JSON_LINES.encode()),
    "utf16.jsonl": JSON_LINES.encode("utf-16"),
    "commas.jsonl": JSON_LINES.replace("}\n", "},\n"),
    "lines.txt": JSON_LINES,
    "lines.json": JSON_LINES,
    "array.json": json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-8-sig"),
    "request.json": json.dumps({"documents": RECORDS}),
    "page.json": json.dumps({"total": 2, "query": {"text": ["火"]}, "data": RECORDS}),
    "titled.json": json.dumps({"title": "周报", "documents": RECORDS}, indent=2),
    "reply.json": json.dumps({"data": RECORDS, "title": "ok"}),
    "nul.csv": joined("\0,"),
    "tabs.txt": joined("\t"),
    "commas.txt": CSV,
    "one.zip": zipped({"微博/posts.csv": CSV, "__MACOSX/._posts.csv": b"\0\5", "微博/": ""}),
    "two.zip": zipped({"a.csv": joined(",", [HEADER, ROWS[0]]), "b.json": json.dumps(RECORDS[1])}),
    "weibo.json": json.dumps({"user": {"description": ROWS[0][1] * 3}, "weibo": RECORDS}),
    "deep.json": json.dumps(
        {"message": "ok", "data": {"list": RECORDS, "tags": [{"title": "火"}]}}
    ),
    "pages.jsonl": "".join(
        json.dumps({"message": "ok", "rows": [each]}) + "\n" for each in RECORDS
    ),
    "pages.json": json.dumps([{"page": 1, "rows": [each]} for each in RECORDS], indent=1),
    "sections.json": json.dumps({"社会": RECORDS[:1], "法治": RECORDS[1:]}),
    "headed.json": json.dumps([{"title": f"第{n}组", "rows": [RECORDS[n]]} for n in range(2)]),
    "keyed.json": json.dumps({each["id"]: each for each in RECORDS}),
    "hits.json": json.dumps({"hits": {"hits": [{"_source": each} for each in RECORDS]}}),
    "tweets.js": f"window.YTD.tweets.part0 = {json.dumps([{'tweet': each} for each in RECORDS])};",
    "callback.txt": f"jQuery_1({json.dumps({'result': {'data': RECORDS}})});",
    "cards.json": json.dumps([{"mblog": RECORDS[0]}, {"group": [{"mblog": RECORDS[1]}]}]),
    "sina.txt": f"/**/try{{cb({json.dumps(RECORDS)});}}catch(e){{}};",
    "status.json": json.dumps({"code": 200, "text": "success", "data": RECORDS}),
    "event.json": json.dumps({"content": ROWS[0][1] * 9, "articles": RECORDS}),
    "split.json": json.dumps({"columns": HEADER, "index": [0, 1], "data": ROWS}),
    "appended.json": "".join(json.dumps([each]) for each in RECORDS),
    "pandas.json": json.dumps(
        {key: dict(enumerate(each[key] for each in RECORDS)) for key in HEADER}
    ),
    "lists.json": json.dumps({key: [each[key] for each in RECORDS] for key in HEADER}),
    "python.txt": "".join(f"{each}\n" for each in RECORDS),
    "indented.json": "".join(json.dumps(record, indent=2) for record in RECORDS),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_as_the_clean_one_does(read, name):
    expected = read(CSV).items
    assert [document.text for document in expected] == [row[1] for row in ROWS]
    found = read(SAVED[name], name)
    assert found.items == expected
    assert found.warnings == []


def test_a_workbook_reads_as_the_csv_does(read, xlsx):
    typed = [[int(id), text, datetime.fromisoformat(at), int(n)] for id, text, at, n in ROWS]
    content = xlsx(Notes=[["说明"]], Posts=[[], ["周报"], HEADER, typed[0], [], typed[1]])
    found = read(gzip.compress(content), "in.xlsx.gz")
    assert found.items == read(CSV).items
    assert [problem.row for problem in found.problems] == [1, 2, 5]
    assert "'Posts', not 'Notes'" in found.warnings[0]


def test_the_old_excel_format(read):
    [document] = read(Path(__file__).with_name("posts.xls").read_bytes(), "posts.xls").items
    assert (document.id, document.text) == ("4467292119354050", "仓库起火")
    assert document.published_at.isoformat() == "2023-05-02T06:30:00+00:00"


def test_a_sheet_is_chosen_by_name_or_number(read, xlsx):
    content = xlsx(May=[["text"], ["fire"]], June=[["text"], ["flood"]])
    for sheet in ("june", "2"):
        assert read(content, "in.xlsx", sheet=sheet).items[0].text == "flood"
    with pytest.raises(Invalid, match="'May', 'June'"):
        read(content, "in.xlsx", sheet="July")


def test_a_sheets_columns_count_from_a(read, xlsx):
    content = xlsx(Posts={2: [None, None, "id", "甲", "乙", "丙"], 3: [None, None, 7, *"def"]})
    found = read(content, "in.xlsx", columns={"text": 4})
    assert (found.items[0].text, found.items[0].user_metadata) == ("d", {"乙": "e", "丙": "f"})


def test_plain_text_has_a_document_a_line(read):
    lines = ['"Fire", he said, at once', "[视频]仓库起火", "正文", "Flood, again, today"]
    found = read("\n\n".join(lines), "in.txt")
    assert [document.text for document in found.items] == lines
    assert [problem.row for problem in found.problems] == [2, 4, 6]


def test_a_single_column_keeps_its_commas(read):
    found = read('text\nFire, then flood\n"Two\nlines"\nFerry, tanker\n')
    assert [item.text for item in found.items] == [
        "Fire, then flood",
        "Two\nlines",
        "Ferry, tanker",
    ]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    found = read('id,text\n1,"two\nlines"\n2,\n3,a,b\n4,fine\n')
    assert [document.id for document in found.items] == ["1", "4"]
    assert [problem.row for problem in found.problems] == [3, 4]
    assert "title or a text" in found.problems[0].reason
    assert "3 cells" in found.problems[1].reason


def test_a_stray_quote_swallows_no_rows(read):
    found = read('id,text\n1,"open\n2,plain\n3,"Fire" he said\n4,"a, b"\n')
    assert [item.text for item in found.items] == ['"open', "plain", '"Fire" he said', "a, b"]
    assert "2 rows, first row 2" in found.warnings[0]


def test_a_bad_json_line_costs_only_itself(read):
    found = read('{"text": "a"}\n\n{"text": \n[1]\n{"text": "b", "title": NaN}\n', "in.jsonl")
    assert [document.text for document in found.items] == ["a", "b"]
    assert [problem.row for problem in found.problems] == [2, 3, 4]


def test_a_json_array_keeps_long_numbers(read):
    [document] = read('[{"id": 123456789012345678901, "text": "a", "x": 1.5}]', "in.json").items
    assert (document.id, document.user_metadata) == ("123456789012345678901", {"x": 1.5})


def test_a_rows_own_array_is_not_taken_for_the_rows(read):
    found = read('{"id": 1, "items": [{"text": "reply"}], "text": "post"}\n' * 2, "in.json")
    assert [document.text for document in found.items] == ["post", "post"]


def test_emoji_do_not_hide_utf8(read):
    texts = [f"Fire {number} " + "😀🔥" * 8 for number in range(5)]
    assert [document.text for document in read("\n".join(texts), "in.txt").items] == texts


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16", "utf-32"])
def test_a_large_files_encoding_is_found_wherever_the_sample_ends(read, encoding):
    content = ("正文\n" + ("仓库起火😊消防员到场" * 333 + "\n") * 200).encode(encoding)
    assert read(content).encoding == encoding


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("start", ["", "a"])
def test_a_sample_may_end_within_an_emoji(read, encoding, start):
    content = f"\ufefftext\n{start}" + ("😊" * 999 + "\n") * 300
    assert read(content.encode(encoding)).encoding == "utf-16"


@pytest.mark.parametrize(
    "content",
    [
        "text\n仓库起火\n".encode() + "警方通报\n".encode("gbk"),
        "text\nA naïve plan\n".encode() + b"Fire at the caf\xe9 today\n",
    ],
    ids=["a GBK row", "a Latin byte"],
)
def test_damaged_utf8_is_not_garbled_silently(read, content):
    found = read(content)
    assert f"guessed to be {found.encoding}" in found.warnings[0]
    with pytest.raises(Invalid, match="line 3: This is not utf-8"):
        read(content, encoding="utf-8")


def test_big5_is_found(read):
    text = "警方通報養老詐騙案的最新進展，消防員已經到場"
    assert read(f"text\n{text}\n".encode("big5")).items[0].text == text


def test_the_users_encoding_is_obeyed(read):
    found = read("text\nПожар\n".encode("cp1251"), encoding="cp1251")
    assert (found.encoding, found.items[0].text) == ("cp1251", "Пожар")


BAD = {
    "holds no documents": ("text\n\n", {}),
    "in.csv holds no documents": ('{"documents": []}', {}),
    "line 3: This is not utf-8": ("text\nfire\n仓库\n".encode("gbk"), {"encoding": "utf-8"}),
    "is unknown": (CSV, {"encoding": "hex"}),
    "utf-16-le": ("text\nfire\n".encode("utf-16-le"), {}),
    "Cannot read in.csv": (gzip.compress(CSV.encode())[:-9], {}),
    "not a workbook": (b"PK\x03\x04 cut short", {}),
    "HTML": ("<html><table><tr><td>text", {}),
    "Row 1: The file ends in the middle": ('[{"text": "a', {}),
    "csv holds no documents.$": ('{"status": "error", "message": "Your API key is invalid"}', {}),
    "neither RSS nor Atom": ('<?xml version="1.0"?><items><item><title>a</title>', {}),
    "declares XML entities": ('<!DOCTYPE rss [<!ENTITY a "b">]><rss><item>&a;</item></rss>', {}),
    "not JSON": ("[{'text': 'fire'}]", {}),
    "is a PNG image": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), {}),
    "is a PDF document": (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj", {}),
    "is a Word document": (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), {}),
    "is a RAR file": (b"Rar!\x1a\x07\x00" + bytes(50), {}),
    "In in.csv, a.png: a.png is a PNG": (zipped({"a.png": b"\x89PNG\r\n\x1a\n" + bytes(9)}), {}),
    "holds only 'README.md'": (zipped({"README.md": "Posts"}), {}),
    "bytes once unpacked": (
        zipped({f"{n}.csv.gz": gzip.compress(CSV.encode() * 9) for n in range(2)}),
        {"limits": {"max_upload_bytes": 2000}},
    ),
    "once unpacked.*MAX_UPLOAD": (
        gzip.compress(b"\n" * 9999),
        {"limits": {"max_upload_bytes": 99}},
    ),
    "too many bytes;": (CSV, {"limits": {"max_upload_bytes": 99}}),
}


@pytest.mark.parametrize("cause", BAD)
def test_an_unusable_file_names_its_cause(read, cause):
    content, options = BAD[cause]
    with pytest.raises(Invalid, match=cause):
        read(content, **options)


def test_a_workbook_is_held_to_the_limit_once_unpacked(read, xlsx):
    long_texts = xlsx(Posts=[["text"], *([f"{n}" * 30_000] for n in range(9))])
    with pytest.raises(Invalid, match="once unpacked"):
        read(long_texts, "in.xlsx", limits={"max_upload_bytes": 100_000})
    far_cell = xlsx(Posts={0: ["text"], 1_000_000: [None] * 9999 + ["x"]})
    with pytest.raises(Invalid, match="1,000,001 rows by 10,000 columns"):
        read(far_cell, "in.xlsx")


@pytest.mark.parametrize("start", [b'<c s="0" r="', b'<c\n r = "'])
def test_a_far_cell_is_found_however_its_tag_is_written(read, xlsx, start):
    content = io.BytesIO()
    with (
        ZipFile(io.BytesIO(xlsx(Posts={0: ["text"], 9999: [None] * 99 + ["x"]}))) as original,
        ZipFile(content, "w") as changed,
    ):
        for name in original.namelist():
            changed.writestr(name, original.read(name).replace(b'<c r="', start))
    with pytest.raises(Invalid, match="10,000 rows by 100 columns"):
        read(content.getvalue(), "in.xlsx", limits={"max_upload_bytes": 100_000})


PIECES = [
    *(b"text", b"id", b"date", b"metadata", b"label", b"1", b"0", b"3/4/25", "仓库".encode()),
    *(bytes([byte]) for byte in b',;\t"\n\r {}[]:\0\xff'),
    *(b'{"text":', b'"\\ud83d"', b"1e999", b"PK\x03\x04", b"\x1f\x8b", b"\xff\xfe"),
    *(b'[{"a":', b'"hits":', b"x = ", b"<rss>", b"<item>", b"</item>", b"<title>", b"\x80", b"'"),
]


def reads_or_refuses(read, content, name, pairs=False):
    try:
        return read(content, name, pairs=pairs).rows > 0
    except Invalid as error:
        return bool(error.detail.encode())


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.binary() | st.lists(st.sampled_from(PIECES), max_size=40).map(b"".join),
    st.sampled_from(["a.csv", "a.txt", "a.jsonl", "a.json", "a.xlsx"]),
    st.booleans(),
)
def test_any_bytes_give_a_result_or_a_clear_error(read, content, name, pairs):
    assert reads_or_refuses(read, content, name, pairs)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.integers(0, 5000), st.binary(min_size=1, max_size=4))
def test_a_damaged_workbook_gives_a_result_or_a_clear_error(read, xlsx, position, damage):
    content = xlsx(Posts=[HEADER, *ROWS])
    damaged = content[:position] + damage + content[position + len(damage) :]
    assert reads_or_refuses(read, damaged, "in.xlsx")
