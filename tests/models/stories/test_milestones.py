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


def document(words, field):
    """`words` may be a title and a text."""
    if isinstance(words, tuple):
        return Document(title=words[0], text=words[1])
    return Document(**{field: words})


def inputs(rows, field="title"):
    reports = [Report(key, at(row[0]), f"{key}") for key, row in enumerate(rows)]
    return reports, {key: document(row[1], field) for key, row in enumerate(rows)}, WORDS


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


@pytest.mark.parametrize("early", [-10, -30, -100, -365, -1095])
@pytest.mark.parametrize("rows", [CHINESE[:2], CHINESE[:4], CHINESE, ENGLISH[:3], ENGLISH])
def test_an_early_copy_of_any_report_changes_nothing(rows, early):
    for _, headline, _ in rows:
        course = course_of([(early, headline), *rows])
        assert steps(course) == [(stage, day) for day, _, stage in rows], headline
        assert course.started_at == START


@pytest.mark.parametrize("early", [-14, -30, -1095])
def test_a_lone_report_before_the_first_burst_does_not_start_the_case(early):
    rows = [(early, "Drone footage shows gutted Harbor warehouse"), *ENGLISH]
    assert course_of(rows).started_at == START


@pytest.mark.parametrize("wait", [10, 45, 170])
@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize(
    "sequel",
    ["青石镇仓库纵火案嫌疑人被刑拘", TRIAL[1], "青石镇仓库火灾遇难人数升至7人", "仓库火灾家属发声"],
)
def test_a_lone_first_report_stays_the_start_before_its_sequel(sequel, count, wait):
    assert steps(course_of([FIRE, *many((wait, sequel), count)]))[0] == ("incident", 0)


def test_steps_in_their_order_are_kept_however_many_years_apart():
    rows = [(-3300, *ENGLISH[7][1:]), (-2100, *ENGLISH[9][1:]), (0, *ENGLISH[10][1:])]
    assert steps(course_of(rows)) == [(stage, day) for day, _, stage in rows]


def test_a_step_under_a_vague_title_is_quoted_from_the_text():
    vague = (20, ("青石镇仓库案有新进展", "仓库老板已被批准逮捕。案件仍在办理。"))
    course = course_of([FIRE, vague])
    assert steps(course) == [("incident", 0), ("arrest", 20)]
    assert course.milestones[1].headline == course.latest.headline == "仓库老板已被批准逮捕。"
    assert [each.key for each in course.entries] == [0, 1]
    assert course_of([*many(FIRE, 50), vague]).stage == "incident"
    assert course_of([FIRE, (10, TRIAL[1]), vague]).stage == "trial"
    assert course_of([FIRE, (20, ("时评：青石镇仓库案", vague[1][1]))]).stage == "incident"


def test_a_text_adds_a_further_step_to_its_titles():
    both = ("Harbor warehouse trial opens", "The owner was sentenced to five years on Friday.")
    chronicle = Chronicle(UTC).extended(*inputs([ENGLISH[0], (60, both)]))
    assert Chronicle.from_bytes(chronicle.to_bytes(), UTC) == chronicle
    assert steps(Course.of(chronicle)) == [("incident", 0), ("trial", 60), ("verdict", 60)]


@pytest.mark.parametrize("count", [1, 3])
def test_a_sentence_after_the_conviction_is_a_milestone_and_the_latest(count):
    course = course_of([*ENGLISH[:8], *[(300, "Harbor arsonist gets 11 years")] * count])
    assert steps(course)[-2:] == [("verdict", 220), ("verdict", 300)]
    assert course.latest.key == 8


def test_a_small_case_has_developments_where_its_toll_rises_or_something_happens():
    rows = [
        FIRE,
        (2, "青石镇仓库火灾已致12人遇难"),
        (5, "青石镇仓库门前的那棵老槐树"),
        (9, "青石镇镇长因仓库火灾被免职"),
    ]
    assert steps(course_of(rows)) == [("incident", 0), ("development", 2), ("development", 9)]


def test_a_feature_after_the_verdict_is_not_the_latest():
    assert course_of([FIRE, VERDICT, (270, "青石镇仓库旁的老蒲决定再养一季鱼")]).latest.key == 1


def test_a_news_report_opens_the_case_rather_than_a_post():
    rows = [(0, "#青石镇仓库# 看到视频眼泪一下就下来了"), (0.1, "青石镇多家商户的货物一夜烧光")]
    assert course_of(rows).milestones[0].key == 1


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


def test_a_lone_follow_up_that_is_dated_just_before_the_news_broke_is_not_the_start():
    early = (FIRE[0] - 2, "青石镇仓库纵火案最新进展：老板的合伙人现身")
    assert course_of([early, *many(FIRE, 12)]).started_at.date() == at(FIRE[0]).date()
    also_known = many((FIRE[0], "青石镇仓库纵火案引发关注"), 12)
    assert course_of([early, *also_known]).started_at.date() == at(early[0]).date()


def test_a_report_of_something_else_leads_no_briefing():
    assert course_of([FIRE, (150, "邻省煤矿坍塌救援继续")]).leading(at(149)) is None
