"""A case's names, milestones, summary, reactions and report, as it changes."""

import io

import docx
import pytest
from sqlalchemy import update

from casetrace.cases.tables import Case
from tests.support.service import eventually, problem
from tests.support.stories import BLAST, FRAUD, desk_with

STORY_ROUTES = ("milestones", "summary", "reactions", "authors", "report")


@pytest.fixture(scope="module")
def told(shared_site, api):
    return desk_with(shared_site, api, BLAST, FRAUD)


def read(desk, document_id, route=""):
    return desk.api.read(f"/v1/cases/{desk.case_of(document_id)}/{route}".rstrip("/"))


def steps(desk, document_id):
    items = read(desk, document_id, "milestones")["items"]
    return [
        (each["stage"], each["document_id"]) for each in items if each["stage"] != "development"
    ]


def summary_text(desk, document_id):
    return " ".join(each["text"] for each in read(desk, document_id, "summary")["sentences"])


def test_a_case_has_a_printable_name_its_start_and_its_latest_step(told):
    case = read(told, "fraud0")
    assert (case["short_name"], case["stage"]) == ("榆泊养老诈骗案", "verdict")
    assert case["latest_headline"] == FRAUD[3]["title"]
    assert case["started_at"] == "2025-01-05T01:00:00Z"
    assert steps(told, "fraud0") == [
        ("detention", "fraud0"),
        ("trial", "fraud2"),
        ("verdict", "fraud3"),
    ]
    assert steps(told, "blast0") == [("incident", "blast0"), ("findings", "blast5")]
    for query, found in [({"stage": "verdict"}, case), ({"q": case["short_name"]}, case)]:
        assert told.api.read_all(f"{told.path}/cases", **query) == [found]


def test_a_summary_quotes_its_documents_and_has_the_latest_toll_or_sentence(told):
    documents = told.documents()
    for first, fact in (("blast0", "13人"), ("fraud0", "十五年")):
        sentences = read(told, first, "summary")["sentences"]
        assert 3 <= len(sentences) <= 5
        for each in sentences:
            cited = documents[each["document_id"]]
            assert each["text"] in cited["title"] or each["text"] in cited["text"]
        assert fact in summary_text(told, first)


def test_a_day_is_led_by_its_news_and_not_by_an_opinion(told):
    days = read(told, "blast0", "timeline")["items"]
    assert days[1]["leading_report"]["id"] == "blast4"


def test_authors_are_listed_as_sources_are(told):
    authors = told.api.read_all(f"/v1/cases/{told.case_of('fraud0')}/authors", limit=1)
    assert {(each["author"], each["count"]) for each in authors} == {("记者0", 2), ("记者1", 2)}


def test_a_report_holds_all_of_these_in_each_format(told):
    report, path = read(told, "blast0", "report"), f"/v1/cases/{told.case_of('blast0')}/report"
    assert report["case"] == read(told, "blast0")
    assert report["summary"] == read(told, "blast0", "summary")
    for part in ("milestones", "reactions", "sources", "authors"):
        assert report[part] == read(told, "blast0", part)["items"]
    assert [(day["date"], day["count"]) for day in report["daily"]] == [
        *(("2025-03-01", 3), ("2025-03-02", 2), ("2025-06-10", 1))
    ]
    quotes = report["summary"]["sentences"] + report["milestones"]
    assert {each["id"] for each in report["documents"]} == {each["document_id"] for each in quotes}

    markdown = told.api.get(path, params={"format": "md"})
    assert markdown.headers["content-type"] == "text/markdown; charset=utf-8"
    assert report["case"]["short_name"] in markdown.text
    assert told.api.get(path, params={"format": "md", "language": "zh"}).text == markdown.text
    assert told.api.get(path, params={"format": "md", "language": "en"}).text != markdown.text
    word = told.api.get(path, params={"format": "docx"})
    assert word.headers["content-disposition"].endswith(".docx")
    assert len(docx.Document(io.BytesIO(word.content)).inline_shapes) == 1
    assert "format" in problem(told.api.get(path, params={"format": "pdf"}), 422, "invalid_request")


def test_the_story_follows_arrivals_and_loses_what_is_deleted(shared_site, api):
    desk = desk_with(shared_site, api, BLAST[:4], FRAUD[:3])
    before = read(desk, "fraud0")
    assert before["stage"] == "trial"
    verdict = FRAUD[3] | {"title": FRAUD[3]["title"] + "，鹭汀楼被查封"}
    assert desk.post(verdict) == [before["id"]]
    after = read(desk, "fraud0")
    assert (after["stage"], after["latest_headline"]) == ("verdict", verdict["title"])
    assert after["short_name"] == before["short_name"]

    desk.delete("fraud3")
    assert read(desk, "fraud0")["stage"] == "trial"
    assert "十五年" not in summary_text(desk, "fraud0")
    assert "鹭汀楼" not in shared_site.stored_text()


