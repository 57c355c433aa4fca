"""The figures of short names, against ones worked out by hand."""

from benchmarks.short_names import NamedCase, figures, is_short, steadiness


def case(members, *names):
    return NamedCase(frozenset(members), list(names), "", 0.0)


def test_a_name_is_short_by_characters_in_chinese_and_by_words_in_english():
    assert is_short("MH999" + "字" * 11)
    assert not is_short("MH999" + "字" * 12)
    assert is_short("Wrenfield Memorial Hospital patient data breach")
    assert not is_short("a b c d e f g")
    assert not is_short("")


def test_steadiness_compares_only_cases_that_share_most_reports():
    before = [case({1, 2}, "甲"), case({3, 4}, "乙"), case({5, 6}, "丙"), case({7}, "丁")]
    after = [case({1, 2, 9}, "甲"), case({3, 4}, "戊", "乙"), case({5, 6, 7}, "己")]
    assert steadiness(before, after) == {"cases": 3, "with memory": 2, "without memory": 1}


def test_figures_of_a_tiny_set(tiny_set):
    found = figures(tiny_set, "graph", draws=1)
    assert found["cases"] == found["cases compared"] == 3
    assert found["within the limit"] == found["with a name of their own"] == 1
