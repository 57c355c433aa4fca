from benchmarks.departures import table


def test_on_plainly_different_cases_every_choice_is_right(tiny_set):
    header, _, *rows = table([tiny_set]).splitlines()
    assert header == "| Choice | tiny | Mean |"
    assert [row.split(" | ", 1)[1] for row in rows] == ["1.000 | 1.000 |"] * 6
