import pytest

from casetrace.core.counts import read_count
from casetrace.core.errors import Invalid
from casetrace.core.settings import Settings
from casetrace.documents.intake import admit


@pytest.mark.parametrize(
    ("count", "spellings"),
    [
        (12_000, [12_000, 12e3, "12000", "12000.0", "12,000", "1.2万", "１．２萬", "1.2w+", "12K"]),
        (12_000, ["转发 1.2万", "赞[12000]", "1.2万次播放", "12k likes", " 1.2 万 "]),
        (230_000_000, ["2.3亿", "230M", "2.3E+08"]),
        (0, [0, "0"]),
        (None, ["", "None", "赞", "支持", -1, "-1", 1.5, "1.200", True, [1], 2**63, "9" * 5000]),
    ],
)
def test_counts_are_read_as_pages_show_them(count, spellings):
    assert [read_count(each) for each in spellings] == [count] * len(spellings)


@pytest.mark.parametrize(
    ("engagement", "cause"), [({"likes": -1}, "engagement.likes"), ({"like": 1}, "Unknown field")]
)
def test_a_posted_count_that_is_none_is_refused(engagement, cause):
    with pytest.raises(Invalid, match=cause):
        admit({"text": "起火", "engagement": engagement}, "UTC", Settings())


def test_new_counts_do_not_make_a_new_id():
    first, second = (
        admit({"text": "起火", "engagement": {"likes": likes}}, "UTC", Settings())
        for likes in (1, 2)
    )
    assert first.id == second.id
