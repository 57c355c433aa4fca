"""Orders, pages and counts, on cases that the tests put together, so that none needs a run."""

import uuid
from datetime import timedelta
from itertools import pairwise

import pytest

from casetrace.core.pagination import make_cursor
from casetrace.dashboard.growth import parse_duration
from tests.support.service import problem

PARTS = ("documents", "timeline", "related", "sources")
STORY = "青浦物流仓库发生火灾，消防员赶到现场扑救，仓库负责人周某强被警方控制。"


def new_case(api, corpus, documents, name=None):
    """Returns the case's path."""
    ids = [item["id"] for item in api.add(corpus, documents)["items"]]
    response = api.post(
        f"{corpus}/cases", json={"document_ids": ids} | ({"name": name} if name else {})
    )
    assert response.status_code == 201, response.text
    return f"/v1/cases/{response.json()['id']}"


def dated(*times):
    return [{"text": f"report {uuid.uuid4().hex}", "published_at": time} for time in times]


def column(items, *fields):
    return [item[fields[0]] if len(fields) == 1 else tuple(map(item.get, fields)) for item in items]


@pytest.fixture(scope="module")
def corpus(api):
    """Its newest report is of noon on 10 March, but for one that is dated in the future."""
    corpus = api.new_corpus(timezone="UTC")
    for name, times in {
        "fading": ["2025-03-08 12:00", "2025-03-08 12:01", "2025-03-09 12:00", "2025-03-01"],
        "rising": ["2025-03-09 12:01", "2025-03-10 12:00", "2025-03-10 12:00"],
        "future": ["9000-01-01", "2025-03-10"],
        "old": ["2024-01-01", "2024-06-01"],
        "old too": ["2024-02-01", "2024-06-01"],
        "undated": [None],
        "undated too": [None],
    }.items():
        new_case(api, corpus, dated(*times), name)
    return corpus


@pytest.fixture(scope="module")
def copied(api):
    """A case with a story that was copied and reposted, and two others."""
    documents = [
        {
            "id": "repost",
            "text": "转发微博",
            "repost_of": "story",
            "published_at": "2025-03-01 09:00",
        },
        {
            "id": "other",
            "text": "库房保险理赔启动",
            "source": "晚报",
            "published_at": "2025-03-01 08:00",
        },
        {"id": "copy", "text": f"{STORY}！", "source": "晚报", "published_at": "2025-03-03 07:00"},
        {"id": "story", "text": STORY, "source": "日报", "published_at": "2025-03-01 09:00"},
        {"id": "undated", "text": "居民陆续返回家中", "source": "晚报"},
    ]
    return new_case(api, api.new_corpus(), documents)


@pytest.mark.parametrize(
    ("sort", "names"),
    [
        ("size", ["fading", "rising", "old too", "old", "future", "undated too", "undated"]),
        ("growth", ["rising", "future", "undated too", "undated", "old too", "old", "fading"]),
        ("latest", ["future", "rising", "fading", "old too", "old", "undated too", "undated"]),
    ],
)
def test_pages_of_cases_neither_skip_nor_repeat_ties(api, corpus, sort, names):
    for limit in (1, 3, 7):
        assert column(api.read_all(f"{corpus}/cases", sort=sort, limit=limit), "name") == names


def test_growth_counts_back_from_the_newest_report_that_is_not_in_the_future(api, corpus):
    def growth(**query):
        cases = api.read_all(f"{corpus}/cases", **query)
        assert cases[0] == api.read(f"/v1/cases/{cases[0]['id']}", **query)
        return {case["name"]: case["growth"] for case in cases if case["growth"]}

    assert growth() == {"rising": 3, "future": 1, "fading": -2}
    assert growth(window="7d") == {"rising": 3, "future": 1, "fading": 2}
    assert growth(window="90m") == {"rising": 2}


def test_a_newer_report_does_not_reorder_the_pages_being_read(api):
    corpus = api.new_corpus()
    new_case(api, corpus, dated("2025-03-01", "2025-03-01"), "first")
    new_case(api, corpus, dated("2025-03-01"), "second")
    cursor = api.read(f"{corpus}/cases", sort="growth", limit=1)["next_cursor"]
    api.add(corpus, dated("2025-03-02"))
    rest = api.read(f"{corpus}/cases", sort="growth", cursor=cursor)["items"]
    assert column(rest, "name", "growth") == [("second", 1)]


