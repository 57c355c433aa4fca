import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casetrace.core.dates import Doubt
from casetrace.core.times import read_time


@pytest.mark.parametrize(
    "written",
    [
        "2023-05-22 14:30",
        "2023-05-22t06:30:00z",
        "2023-05-22 14:30:00 +0800",
        "2023-05-22 06:30:00 UTC",
        "2023年5月22日 14:30",
        "2023年05月22日14时30分",
        "2023年5月22日 星期一 下午2:30",
        "23年5月22日 14点30分",
        "２０２３／５／２２\u3000１４：３０",
        "2023/5/22 14:30:00",
        "2023.5.22 2:30 PM",
        "2023-5-22 14:30 来自 微博 weibo.com",
        "22/05/2023 14:30",
        "5/22/2023 2:30:00 PM",
        "5/22/23 14:30",
        "22.05.2023 14:30",
        "22-May-2023 14:30",
        "May 22nd, 2023 at 2:30 p.m.",
        "Mon May 22 14:30:00  2023",
        "Mon May 22 06:30:00 +0000 2023",
        "Mon, 22 May 2023 06:30:00 GMT",
        "Mon May 22 2023 14:30:00 GMT+0800 (中国标准时间)",
        "Mon, 22 May 2023 02:30:00 EDT",
        "Sunday May 21, 2023 11:30 pm PDT",
        "May 22, 2023 2:30 AM ET",
        "2023-05-22 01:30:00 EST",
        "2023-05-22 14:30:00 China Standard Time",
        "Mon May 22 14:30:00 CST 2023",
        "北京时间2023年5月22日14时30分许",
        "2023-05-22 14:30:00\u3000来源: 临江日报",
        "发布时间：2023-05-22 14:30 | 作者：王明 浏览次数：12",
        "来源：临江日报 2023年5月22日 14:30",
        "Published on May 22, 2023 2:30 PM by Desk One",
        "2023-05-22 14:30 来源: West Australian",
        "来源：新华网 发布时间：2023-05-22 14:30",
        "2:30 PM · May 22, 2023",
        "2023-05-22 06:30:00 +0000 UTC",
        "2023年5月22日下午2点半",
        "20230522T063000Z",
        "20230522T153000+0900",
        "202305221430",
        "1684737000",
        "1684737000.0",
        "1684737000000",
        "45068.6041666667",
    ],
)
def test_every_spelling_gives_the_same_moment(written):
    assert read_time(written, "Asia/Shanghai").isoformat() == "2023-05-22T06:30:00+00:00"


@pytest.mark.parametrize(
    ("written", "hour"),
    [
        *(("12:05 AM", 0), ("12:05 PM", 12), ("凌晨12:05", 0), ("中午1:05", 13), ("晚上8点", 20)),
        *(("晚8：00", 20), ("晚间20:00", 20), ("早8:00", 8), ("夜里11点", 23)),
    ],
)
def test_noon_and_midnight(written, hour):
    assert read_time(f"2023/5/2 {written}", "UTC").hour == hour


@pytest.mark.parametrize(
    ("doubt", "values"),
    [
        (Doubt.NO_YEAR, ["02月01日 22:55", "5-2", "May 2", "1月4日 20:21 来自 微博"]),
        (Doubt.NO_DAY, ["2023", "2023-05", "2023年5月", "14:30"]),
        (Doubt.RELATIVE, ["3小时前", "刚刚", "昨天 14:30", "2 days ago", "Yesterday"]),
        (Doubt.AMBIGUOUS, ["03/04/2025", "3/4/25", "23-05-22 14:30"]),
        (Doubt.UNREADABLE, ["soon", "2023-02-30", "2022-06-28:2022-06-29", "4785830155784770"]),
        (
            Doubt.UNREADABLE,
            ["23 Mar 3", "Mar 3 0023", "May June 2023", "31 Feb 2023", "3 Maybe 23"],
        ),
        (Doubt.UNREADABLE, ["32 Mar 24", "Mar 45 24", "00 Mar 24"]),
        (Doubt.UNKNOWN_ZONE, ["Mon May 22 14:30:00 CST 2023", "2023-05-22 14:30 IST"]),
        (Doubt.UNREADABLE, ["2023-05-22 14:30 XYZ", "2023/5/2 25:00", "0001-01-01"]),
        (Doubt.UNREADABLE, ["2025年5月2日 晚上1点", "2025/5/2 晚上2:30", "2025/5/2 上午12:30"]),
    ],
)
def test_nothing_is_guessed(doubt, values):
    assert [read_time(value, "UTC") for value in values] == [doubt] * len(values)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.from_regex(r"(\d{1,4}[-/.:年月日 T+]){1,7}(PM|Z|May)?", fullmatch=True) | st.text())
def test_any_text_gives_a_moment_or_a_doubt(text):
    result = read_time(text, "Pacific/Kiritimati")
    assert isinstance(result, Doubt) or result.tzinfo


@pytest.mark.parametrize(("written", "year"), [("3 May 68", 2068), ("Febr 3, 69", 1969)])
def test_two_digits_give_the_same_year_whenever_they_are_read(written, year):
    assert read_time(written, "UTC").year == year
