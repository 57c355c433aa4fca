"""All text here is invented."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import pytest

from casetrace_models import Quote, quote_summary, summary_sources
from casetrace_models.core.documents import Document
from casetrace_models.stories.chronicle import Chronicle, Report
from casetrace_models.stories.merit import toll_in
from casetrace_models.stories.milestones import Course
from casetrace_models.stories.summary.sentences import cut, trim, trim_title
from casetrace_models.stories.tolls import Toll, read_toll
from casetrace_models.text.cleaning import fold

BLAST = ["临江", "化工厂", "爆炸", "宏远"]
MURDER = ["周大川", "青禾", "杀害", "林某"]
FERRY = ["ferry", "marlow", "sank", "bay"]
FIRST = "3月1日上午，临江市宏远化工厂发生爆炸，造成3人死亡。"
DEED = "2月20日，青禾县男子周大川持刀杀害邻居林某。"


def on(day: int) -> datetime:
    return datetime(2024, 3, 1, 9, tzinfo=UTC) + timedelta(day - 1)


def report(day: int | None, title: str = "", text: str = "") -> Document:
    return Document(title=title, text=text, published_at=None if day is None else on(day))


def course_of(
    documents: Sequence[Document], words: Sequence[str], until: datetime | None = None
) -> Course:
    reports = [Report(key, each.published_at, str(key)) for key, each in enumerate(documents)]
    return Course.of(Chronicle(UTC).extended(reports, dict(enumerate(documents)), words), until)


def summary(
    documents: Sequence[Document], words: Sequence[str], until: datetime | None = None
) -> list[str]:
    """Every summary is also checked for what holds of all."""
    course = course_of(documents, words, until)
    sources = summary_sources(course)
    assert len(set(sources)) == len(sources) <= 12
    quotes = quote_summary(course, {key: documents[key] for key in sources}, words)
    for text, key in quotes:
        assert text.strip()
        assert text in documents[key].title or text in documents[key].text
    assert len({each.text for each in quotes}) == len(quotes) <= 5
    return [each.text for each in quotes]


def blast(*later: Document) -> list[Document]:
    text = f"{FIRST}周边两个村庄的居民已被疏散。当地已关闭附近的一条省道。"
    return [report(1, "临江一化工厂爆炸致3人死亡", text), *later]


def murder(*later: Document) -> list[Document]:
    return [
        report(1, "青禾男子周大川被刑拘", f"{DEED}警方已将周大川刑事拘留。"),
        report(60, "周大川案将于5月9日开庭", "青禾县周大川故意杀人案将于5月9日开庭审理。"),
        report(70, "周大川案一审开庭", "5月9日，周大川故意杀人案一审开庭审理。"),
        report(100, "周大川一审被判死刑", "6月8日，青禾中院一审以故意杀人罪判处周大川死刑。"),
        *later,
    ]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            "厂长说：“火已经扑灭了。”随后他离开了现场。",
            ["厂长说：“火已经扑灭了。”", "随后他离开了现场。"],
        ),
        (
            "<p>化工厂的损失达3.5亿元</p><p>事故原因仍在调查之中",
            ["化工厂的损失达3.5亿元", "事故原因仍在调查之中"],
        ),
        (
            "Mr. Hale of the U.S. Coast Guard saw it at 4 p.m. on Jan. 5. It lay 2.5 km out.",
            ["Mr. Hale of the U.S. Coast Guard saw it at 4 p.m. on Jan. 5.", "It lay 2.5 km out."],
        ),
        ("Ferry sinks in the bay http://example.com/a.b?c", ["Ferry sinks in the bay"]),
    ],
)
def test_text_is_cut_into_sentences(text: str, sentences: list[str]) -> None:
    assert [each.strip() for each in cut(text)] == sentences


@pytest.mark.parametrize(
    "lead_in",
    [
        "据悉，",
        "临江网3月1日电 （记者 王晓）",
        "本报讯（通讯员李明）",
        "据临江市应急管理局消息，",
        "记者从临江市消防支队获悉，",
        "#临江爆炸# ",
        "原标题：",
        "\u3000\u3000",
    ],
)
def test_a_lead_in_is_trimmed(lead_in: str) -> None:
    assert trim(lead_in + FIRST) == FIRST


def test_datelines_tags_and_site_names_are_trimmed() -> None:
    assert trim("MARLOW (Harbor Wire) - A ferry sank.") == "A ferry sank."
    assert trim("RT @user: BREAKING: A ferry sank #marlow via @desk") == "A ferry sank"
    assert trim_title("【快讯】临江一化工厂发生爆炸_新浪新闻") == "临江一化工厂发生爆炸"


@pytest.mark.parametrize(
    ("text", "dead", "missing", "injured"),
    [
        ("造成3人死亡、12人受伤，另有2人失联", 3, 2, 12),
        ("爆炸已致2死6伤53失联", 2, 53, 6),
        ("遇难人数增至13人", 13, None, None),
        ("爆炸造成二十一名工人遇難", 21, None, None),
        ("新增2人死亡，死亡人数升至15人", 15, None, None),
        ("死亡人数由13人更正为12人", 12, None, None),
        ("此前通报13人死亡，经核实为12人死亡", 12, None, None),
        ("事故造成29人遇难，其中26人死亡于病房", 29, None, None),
        ("致38人伤亡其中31人经抢救无效死亡", 31, None, None),
        ("车上共有38人，其中6人死亡、24人受伤", 6, None, 24),
        ("Twenty-three people were killed", 23, None, None),
        ("Death toll rises from 9 to 12", 12, None, None),
        ("Storm kills at least 1,200, with 40 missing", 1200, 40, None),
        ("Three people were killed and 20 injured", 3, None, 20),
    ],
)
def test_a_toll_is_read(text: str, dead: int, missing: int | None, injured: int | None) -> None:
    assert read_toll(fold(text)) == Toll(dead=dead, missing=missing, injured=injured)


@pytest.mark.parametrize(
    "text",
    [
        *("2人被判死刑", "未造成人员伤亡", "第3名死者是司机", "二十余名遇难者家属旁听了庭审"),
        *("其中2人死亡", "A 12-year-old died", "He died in 2019"),
    ],
)
def test_other_numbers_are_no_toll(text: str) -> None:
    assert read_toll(fold(text)) is None


@pytest.mark.parametrize(
    "last",
    [
        report(3, "临江化工厂爆炸死亡人数增至13人", "搜救工作已经结束。"),
        report(3, "临江化工厂爆炸搜救结束", "搜救工作已经结束。截至3日，死亡人数增至13人。"),
        report(3, text="临江化工厂爆炸死亡人数增至13人"),
        report(3, text="【#临江化工厂爆炸致13人死亡#】失联人员均已找到。"),
        report(3, "臨江化工廠爆炸後續", "臨江化工廠爆炸已造成13人死亡。"),
    ],
)
def test_the_latest_toll_follows_what_happened(last: Document) -> None:
    second = report(2, "临江化工厂爆炸已致7人死亡", "截至2日，爆炸已造成7人死亡、5人失联。")
    told = summary(blast(second, last), BLAST)
    assert told[0] == "3月1日上午，临江市宏远化工厂发生爆炸"
    assert "13人" in told[1]
    assert len(told) >= 3
    assert not any(old in each for each in told for old in ("成3人", "致3人", "7人", "5人失联"))


@pytest.mark.parametrize("text", ["经核实，死亡人数更正为12人。", "临江化工厂爆炸共造成12人死亡。"])
def test_a_corrected_toll_replaces_a_higher_one(text: str) -> None:
    high = report(2, "临江化工厂爆炸已致13人死亡")
    told = "".join(summary(blast(high, report(3, "临江通报化工厂爆炸情况", text)), BLAST))
    assert text in told
    assert "13人" not in told


def test_a_corrected_toll_can_rise_again() -> None:
    changes = ["为13人", "更正为9人", "增至11人", "达13人"]
    later = (report(day, f"临江爆炸死亡人数{each}") for day, each in enumerate(changes, 2))
    assert "13人" in summary(blast(*later), BLAST)[1]


def test_a_late_copy_of_an_old_toll_is_not_the_latest() -> None:
    later = report(2, "临江化工厂爆炸已致13人死亡"), report(5, "临江宏远化工厂爆炸，3人遇难")
    told = "".join(summary(blast(*later), BLAST))
    assert "13人死亡" in told
    assert "，3人遇难" not in told


def test_another_incident_in_a_report_is_not_quoted() -> None:
    text = "临江化工厂已停产整顿。另讯，云岭县一煤矿发生爆炸。已有40人死亡。"
    older = "临江化工厂厂长已被带走。2015年，西川一仓库爆炸造成90人死亡。"
    later = report(2, "临江化工厂停产整顿", text), report(3, "临江化工厂厂长被带走", older)
    told = summary(blast(*later), BLAST)
    assert told[0] == FIRST
    assert not any(other in each for each in told for other in ("云岭", "40人", "90人"))


def test_a_verdict_is_told_and_its_announcement_is_not() -> None:
    told = summary(murder(), MURDER)
    assert told[0] == DEED
    assert told[-1] == "6月8日，青禾中院一审以故意杀人罪判处周大川死刑。"
    assert not any("将于" in each for each in told)


def test_a_changed_sentence_replaces_the_first() -> None:
    changed = "9月16日，省高院二审改判周大川无期徒刑。"
    told = summary(murder(report(200, "周大川案二审宣判", changed)), MURDER)
    assert told[-1] == changed
    assert not any("死刑" in each for each in told)


def test_an_upheld_sentence_is_named() -> None:
    upheld = "9月16日，省高院二审裁定驳回周大川的上诉，维持原判。"
    told = summary(murder(report(200, "周大川案二审维持原判", upheld)), MURDER)
    assert told[-2:] == ["6月8日，青禾中院一审以故意杀人罪判处周大川死刑。", upheld]


def test_a_past_day_tells_nothing_later() -> None:
    documents = blast(report(2, "临江化工厂爆炸已致7人死亡"), report(4, "临江爆炸死亡人数增至13人"))
    told = "".join(summary(documents, BLAST, until=on(3)))
    assert "7人死亡" in told
    assert "13人" not in told


def test_a_misdated_report_tells_nothing_later() -> None:
    misdated = report(2, "临江化工厂厂长道歉", "4月12日，临江宏远化工厂厂长公开道歉。")
    assert not any("4月12日" in each for each in summary(blast(misdated), BLAST, until=on(3)))


def test_a_misdated_verdict_is_not_told_before_the_trial() -> None:
    misdated = report(2, "周大川案始末", "9月8日，青禾中院一审判处周大川死刑。")
    assert not any("死刑" in each for each in summary(murder(misdated), MURDER, until=on(3)))


@pytest.mark.parametrize("words", ["获死刑", "获无期", "被判无期", "获死缓", "判囚终身"])
def test_a_headline_may_give_a_sentence_in_few_words(words: str) -> None:
    assert toll_in(f"周大川一审{words}") == 0


def test_headlines_alone_give_three_sentences() -> None:
    titles = ["临江一化工厂爆炸致3人死亡", "临江化工厂爆炸已致9人遇难", "临江化工厂爆炸14人遇难"]
    documents = [report(day, each) for day, each in enumerate([*titles, "厂长被刑拘"], 1)]
    assert summary(documents, BLAST) == ["临江一化工厂爆炸", titles[2], "厂长被刑拘"]


def test_reports_that_are_worded_alike_give_three_sentences() -> None:
    steps = ["一案已被提起公诉", "一案一审开庭", "一案一审宣判"]
    documents = [report(30 * at, f"青禾县周大川杀害林某{e}") for at, e in enumerate(steps, 1)]
    assert summary(documents, MURDER) == [each.title for each in documents]


def long_blast() -> list[Document]:
    cause = "直接原因是工人违规动火，12名公职人员被问责。"
    return blast(
        report(2, "临江化工厂爆炸已致7死19伤"),
        report(6, "临江化工厂厂长等4人被刑拘"),
        report(90, "临江化工厂爆炸事故调查报告公布", cause),
        report(180, "临江化工厂爆炸案一审开庭", "二十余名遇难者家属旁听了庭审。"),
        report(220, "临江化工厂爆炸案一审宣判", "法院判处厂长吴某有期徒刑六年。"),
    )


def test_a_long_case_gives_its_results_in_the_order_of_events() -> None:
    assert summary(long_blast(), BLAST) == [
        "3月1日上午，临江市宏远化工厂发生爆炸",
        "临江化工厂爆炸已致7死19伤",
        "临江化工厂厂长等4人被刑拘",
        "直接原因是工人违规动火，12名公职人员被问责。",
        "法院判处厂长吴某有期徒刑六年。",
    ]


def test_colour_is_passed_over_for_a_step() -> None:
    assert summary(long_blast(), BLAST, until=on(200))[-1] == "临江化工厂爆炸案一审开庭"


def test_the_first_report_tells_what_happened_in_words_of_its_own() -> None:
    first = "青禾县一家金店的橱窗一夜之间空了，店主损失百万元。"
    documents = [
        report(1, "青禾一金店报案", first),
        report(3, "涉嫌盗窃的周大川被刑拘"),
        report(60, "周大川盗窃案宣判", "周大川被判处有期徒刑三年。"),
    ]
    assert summary(documents, ["周大川", "盗窃", "青禾"])[0] == first


@pytest.mark.parametrize("rest", ["，截至18时30分，已致3人死亡。", "，截至目前已致3人死亡。"])
def test_a_shortened_sentence_does_not_end_in_the_air(rest: str) -> None:
    event = "3月1日，临江市宏远化工厂发生爆炸"
    documents = [report(1, text=event + rest), report(2, "临江化工厂爆炸死亡人数升至9人")]
    assert summary(documents, BLAST)[0] == event


def test_a_headline_and_its_lead_are_not_both_quoted() -> None:
    later = report(9, "宏远化工厂同意赔偿村民", "临江的这家企业将向两个村庄支付赔款900万元。")
    told = summary(blast(later), BLAST)
    assert (later.title in told) != (later.text in told)


def test_a_changed_sentence_is_cut_from_the_opening() -> None:
    documents = [
        report(1, "青禾男子周大川持刀杀害邻居 一审被判死刑"),
        report(90, "周大川案二审改判无期徒刑"),
    ]
    assert summary(documents, MURDER) == ["青禾男子周大川持刀杀害邻居", documents[1].title]


@pytest.mark.parametrize(
    "later",
    [
        report(None, "临江化工厂爆炸死亡人数增至13人"),
        report(None, "临江化工厂爆炸事故13人被问责"),
        report(1, text="3月2日，临江宏远化工厂有13人被带走调查。"),
        report(1, text="临江化工厂3月1日停产，3月5日有13人被问责。"),
    ],
)
def test_a_past_day_avoids_what_may_be_later(later: Document) -> None:
    told = summary(blast(later), BLAST, until=on(2))
    assert len(told) == 3
    assert "13人" not in "".join(told)


def test_english() -> None:
    opening = "A ferry sank in Marlow Bay on Friday"
    toll = "The death toll rose to 12 on Sunday, Gov. Reed said."
    ruling = "The ferry's captain, Mr. Hale, was sentenced to 15 years in prison."
    documents = [
        report(1, "Marlow ferry sinks", f"MARLOW (Wire) - {opening}, killing three people."),
        report(3, "Divers search Marlow ferry", f"{toll} Subscribe to our newsletter today."),
        report(90, "Marlow ferry captain sentenced", f"{ruling} He showed no emotion."),
    ]
    assert summary(documents, FERRY) == [opening, toll, ruling]


def test_headlines_with_no_dates() -> None:
    titles = [
        "周大川案二审改判无期徒刑",
        "周大川到底是什么人？",
        "青禾男子周大川持刀杀害邻居",
        "周大川一审被判死刑",
        "青禾警方：嫌疑人已被刑事拘留",
    ]
    told = summary([report(None, each) for each in titles], MURDER)
    assert told == [titles[2], titles[4], titles[0]]


def test_what_an_editor_would_strike_is_passed_over() -> None:
    good = ["临江市已成立事故调查组。", "周边两个村庄的居民已被疏散。"]
    bad = [
        "图为临江化工厂爆炸现场。",
        "点击关注，看临江化工厂更多消息。",
        "临江化工厂究竟怎么了？",
        "他说临江化工厂早有隐患。",
        "@临江发布 临江化工厂<b>全面</b>停产。",
        "村民说：“临江化工厂的声音很大。",
    ]
    text = "".join([FIRST, *bad[:3], good[0], *bad[3:5], good[1], bad[5]])
    assert summary([report(1, text=text)], BLAST) == [FIRST, *good]


def test_a_sentence_that_the_reading_cut_off_is_not_quoted() -> None:
    text = (
        FIRST.ljust(Chronicle.READ_LENGTH - 14, "\n") + "临江市已成立事故调查组，组长由副市长担任。"
    )
    assert summary([report(1, text=text)], BLAST) == [FIRST]


def test_copies_are_quoted_once() -> None:
    documents = [
        report(day, text=FIRST.replace("上午", hour)) for day, hour in enumerate("早晨晚", 1)
    ]
    assert len(summary(documents, BLAST)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "爆炸",
        "临江 化工厂 发生 爆炸 造成 3 人 死亡",
        "临江化工厂发生爆炸" * 200,
        "@某人 快看！",
        "？" * 9 + "a",
    ],
)
def test_any_words_give_a_summary(text: str) -> None:
    (told,) = summary([report(None, text=text)], BLAST)
    assert len(told) <= 120


def test_reports_that_are_gone_are_not_cited() -> None:
    documents = blast(report(2, "临江化工厂爆炸已致7人死亡"))
    course = course_of(documents, BLAST)
    assert quote_summary(course, {}, BLAST) == []
    assert quote_summary(course, {1: documents[1]}, BLAST) == [Quote(documents[1].title, 1)]


def test_a_long_case_is_told_from_a_few_reports() -> None:
    towns = "东南西北中上下前后新"
    documents = blast(
        *(
            report(day, f"临江化工厂爆炸：{town}岗村第{day}批居民返家")
            for day in range(2, 12)
            for town in towns
        ),
        report(4, "临江化工厂爆炸死亡人数增至13人"),
        report(6, "临江化工厂爆炸已致13人遇难"),
    )
    told = summary(documents, BLAST)
    assert told[0].startswith("3月1日上午")
    assert "13人" in told[1]


@pytest.mark.parametrize(
    "unit", ["1", "据", "（", "<a ", "A. ", "死1", "# ", "市 ", "toll 1 ", "，"]
)
def test_repetitive_text_is_quoted_briefly(unit: str) -> None:
    documents = [report(1, "临江爆炸" + unit * 5000, "临江爆炸" + unit * 5000 + "。")]
    quotes = quote_summary(course_of(documents, BLAST), {0: documents[0]}, BLAST)
    assert quotes
    assert all(text in documents[0].text and len(text) < 300 for text, _ in quotes)
