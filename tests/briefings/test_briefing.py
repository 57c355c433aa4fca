"""Which cases a briefing lists, and what it says of a past day."""

import io

import docx
import pytest

from tests.support.incidents import report
from tests.support.service import problem
from tests.support.stories import BLAST, FRAUD, desk_with

SECTIONS = ("new", "rising", "developments", "ongoing")


def on_days(incident, *days):
    return [
        report(f"{incident}{number}", published_at=f"2025-03-{day:02}T12:{number:02}+08:00")
        for number, day in enumerate(days)
    ]


@pytest.fixture(scope="module")
def told(shared_site, api):
    """On 2 March `n` and `m` begin, `r` rises, the fraud is tried, and `s` goes on."""
    stories = on_days("n", 2, 2), on_days("m", 2, 2, 2), on_days("r", 1, 2, 2, 2, 2)
    return desk_with(
        shared_site, api, FRAUD, *stories, on_days("s", 1, 1, 1, 2), on_days("q", 1, 1)
    )


def lists(desk, **query):
    """Each case as its first report's id."""
    firsts = {case_id: key for key, case_id in reversed(desk.homes().items())}
    briefing = desk.api.read(f"{desk.path}/briefing", **query)
    return {
        name: [firsts[case["id"]] for case in briefing[name]] for name in SECTIONS if briefing[name]
    }


def test_each_case_with_news_is_in_one_list_the_hottest_first(told):
    assert lists(told, date="2025-03-02") == {
        "new": ["m0", "n0"],
        "rising": ["r0"],
        "developments": ["fraud0"],
        "ongoing": ["s0"],
    }
    assert lists(told, date="2025年3月2日", days=2)["new"] == ["r0", "s0", "m0", "q0", "n0"]
    assert lists(told) == {"developments": ["fraud0"]}
    assert lists(told, date="2025-03-03") == lists(told, date="0002-01-01", days=366) == {}


def test_it_counts_its_reports_and_what_it_leaves_out(told):
    briefing = told.api.read(f"{told.path}/briefing", date="2025-03-02", limit=1)
    assert briefing["totals"] == {"new": 2, "rising": 1, "developments": 1, "ongoing": 1}
    assert len(briefing["new"]) == 1
    assert (briefing["report_count"], briefing["previous_count"]) == (11, 6)
    assert briefing["daily"][-1] == {"date": "2025-03-02", "count": 11}
    assert [day["count"] for day in briefing["daily"]] == [0, 0, 0, 1, *[0] * 8, 6, 11]
    [rising] = briefing["rising"]
    assert (rising["window_count"], rising["growth"], rising["heat"]) == (4, 3, 4)


def test_a_past_day_knows_nothing_of_what_came_later(told):
    answer = told.api.get(f"{told.path}/briefing", params={"date": "2025-03-02"})
    [case] = answer.json()["developments"]
    assert (case["stage"], case["size"], case["latest_document_id"]) == ("trial", 3, "fraud2")
    assert case["summary"]["sentences"]
    assert "fraud3" not in answer.text


def test_it_follows_region_tag_and_muting(shared_site, api):
    desk = desk_with(shared_site, api, BLAST[:5], FRAUD[:3])
    fraud = f"/v1/cases/{desk.case_of('fraud0')}"

    def cases(**query):
        return sorted(case for listed in lists(desk, **query).values() for case in listed)

    api.patch(fraud, json={"tags": ["Court"]})
    assert cases() == ["blast0", "fraud0"]
    assert (cases(region="辽宁省"), cases(tag="court")) == (["blast0"], ["fraud0"])
    assert cases(tag=["other", "court"]) == []
    api.patch(fraud, json={"muted": True})
    assert (cases(), cases(tag="court")) == (["blast0"], [])
    assert api.read(f"{desk.path}/briefing")["report_count"] == 2


def test_a_day_whose_reports_have_no_case_says_so(desk):
    desk.post(report("lone0", published_at="2025-04-01T12:00"))
    assert desk.api.read(f"{desk.path}/briefing")["unassigned_count"] == 1
    page = desk.api.get(f"{desk.path}/briefing", params={"format": "md", "language": "en"}).text
    assert "no case had a report" in page
    assert "1 report is in no case" in page


def test_a_corpus_with_no_dates_is_briefed_whole_and_an_empty_one_says_so(shared_site, api):
    desk = desk_with(shared_site, api, [each | {"published_at": None} for each in BLAST])
    assert lists(desk) == {"ongoing": ["blast0"]}
    briefing = api.read(f"{desk.path}/briefing", date="2025-03-01")
    assert (briefing["report_count"], briefing["undated_count"]) == (0, 6)
    for corpus in (desk.path, api.new_corpus()):
        assert api.read(f"{corpus}/briefing")["date"] is None
        word = api.get(f"{corpus}/briefing", params={"format": "docx"})
        assert docx.Document(io.BytesIO(word.content)).paragraphs[0].text


@pytest.mark.parametrize(
    "query", [{"date": "soon"}, {"days": 0}, {"days": 367}, {"language": "fr"}, {"format": "pdf"}]
)
def test_a_bad_parameter_is_named(told, query):
    answer = told.api.get(f"{told.path}/briefing", params=query)
    assert next(iter(query)) in problem(answer, 422, "invalid_request")