def test_the_earliest_date_leaves_room_for_any_window(api):
    case = new_case(api, api.new_corpus(), dated("0002-01-01T00:00:00Z"))
    assert api.read(case, window="2000d")["growth"] == 1
    assert column(api.read_all(f"{case}/timeline"), "count") == [1]


@pytest.mark.parametrize("text", ["36", "36h", "1.5d", "1d12h", "2160 min", "PT36H", "P1DT12H"])
def test_spellings_of_a_window(text):
    assert parse_duration(text) == timedelta(hours=36)


def test_a_case_passes_a_period_if_one_of_its_documents_does(api, corpus):
    def names(**period):
        return column(api.read_all(f"{corpus}/cases", **period), "name")

    assert names(since="2024-02-01", until="2024-06-01") == ["old too"]
    assert names(since="2025-03-10") == ["rising", "future"]
    assert names(until="2024-01-02") == ["old"]


def test_bad_queries_are_refused_by_name(api, corpus, copied):
    for path, queries in {
        f"{corpus}/cases": [
            *("sort=name", "min_size=-1", f"min_size={10**30}", "since=soon", "status=closed"),
            *(f"window={text}" for text in ("", "0", "-1h", "P1M", "1 month", "86400", "nan")),
        ],
        f"{copied}/documents": ["sort=size", "order=up", "collapse=maybe"],
        f"{copied}/timeline": ["interval=week", "until=never"],
    }.items():
        for query in queries:
            detail = problem(api.get(f"{path}?{query}"), 422, "invalid_request")
            assert detail.startswith(query.partition("=")[0])
    problem(api.get("/v1/corpora/nothing/cases"), 404, "corpus_not_found")
    problem(api.get("/v1/cases/nothing/timeline"), 404, "case_not_found")


def test_a_cursor_serves_only_its_own_order(api, corpus, copied):
    by_size = api.read(f"{corpus}/cases", limit=1)["next_cursor"]
    for path, cursor in [
        (f"{corpus}/cases?sort=latest&", by_size),
        (f"{corpus}/documents?", by_size),
        (f"{copied}/timeline?", by_size),
        (f"{copied}/timeline?", make_cursor("day", 10**18)),
        (f"{corpus}/cases?", make_cursor("size_desc", 2**63, 1, None)),
    ]:
        problem(api.get(f"{path}cursor={cursor}"), 422, "invalid_cursor")


def test_documents_are_paged_both_ways_with_the_undated_last(api, copied):
    def ids(**query):
        return column(api.read_all(f"{copied}/documents", limit=1, **query), "id")

    assert ids() == ["other", "repost", "story", "copy", "undated"]
    assert ids(order="desc") == ["copy", "story", "repost", "other", "undated"]
    assert ids(source="晚报", until="2025-03-02") == ["other"]


def test_copies_and_reposts_fold_into_their_original(api, copied):
    folded = api.read_all(f"{copied}/documents", collapse=True, limit=1)
    assert column(folded, "id", "count") == [("other", 1), ("story", 3), ("undated", 1)]
    assert api.read(copied)["distinct_size"] == 3


def test_sources_are_counted(api, copied):
    sources = api.read_all(f"{copied}/sources", limit=1)
    assert column(sources, "source", "count", "last_published_at") == [
        ("晚报", 3, "2025-03-02T23:00:00Z"),
        ("日报", 1, "2025-03-01T01:00:00Z"),
        (None, 1, "2025-03-01T01:00:00Z"),
    ]


def test_a_timeline_is_zero_filled_in_the_zone_of_its_corpus(api, copied):
    timeline = api.read(f"{copied}/timeline")
    days = timeline["items"]
    assert column(days, "start", "count", "distinct_count") == [
        ("2025-03-01T00:00:00+08:00", 3, 2),
        ("2025-03-02T00:00:00+08:00", 0, 0),
        ("2025-03-03T00:00:00+08:00", 1, 1),
    ]
    leaders = [day["leading_report"] and day["leading_report"]["id"] for day in days]
    assert leaders == ["story", None, "copy"]
    assert (timeline["undated"], timeline["timezone"]) == (1, "Asia/Shanghai")
    assert api.read_all(f"{copied}/timeline", limit=1) == days
    assert api.read_all(f"{copied}/timeline", since="2025-03-03") == days[2:]
    assert len(api.read(f"{copied}/timeline", interval="hour")["items"]) == 48


