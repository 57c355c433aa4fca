from datetime import datetime

import pytest

from casetrace_models import METHODS, DataError, Document, ParameterError, Story

HEADLINES = {
    "2025-03-01": "Corvale ferry sinks off Harbor Point, killing 4",
    "2025-03-03": "Death toll in Corvale ferry sinking rises to 11",
    "2025-04-02": "Corvale ferry captain arrested over sinking",
    "2025-08-01": "Corvale ferry captain will stand trial in September",
    "2025-09-10": "Corvale ferry captain goes on trial",
    "2025-10-20": "Corvale ferry captain sentenced to 12 years in prison",
}
REPORTS = [
    Document(title=title, published_at=datetime.fromisoformat(day))
    for day, title in HEADLINES.items()
]


def test_it_tells_a_case_by_the_positions_of_its_reports():
    story = Story.of(REPORTS)
    assert story.short_name.startswith("Corvale ferry")
    assert (story.stage, story.latest_headline) == ("verdict", REPORTS[5].title)
    steps = {each.stage: each.key for each in story.milestones if each.stage != "development"}
    assert steps == {"incident": 0, "arrest": 2, "trial": 4, "verdict": 5}
    assert all(text in REPORTS[key].title for text, key in story.summary)
    assert {1, 5} <= {key for _, key in story.summary}


def test_it_tells_a_fitted_cluster_as_it_stood_on_a_past_day():
    [cluster] = METHODS["graph"](n_clusters=1).fit(REPORTS).clusters_
    story = Story.of(REPORTS, cluster, until=datetime(2025, 9, 1))
    assert story.stage == "arrest"
    assert max(key for _, key in story.summary) < 4


def test_plain_strings_and_wordless_ones_have_no_milestones():
    assert Story.of(["青浦物流仓库发生火灾"]).summary == [("青浦物流仓库发生火灾", 0)]
    assert Story.of(["！！！"]) == Story("", None, None, None, [], [])


def test_bad_input_is_named():
    with pytest.raises(DataError, match="no reports"):
        Story.of([])
    with pytest.raises(ParameterError, match="timezone"):
        Story.of(REPORTS, timezone="Beijing")
