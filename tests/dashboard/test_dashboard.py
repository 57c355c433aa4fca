"""What needs a run's cases: search, related cases, explanations and exports."""

import csv
import io
import json
from urllib.parse import quote

import pytest
from python_calamine import CalamineWorkbook

from tests.support.reports import ids_of, reports
from tests.support.service import counts, problem

URL_ID = "https://example.org/a/b?page=2"
EXTRAS = [
    {"id": URL_ID, "title": "青浦仓库火灾", "text": "青浦警方调查仓库火灾，周某强涉嫌失火罪。"},
    {"id": "repost", "text": "转发微博", "repost_of": "fraud-0"},
    {"id": "stranger", "text": "=1+1 Tulips bloom early in the botanical garden."},
    {"id": "wordless", "text": "！！！"},
    {"id": "misfiled", "text": "榆泊法院审理养老诈骗案，王某文上诉。青浦警方协助追赃。"},
]


@pytest.fixture(scope="module")
def corpus(api):
    corpus = api.new_corpus(reports())
    api.train(corpus)
    api.add(corpus, EXTRAS)
    fire = api.read(f"{corpus}/documents/fire-0")["case_id"]
    api.post(f"{corpus}/moves", json={"document_ids": ["misfiled"], "case_id": fire})
    api.patch(f"/v1/cases/{fire}", json={"name": "=倉庫大火 100%"})
    return corpus


@pytest.fixture(scope="module")
def case_of(api, corpus):
    labels = ("fire", "fraud", "ferry")
    return {label: api.read(f"{corpus}/documents/{label}-0")["case_id"] for label in labels}


def explanation(api, corpus, document_id):
    return api.read(f"{corpus}/explanations/{quote(document_id)}")


def test_a_listed_case_is_the_case_itself(api, corpus, case_of):
    cases = api.read_all(f"{corpus}/cases")
    assert [(case["id"], case["size"]) for case in cases] == [
        (case_of["fire"], 7),
        (case_of["fraud"], 6),
        (case_of["ferry"], 5),
    ]
    assert cases == [api.read(f"/v1/cases/{case['id']}") for case in cases]
    assert set(cases[0]) >= {
        *("id", "status", "name", "size", "distinct_size", "keywords", "elements", "created_at"),
        *("first_published_at", "last_published_at", "growth"),
    }


@pytest.mark.parametrize(
    ("query", "labels"),
    [
        ({"q": "養老詐騙"}, ["fraud"]),
        ({"q": "仓库大火"}, ["fire"]),
        ({"q": "ＦＥＲＲＹ corvale"}, ["ferry"]),
        ({"q": "ferry 仓库"}, []),
        ({"q": "%"}, ["fire"]),
        ({"q": "_"}, []),
        ({"q": " "}, ["fire", "fraud", "ferry"]),
        ({"q": "消防员赶到现场"}, ["fire"]),
        ({"q": "消防员赶到现场", "search_in": "summary"}, []),
        ({"q": "養老詐騙", "search_in": "documents"}, ["fire", "fraud"]),
        ({"element": "周某強"}, ["fire"]),
        ({"element": "周某"}, []),
        ({"element": ["周某强", "brandowen"]}, []),
        ({"min_size": 6}, ["fire", "fraud"]),
    ],
)
def test_search_and_filters(api, corpus, case_of, query, labels):
    found = api.read_all(f"{corpus}/cases", **query)
    assert [case["id"] for case in found] == [case_of[label] for label in labels]


def test_related_cases_share_words(api, case_of):
    (related,) = api.read_all(f"/v1/cases/{case_of['fraud']}/related")
    assert (related["id"], related["size"]) == (case_of["fire"], 7)
    assert 0 < related["similarity"] <= 1
    assert {"text": "王某文", "type": "person"} in related["shared_elements"]
    assert api.read_all(f"/v1/cases/{case_of['ferry']}/related") == []