def test_a_stray_or_future_date_moves_neither_the_start_nor_the_stage(shared_site, api):
    stray = FRAUD[2] | {"id": "stray", "published_at": "2024-01-05T12:00"}
    future = {"id": "future", "title": "榆泊养老诈骗案二审维持原判", "published_at": "2999-01-01"}
    desk = desk_with(shared_site, api, [*FRAUD, stray, future])
    report = read(desk, "fraud0", "report")
    case, days = report["case"], [day["date"] for day in report["daily"]]
    assert (case["started_at"], case["stage"]) == ("2025-01-05T01:00:00Z", "verdict")
    assert (days[0], days[-1]) == ("2025-01-05", "2025-04-15")
    briefing = api.read(f"{desk.path}/briefing", date="2024-01-05")
    assert briefing["report_count"] == sum(briefing["totals"].values()) == 0


def test_a_story_that_waits_for_a_worker_is_read_from_the_reports(locked_site, root):
    desk = desk_with(locked_site, root, FRAUD)
    expected = read(desk, "fraud0", "report")
    with locked_site.database().write() as session:
        session.execute(update(Case).filter_by(id=expected["case"]["id"]).values(story_version=0))
    assert read(desk, "fraud0", "report") == expected


def test_a_change_of_zone_has_the_stories_told_anew(shared_site, api):
    desk = desk_with(shared_site, api, BLAST)
    case_id = desk.case_of("blast0")
    with shared_site.database().write() as session:
        session.execute(update(Case).filter_by(id=case_id).values(latest_headline="stale"))
    api.patch(desk.path, json={"timezone": "America/New_York"})
    assert read(desk, "blast0", "report")["daily"][0]["date"] == "2025-02-28"
    eventually(lambda: desk.case(case_id)["latest_headline"] == BLAST[5]["title"])


def test_reactions_group_comments_and_fold_an_advert(shared_site, api):
    desk = desk_with(shared_site, api, BLAST)
    tails = ["", "！", "啊", "，唉", "，真的", "，大家说呢", "吧", "，必须的"]
    said = [f"必须严查责任人{tail}" for tail in tails] + [f"愿逝者安息{tail}" for tail in tails[:5]]
    said += ["限时特惠，全场家电五折起，正品保障全国包邮，点击链接领取优惠券"] * 30
    comments = [
        {"id": f"c{n}", "text": text, "comment_of": "blast0", "author": f"网友{n}"}
        for n, text in enumerate(said)
    ]
    desk.post(*comments)
    reactions = read(desk, "blast0", "reactions")["items"]
    assert [each["count"] for each in reactions[:2]] == [8, 5]
    for reaction, words in zip(reactions, ("严查", "安息"), strict=False):
        for example in reaction["examples"]:
            assert words in example["text"]
            assert example["text"] in said[int(example["document_id"][1:])]
    [briefed] = api.read(f"{desk.path}/briefing", date="2025-03-01")["new"]
    assert briefed["reactions"] == reactions


def test_a_case_of_one_undated_report_and_an_empty_one_get_sensible_answers(shared_site, api):
    desk = desk_with(shared_site, api, [FRAUD[3] | {"published_at": None}])
    case = read(desk, "fraud3")
    assert (case["started_at"], case["stage"], case["heat"]) == (None, None, 0)
    assert case["latest_headline"] == FRAUD[3]["title"]
    assert 0 < len(case["short_name"]) <= 16
    report = read(desk, "fraud3", "report")
    assert report["milestones"] == report["reactions"] == report["daily"] == []
    assert "十五年" in summary_text(desk, "fraud3")

    desk.delete("fraud3")
    path = f"/v1/cases/{case['id']}"
    report = api.read(f"{path}/report")
    assert (report["case"]["short_name"], report["case"]["latest_headline"]) == ("", None)
    assert report["summary"]["sentences"] == report["documents"] == []
    assert api.get(f"{path}/report", params={"format": "docx"}).status_code == 200


def test_a_merged_case_s_story_is_its_heir_s(desk):
    heir, merged = desk.case_of("a0"), desk.case_of("b0")
    desk.merge(heir, merged)
    for route in STORY_ROUTES:
        assert desk.api.get(f"/v1/cases/{merged}/{route}").headers["location"] == (
            f"/v1/cases/{heir}/{route}"
        )
