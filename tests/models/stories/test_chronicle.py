"""What is read and kept of a case's days. Every report is invented."""

import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from casetrace_models import Chronicle, Course, Document, Report

ZONE = ZoneInfo("Asia/Shanghai")
START = datetime(2024, 3, 1, 8, tzinfo=ZONE)
WORDS = ["青石镇", "仓库", "火灾"]


def chronicle_of(titles, times=None, copy_keys=None):
    times = times or [START + timedelta(minutes=at) for at in range(len(titles))]
    reports = list(map(Report, range(len(titles)), times, copy_keys or titles))
    read = {key: Document(title=titles[key]) for key in Chronicle.sample(reports, ZONE)}
    return Chronicle(ZONE).extended(reports, read, WORDS)


def leader(chronicle):
    return max(chronicle.entries, key=lambda each: each.merit).headline


@pytest.mark.parametrize(
    "other",
    [
        "时评：青石镇仓库火灾不该发生",
        "如何看待青石镇仓库火灾的处置",
        "青石镇仓库火灾背后的风水与运势",
        "【8点见】青石镇仓库发生火灾",
        "青石镇仓库火灾具体是什么情况",
        "青石镇仓库火灾始末",
        "本地球队夺得联赛冠军",
    ],
)
def test_the_news_leads_its_day_though_another_piece_has_more_copies(other):
    news = "青石镇一仓库深夜起火，明火已扑灭"
    assert leader(chronicle_of([other, other, other, news])) == news


@pytest.mark.parametrize("copied", [0, 1])
def test_of_equal_headlines_the_most_copied_leads(copied):
    titles = ["青石镇仓库火灾现场仍在冒烟", "青石镇仓库火灾周边道路封闭"]
    assert leader(chronicle_of([*titles, titles[copied]])) == titles[copied]


def test_the_headline_that_others_agree_with_leads():
    titles = ["青石镇仓库老板的发家路", "青石镇仓库明火已被扑灭", "青石镇仓库的明火被扑灭了"]
    assert "扑灭" in leader(chronicle_of(titles))


def test_a_busy_day_keeps_a_dozen_with_its_first_report_its_step_and_its_highest_toll():
    titles = [f"青石镇仓库火灾第{number}路救援队赶到现场" for number in range(80)]
    titles[40], titles[60] = "青石镇火灾已致9人遇难", "仓库老板被刑拘"
    chronicle = chronicle_of(titles)
    assert len(chronicle.entries) == 12
    assert {0, 40, 60} <= {each.key for each in chronicle.entries}
    assert [day.reports for day in chronicle.days.values()] == [80]


def test_a_repost_counts_for_its_original_in_whatever_order_they_come():
    reports = [Report(0, START, "a"), Report(1, START + timedelta(hours=1), "a")]
    read = {0: Document(title="青石镇一仓库深夜起火"), 1: Document(text="转发给大家看看")}
    for order in (reports, reports[::-1]):
        chronicle = Chronicle(ZONE)
        for report in order:
            chronicle = chronicle.extended([report], read, WORDS)
        assert [(each.key, each.copies) for each in chronicle.entries] == [(0, 2)]


def test_the_sample_is_bounded_and_has_every_day_and_no_copy():
    quiet = [Report(day, START + timedelta(days=day), f"q{day}") for day in range(1, 200)]
    busy = [Report(1000 + at, START, f"b{at % 2000}") for at in range(4000)]
    reports = [*quiet, *busy, Report(9999, START - timedelta(days=1), None)]
    sample = Chronicle.sample(reports, ZONE)
    assert len(sample) == 600
    assert set(range(1, 200)) <= set(sample) <= set(range(3000))
    assert sample == Chronicle.sample(reports[::-1], ZONE)


def test_a_case_of_many_days_is_stored_in_bounded_space_with_all_its_counts():
    reports = [Report(key, START + timedelta(days=key // 2), str(key)) for key in range(1600)]
    read = {key: Document(title=f"青石镇仓库火灾第{key}号消息") for key in range(1600)}
    chronicle = Chronicle(ZONE).extended(reports, read, WORDS)
    assert len(chronicle.entries) <= 612
    assert sum(day.reports for day in chronicle.days.values()) == 1600


def test_days_are_the_zones_and_a_naive_time_is_in_it():
    times = [datetime(2024, 3, 1, 15, tzinfo=UTC), datetime(2024, 3, 1, 17, tzinfo=UTC)]
    chronicle = chronicle_of(["甲", "乙", "丙"], [*times, datetime(2024, 3, 2, 0, 30)])
    assert [day.reports for day in chronicle.days.values()] == [1, 2]
    assert [each.headline for each in chronicle.entries] == ["甲", "丙", "乙"]


def test_a_report_that_is_missing_or_has_no_words_is_only_counted():
    chronicle = Chronicle(ZONE).extended([Report(0, START, "a"), Report(1, START, None)], {}, WORDS)
    assert ([day.reports for day in chronicle.days.values()], chronicle.entries) == ([2], ())
    assert Course.of(chronicle).latest is None


def test_it_is_stored_as_json_and_comes_back_the_same_also_after_an_arrival():
    times = [START, None, datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)]
    titles = ["仓库老板被刑拘", '"],\n[仓库', "青石镇仓库起火", "青石镇仓库重建"]
    chronicle = chronicle_of(titles, times)
    loaded = Chronicle.from_bytes(chronicle.to_bytes(), ZONE)
    assert loaded == chronicle
    arrival = [Report(9, START, "new")], {9: Document(title="青石镇仓库火灾致2人遇难")}, WORDS
    stored = loaded.extended(*arrival).to_bytes()
    assert json.loads(stored)
    assert Chronicle.from_bytes(stored, ZONE) == chronicle.extended(*arrival)
    assert Chronicle.from_bytes(Chronicle(ZONE).to_bytes(), ZONE) == Chronicle(ZONE)