@pytest.mark.parametrize(
    ("zone", "day", "next_day", "hours"),
    [
        ("Europe/Berlin", "2025-03-30", "2025-03-31", 23),
        ("Europe/Berlin", "2025-10-26", "2025-10-27", 25),
        ("America/Santiago", "2025-09-07", "2025-09-08", 23),  # that day has no midnight
        ("Asia/Kathmandu", "2025-03-30", "2025-03-31", 24),
    ],
)
def test_intervals_follow_the_clocks(api, zone, day, next_day, hours):
    times = dated(f"{day} 00:00", f"{day} 23:59", f"{next_day} 00:00")
    timeline = f"{new_case(api, api.new_corpus(timezone=zone), times)}/timeline"
    assert column(api.read_all(timeline), "count") == [2, 1]
    hourly = api.read_all(timeline, interval="hour", limit=10)
    assert column(hourly, "count") == [1, *[0] * (hours - 2), 1, 1]
    assert all(one["end"] == other["start"] for one, other in pairwise(hourly))
    assert {hour["start"][14:19] for hour in hourly} == {"00:00"}


def test_a_stray_date_makes_no_huge_timeline(api):
    case = new_case(api, api.new_corpus(), dated("1970-01-01", "2025-03-01", "9000-01-01"))
    page = api.read(f"{case}/timeline", interval="hour")
    assert len(page["items"]) == 5000
    assert page["next_cursor"]
    filled = api.read_all(f"{case}/timeline", interval="hour", skip_empty=True, limit=2)
    assert [hour["start"][:4] for hour in filled] == ["1970", "2025", "9000"]


def test_a_merged_case_redirects_to_its_last_heir(api):
    corpus = api.new_corpus()
    first, second, heir = (new_case(api, corpus, dated("2025-03-01")) for _ in range(3))
    ids = [path.removeprefix("/v1/cases/") for path in (first, second, heir)]
    api.post(f"{second}/merge", json={"case_ids": ids[:1]})
    api.post(f"{heir}/merge", json={"case_ids": ids[1:2]})

    for rest in ("", "/documents?source=%E6%97%A5+a", "/timeline?limit=2", "/related", "/sources"):
        response = api.get(first + rest)
        assert (response.status_code, response.headers["location"]) == (307, heir + rest)
        assert response.headers["cache-control"] == "no-store"
        assert response.json()["merged_into"] == ids[2]
    assert column(api.read_all(f"{corpus}/cases"), "id", "size") == [(ids[2], 3)]
    assert set(column(api.read_all(f"{corpus}/cases", status="merged"), "id")) == set(ids[:2])
    assert api.get(f"{corpus}/export?format=jsonl&case_id={ids[0]}").text.count(ids[2]) == 3


def test_an_emptied_case_still_answers(api):
    corpus = api.new_corpus()
    case = new_case(api, corpus, [{"id": "only", "text": STORY}])
    api.delete(f"{corpus}/documents/only")
    assert column([api.read(case)], "status", "size", "growth") == [("empty", 0, 0)]
    for path in (f"{corpus}/cases", *(f"{case}/{part}" for part in PARTS)):
        assert api.read_all(path) == []


def test_in_a_large_case_a_report_is_compared_with_those_around_it(api):
    corpus = api.new_corpus()
    twins = [
        {"id": name, "text": f"{STORY}{name}", "published_at": day}
        for name, day in [("long ago", "2020-01-01"), ("own", "2025-03-01"), ("next", "2025-03-02")]
    ]
    new_case(api, corpus, twins + dated(*["2024-01-01"] * 300))
    nearest = api.read(f"{corpus}/explanations/own")["nearest_reports"]
    assert column(nearest, "id") == ["next"]
