"""The filters that a list shares with its export, and the values that they can take."""

import io
import json

from python_calamine import CalamineWorkbook

from tests.support.incidents import ids, report

A, B = ids("a", 8), ids("b", 6)


def exported(desk, route, **filters):
    response = desk.api.get(f"{desk.path}/{route}", params={"format": "jsonl", **filters})
    assert response.status_code == 200, response.text
    assert "ignored-parameters" not in response.headers
    return [json.loads(line)["id"] for line in response.content.splitlines()]


def test_documents_are_listed_and_exported_by_the_same_filters(desk):
    b, c = desk.case_of("b0"), desk.case_of("c0")
    desk.post("x0", report("a8", source="Post", text=f"{report('a8')['text']} ferry"))
    desk.move(["a0"], None)
    desk.merge(b, c)
    word = report("a1")["text"].split()[0]  # its own
    desk.know(word)
    for filters, expected in [
        ({"has_case": False}, ["a0", "x0"]),
        ({"pinned_by": "move"}, ["a0"]),
        ({"pinned_by": "keywords"}, ["a1"]),
        ({"pinned_by": "group", "until": "2025-03-02"}, ["b0", "c0"]),
        ({"query": f"ferry OR {word}", "has_case": True}, ["a1", "a8"]),
        ({"source": "Post"}, ["a8"]),
        ({"case_id": c, "since": "2025-03-05"}, ["b4", "b5"]),
    ]:
        assert list(desk.documents(**filters)) == exported(desk, "export", **filters) == expected
    workbook = desk.api.get(f"{desk.path}/export?format=xlsx&id=b0").content
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(workbook)).get_sheet_by_name("Cases")
    assert [row[0] for row in sheet.to_python()[1:]] == [b]
    assert "pinned_by" not in desk.documents()["x0"]
    assert desk.api.add(desk.path, list(desk.documents(pinned_by="move").values()))["unchanged"]
    found = desk.api.read_all(f"/v1/cases/{desk.case_of('a8')}/documents", query="ferry")
    assert [each["id"] for each in found] == ["a8"]


def test_cases_are_counted_listed_and_exported_by_the_same_filters(desk):
    a, b = desk.case_of("a0"), desk.case_of("b0")
    known = desk.know("nothing")
    desk.api.patch(f"/v1/cases/{a}", json={"tags": ["Urgent", "重点"], "stage": "trial"})
    desk.api.patch(f"/v1/cases/{b}", json={"tags": ["urgent"], "stage": "trial", "muted": True})
    assert desk.api.read(f"{desk.path}/facets") == {
        "case_count": 4,
        "muted_count": 1,
        "regions": {},
        "stages": {"trial": 2, "incident": 1},
        "tags": {"Urgent": 2, "重点": 1},
    }
    for filters, cases, documents in [
        ({"tag": "URGENT"}, [a, b], A + B),
        ({"stage": "trial", "query": report("b0")["text"].split()[0]}, [b], B),
        ({"known": True}, [known], []),
        ({"known": False, "min_size": 7}, [a], A),
    ]:
        assert [each["id"] for each in desk.api.read_all(f"{desk.path}/cases", **filters)] == cases
        assert exported(desk, "cases/export", **filters) == documents