def test_an_explanation_names_what_is_shared(api, corpus, case_of):
    why = explanation(api, corpus, URL_ID)
    assert (why["case_id"], why["reason"]) == (case_of["fire"], "arrival")
    assert {"text": "周某强", "type": "person"} in why["shared_elements"]
    assert "火灾" in why["shared_words"]
    nearest = why["nearest_reports"]
    assert nearest[0]["id"] in ids_of("fire")
    assert URL_ID not in [report["id"] for report in nearest]
    assert nearest == sorted(nearest, key=lambda report: -report["similarity"])
    assert explanation(api, corpus, "fire-0")["reason"] == "run"


def test_a_moved_report_is_explained_by_its_correction(api, corpus, case_of):
    why = explanation(api, corpus, "misfiled")
    (move,) = [each for each in api.read_all(f"{corpus}/corrections") if each["type"] == "move"]
    assert (why["assignment"], why["reason"], why["correction_id"]) == (
        "pinned",
        "move",
        move["id"],
    )
    assert why["runner_up"]["case_id"] == case_of["fraud"]
    assert "养老" in why["runner_up"]["shared_words"]


def test_a_bare_repost_is_explained_by_its_original(api, corpus, case_of):
    why = explanation(api, corpus, "repost")
    assert (why["case_id"], why["reason"], why["follows"]) == (
        case_of["fraud"],
        "repost",
        "fraud-0",
    )
    assert why["shared_words"] == explanation(api, corpus, "fraud-0")["shared_words"] != []


def test_a_document_with_no_case_says_why(api, corpus):
    before_any_run = api.new_corpus(reports()[:1])
    for place, document_id, reason in [
        (corpus, "stranger", "no_match"),
        (corpus, "wordless", "no_words"),
        (before_any_run, "fire-0", "not_yet"),
    ]:
        why = explanation(api, place, document_id)
        assert (why["case_id"], why["reason"], why["nearest_reports"]) == (None, reason, [])
    problem(api.get(f"{corpus}/explanations/nothing"), 404, "document_not_found")


def test_an_export_has_every_document_with_its_case(api, corpus):
    lines = api.get(f"{corpus}/export?format=jsonl").content.splitlines()
    names = {case["id"]: case["name"] for case in api.read_all(f"{corpus}/cases")}
    fields = ("id", "case_id", "assignment", "case_name")
    assert [[json.loads(line)[field] for field in fields] for line in lines] == [
        [each["id"], each["case_id"], each["assignment"], names.get(each["case_id"])]
        for each in api.read_all(f"{corpus}/documents")
    ]


def test_one_case_is_exported_with_its_name_as_text(api, corpus, case_of):
    text = api.get(f"{corpus}/export", params={"case_id": case_of["fire"]}).content
    rows = list(csv.DictReader(io.StringIO(text.decode("utf-8-sig"), newline="")))
    assert {row["id"] for row in rows} == ids_of("fire") | {URL_ID, "misfiled"}
    assert {row["case_name"] for row in rows} == {"'=倉庫大火 100%"}
    problem(api.get(f"{corpus}/export?case_id=nothing"), 404, "case_not_found")
    elsewhere = f"{api.new_corpus()}/export?case_id={case_of['fire']}"
    problem(api.get(elsewhere), 422, "case_in_other_corpus")


def test_a_workbook_lists_the_cases_and_imports_again_unchanged(api, corpus):
    content = api.get(f"{corpus}/export?format=xlsx").content
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_name("Cases")
    assert sorted(row[:4] for row in sheet.to_python()[1:]) == sorted(
        [case["id"], case["size"], case["distinct_size"], case["name"]]
        for case in api.read_all(f"{corpus}/cases")
    )
    assert counts(api.import_file(corpus, content, "cases.xlsx")) == (0, 0, 20, 0)


def test_documents_are_sorted_by_confidence(api, case_of):
    path = f"/v1/cases/{case_of['fire']}/documents"
    doubtful_first = api.read_all(path, sort="confidence", limit=2)
    confidences = [document["confidence"] for document in doubtful_first]
    assert confidences == sorted(confidences)
    assert confidences[0] < confidences[-1] == 1
    assert len({document["id"] for document in doubtful_first}) == 7
    assert api.read_all(path, sort="confidence", order="desc", limit=3) == doubtful_first[::-1]
