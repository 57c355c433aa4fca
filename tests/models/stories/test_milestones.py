"""A case's start, milestones and latest development. Every report is invented."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from casetrace_models import Chronicle, Course, Document, Report

START = datetime(2022, 3, 1, 8, tzinfo=UTC)
WORDS = ["青石镇", "仓库", "纵火", "warehouse", "harbor"]
FIRE = (0, "青石镇一仓库深夜起火，3人遇难")
TRIAL = (200, "青石镇仓库纵火案一审开庭，将择期宣判")
VERDICT = (260, "青石镇仓库纵火案一审宣判，被告人被判死刑")
CHINESE = [
    (*FIRE, "incident"),
    (1, "警方通报青石镇仓库火灾", "notice"),
    (2, "青石镇仓库火灾事故调查组成立", "investigation"),
    (3, "青石镇仓库纵火案嫌疑人被刑拘", "detention"),
    (20, "青石镇仓库纵火案嫌疑人被批捕", "arrest"),
    (60, "青石镇仓库火灾调查报告公布", "findings"),
    (120, "青石镇仓库纵火案被提起公诉", "indictment"),
    (*TRIAL, "trial"),
    (*VERDICT, "verdict"),
    (400, "青石镇仓库纵火案二审开庭", "appeal_trial"),
    (450, "青石镇仓库纵火案二审维持原判", "appeal_verdict"),
    (700, "青石镇仓库纵火案罪犯被执行死刑", "execution"),
]
ENGLISH = [
    (0, "Three killed in Harbor warehouse fire", "incident"),
    (2, "Investigation launched into Harbor warehouse fire", "investigation"),
    (3, "Man detained over Harbor warehouse fire", "detention"),
    (5, "Harbor warehouse fire suspect arrested", "arrest"),
    (9, "Harbor warehouse fire suspect charged with murder", "indictment"),
    (60, "Report finds Harbor warehouse had no alarms", "findings"),
    (200, "Harbor warehouse fire suspect goes on trial", "trial"),
    (220, "Harbor warehouse arsonist found guilty", "verdict"),
    (400, "Harbor warehouse arsonist's appeal heard", "appeal_trial"),
    (450, "Harbor warehouse arsonist's appeal rejected", "appeal_verdict"),
    (900, "Harbor warehouse arsonist executed", "execution"),
]


def at(day):
    return day if day is None or isinstance(day, datetime) else START + timedelta(days=day)


def inputs(rows, field="title"):
    reports = [Report(key, at(row[0]), f"{key}") for key, row in enumerate(rows)]
    return reports, {key: Document(**{field: row[1]}) for key, row in enumerate(rows)}, WORDS


def course_of(rows, until=None, field="title"):
    return Course.of(Chronicle(UTC).extended(*inputs(rows, field)), at(until))


def steps(course):
    return [(each.stage, (each.at - START).days) for each in course.milestones]


def many(row, count):
    """Reports that tell the same in different headlines."""
    return [(row[0], f"{row[1]}（{number}）") for number in range(count)]


@pytest.mark.parametrize("field", ["title", "text"])
@pytest.mark.parametrize("rows", [CHINESE, ENGLISH])
@pytest.mark.parametrize("pace", ["as told", "daily"])
def test_one_report_of_each_step_is_enough_in_a_small_case(rows, field, pace):
    if pace == "daily":
        rows = [(day, *row[1:]) for day, row in enumerate(rows)]
    course = course_of(rows, field=field)
    assert steps(course) == [(stage, day) for day, _, stage in rows]
    assert [each.headline for each in course.milestones] == [row[1] for row in rows]
    assert (course.started_at, course.stage) == (START, "execution")
    assert course.latest.key == len(rows) - 1


@pytest.mark.parametrize("rows", [CHINESE, ENGLISH])
def test_any_two_steps_are_both_found(rows):
    for first in range(len(rows)):
        for second in rows[first + 1 :]:
            pair = [rows[first], second]
            assert steps(course_of(pair)) == [(stage, day) for day, _, stage in pair]


def test_a_verdict_on_the_day_of_its_trial_is_the_stage_whichever_is_posted_first():
    for trial, verdict in ((200, 200.2), (200.2, 200)):
        course = course_of([FIRE, (trial, "青石镇仓库纵火案开庭"), (verdict, VERDICT[1])])
        assert {stage for stage, _ in steps(course)} == {"incident", "trial", "verdict"}
        assert (course.stage, course.latest.headline) == ("verdict", VERDICT[1])


@pytest.mark.parametrize(
    "later",
    [
        (261, TRIAL[1]),
        (300, TRIAL[1]),
        (262, "青石镇仓库纵火案将择期宣判"),
        (400, VERDICT[1]),
        (500, "青石镇仓库纵火案始末：一审被判死刑"),
        (500, "时评：青石镇仓库纵火案给我们的警示"),
        (500, FIRE[1]),
    ],
)
def test_what_is_stale_or_retold_is_neither_a_milestone_nor_the_latest(later):
    course = course_of([FIRE, TRIAL, VERDICT, later])
    assert steps(course) == [("incident", 0), ("trial", 200), ("verdict", 260)]
    assert (course.stage, course.latest.key) == ("verdict", 2)


@pytest.mark.parametrize(
    "later", ["青石镇仓库纵火案遇难者家属获得赔偿", "官方通报青石镇仓库重建进度"]
)
def test_a_fresh_follow_up_is_the_latest_and_leaves_the_stage(later):
    course = course_of([FIRE, TRIAL, VERDICT, (330, later)])
    assert (course.stage, course.latest.headline) == ("verdict", later)


def test_the_latest_of_an_incident_has_its_highest_toll():
    rows = [FIRE, (0.2, "青石镇仓库火灾遇难人数升至7人")]
    assert (course_of(rows).milestones[0].key, course_of(rows).latest.key) == (0, 1)
    assert course_of([*rows, (1, "青石镇仓库火灾遇难人数升至8人")]).latest.key == 2


def test_a_retrial_has_its_own_trial_and_verdict():
    rows = [FIRE, TRIAL, VERDICT, (400, "青石镇仓库纵火案被发回重审")]
    rows += many((500, "青石镇仓库纵火案重审开庭"), 3) + many((560, "青石镇仓库纵火案重审宣判"), 3)
    assert [day for _, day in steps(course_of(rows))] == [0, 200, 260, 400, 500, 560]
    assert course_of(rows, until=520).stage == "trial"


def test_one_misdated_report_is_no_step_in_a_large_case():
    rows = many(FIRE, 50) + many(TRIAL, 10)
    for day in (0, 30):
        course = course_of([*rows, (day, "青石镇仓库纵火案罪犯被执行死刑")])
        assert steps(course) == [("incident", 0), ("trial", 200)]


def test_a_pile_of_reports_dated_at_the_incident_moves_neither_their_step_nor_the_start():
    appeal = "青石镇仓库纵火案二审维持原判"
    rows = many((-300, appeal), 12) + many(FIRE, 10) + many(TRIAL, 8) + many(VERDICT, 8)
    course = course_of(rows + many((450, appeal), 8))
    assert steps(course) == [
        ("incident", 0),
        ("trial", 200),
        ("verdict", 260),
        ("appeal_verdict", 450),
    ]
    assert course.started_at == course.entries[0].at == START


@pytest.mark.parametrize("count", [1, 3, 60])
@pytest.mark.parametrize(
    "stray",
    [
        datetime.min,
        datetime.max.replace(tzinfo=UTC),
        datetime(1970, 1, 1, tzinfo=UTC),
        -4000,
        30000,
    ],
)
def test_one_stray_date_moves_neither_the_start_nor_the_latest(stray, count):
    course = course_of([*many(FIRE, count), (stray, "青石镇仓库大火已被消防员扑灭")])
    assert course.started_at == course.latest.at == START
    assert steps(course) == [("incident", 0)]


@pytest.mark.parametrize("stray", [-365, -730])
@pytest.mark.parametrize("rest", [many(FIRE, 3), CHINESE[:4], CHINESE])
def test_a_report_dated_a_year_before_the_incident_does_not_start_it(stray, rest):
    assert course_of([(stray, "青石镇仓库大火已被消防员扑灭"), *rest]).started_at == START


def test_a_first_report_starts_a_case_that_comes_to_trial_a_year_later():
    assert course_of([FIRE, *many((380, TRIAL[1]), 8)]).started_at == START


def test_a_case_with_no_dates_has_only_a_best_headline():
    course = course_of([(None, "如何看待青石镇仓库火灾"), (None, FIRE[1])])
    assert (course.started_at, course.stage, course.milestones) == (None, None, ())
    assert course.latest.headline == FIRE[1]
    assert course.leading(START) is None


def long_case():
    news = (
        "道路封闭 居民疏散 商户停业 学校停课 保险理赔 志愿捐款 河水检测 厂房拆除 全市排查 遗址重建"
    )
    rows = many(FIRE, 30) + many(TRIAL, 10) + many(VERDICT, 10)
    for number, what in enumerate(news.split(), 1):
        rows += many((5 * number, f"青石镇仓库火灾：{what}工作{what[::-1]}"), 2 + number)
    return rows


def test_the_busiest_other_days_fill_a_long_case_up_to_ten_milestones():
    course = course_of(long_case())
    developments = [("development", day) for day in range(20, 51, 5)]
    assert steps(course) == [("incident", 0), *developments, ("trial", 200), ("verdict", 260)]
    assert course.milestones[0].count == 30


@pytest.mark.parametrize("until", [-5, 0, 0.5, 22, 200, 201, 900])
def test_a_past_day_has_exactly_what_came_before_it(until):
    whole, then = course_of(long_case()), course_of(long_case(), until)
    assert then.milestones == tuple(each for each in whole.milestones if each.at < at(until))
    assert then.entries == tuple(each for each in whole.entries if each.at < at(until))
    assert then.started_at == START
    assert then.latest.at < at(until) if until > 0 else then.latest is None


def test_the_leading_report_of_a_span_is_its_milestones_or_else_its_best_news():
    rows = [FIRE, TRIAL, VERDICT, (262, "时评：青石镇仓库纵火案"), (263, TRIAL[1])]
    rows.append((264, "青石镇仓库纵火案家属前往墓地祭奠"))
    assert course_of(rows).leading(at(100)).key == 2
    assert course_of(rows, until=250).leading(at(100)).key == 1
    assert course_of(rows).leading(at(261)).key == 5
    assert course_of(rows).leading(at(300)) is None


def test_a_case_built_one_report_at_a_time_has_the_same_milestones():
    reports, documents, words = inputs(long_case())
    stored = Chronicle(UTC).to_bytes()
    for report in random.Random(0).sample(reports, len(reports)):
        stored = Chronicle.from_bytes(stored, UTC).extended([report], documents, words).to_bytes()
    assert steps(Course.of(Chronicle.from_bytes(stored, UTC))) == steps(course_of(long_case()))
