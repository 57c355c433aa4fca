import re

import pytest

from benchmarks.folders import BenchmarkError
from benchmarks.report import NOT_MEASURED, PAGE, PLOTS, TABLES, rewrite
from benchmarks.store import save_record
from benchmarks.suites import Cell, Suite, Variant, read_suites
from benchmarks.tables import COLUMNS

OURS, OTHER = Variant(method="fusion"), Variant(method="graph")
SUITES = {
    "quality": Suite(name="quality", variants={"ours": OURS, "other": OTHER}, sets=["a", "b"])
}


def write_page(folder, *sections):
    page = folder / "page.md"
    marked = "".join(f"<!-- begin {name} -->\nold\n<!-- end {name} -->\n" for name in sections)
    page.write_text(f"Before.\n{marked}After.\n")
    return page


def test_a_table_shows_means_and_spreads_and_leaves_the_prose(tmp_path):
    unlisted = Variant(method="fusion", params={"width": 1})
    for variant, name, seed, bcubed in [
        (OURS, "a", 0, 0.9),
        (OURS, "a", 1, 0.8),
        (OURS, "b", 0, 0.65),
        (OTHER, "b", 0, 1.0),
        (unlisted, "a", 0, 0.1),
    ]:
        save_record(tmp_path, "quality", Cell(variant, name, seed).to_record() | {"bcubed": bcubed})
    page = write_page(tmp_path, "quality")
    rewrite(page, tmp_path, SUITES)
    assert page.read_text(encoding="utf-8") == (
        "Before.\n<!-- begin quality -->\n\n"
        "| Method | a | b | Mean |\n| --- | ---: | ---: | ---: |\n"
        "| ours | .850 (.100) | .650 | .750 |\n"
        "| other | – | 1.000 | – |\n"
        "\n<!-- end quality -->\nAfter.\n"
    )


def test_small_case_sets_have_their_own_mean_and_the_demo_is_in_none(tmp_path):
    scores = {"a": 0.9, "b": 0.7, "loners": 0.6, "twins": 0.4, "demo": 0.1}
    suite = Suite(name="quality", variants={"ours": OURS, "other": OTHER}, sets=list(scores))
    for variant, names in (OURS, scores), (OTHER, ["a", "b", "twins"]):
        for name in names:
            record = Cell(variant, name, 0).to_record() | {"bcubed": scores[name]}
            save_record(tmp_path, "quality", record)
    page = write_page(tmp_path, "quality")
    rewrite(page, tmp_path, {"quality": suite})
    header, _, ours, other = page.read_text(encoding="utf-8").splitlines()[3:7]
    assert header == "| Method | a | b | Mean, general | loners | twins | Mean, small | demo |"
    assert ours == "| ours | .900 | .700 | .800 | .600 | .400 | .500 | .100 |"
    assert other == "| other | .900 | .700 | .800 | – | .400 | – | – |"


def test_the_placement_table_has_a_row_only_where_a_method_has_the_figure(tmp_path):
    for variant, figures in [
        (OURS, {"lone_placed": 0.25, "calibration_error": 0.125}),
        (OTHER, {"lone_placed": None, "errors_in_tenth": 0.5}),
    ]:
        save_record(tmp_path, "quality", Cell(variant, "a", 0).to_record() | figures)
    page = write_page(tmp_path, "placement")
    rewrite(page, tmp_path, SUITES)
    assert page.read_text(encoding="utf-8").splitlines()[5:-3] == [
        "| Lone reports put in a case | ours | 25.0% | – | – |",
        "| Calibration error | ours | .125 | – | – |",
        "| Errors in the least confident tenth | other | 50.0% | – | – |",
    ]


def test_without_results_every_section_says_so(tmp_path):
    page = write_page(tmp_path, *TABLES, *PLOTS)
    rewrite(page, tmp_path, read_suites())
    assert page.read_text().count(NOT_MEASURED) == len(TABLES) + len(PLOTS)


def test_with_every_result_every_section_is_filled(tmp_path):
    pytest.importorskip("matplotlib")
    figures = {reading: 0.5 for reading, _ in COLUMNS.values() if isinstance(reading, str)}
    figures |= {"stage_seconds": {"text": 2.0}, "stage_scores": {"dec": {"bcubed": 0.25}}}
    suites = read_suites()
    for suite in suites.values():
        for cell in suite.cells():
            save_record(tmp_path, suite.name, cell.to_record() | figures)
    page = write_page(tmp_path, *TABLES, *PLOTS)
    rewrite(page, tmp_path, suites)
    text = page.read_text(encoding="utf-8")
    assert NOT_MEASURED not in text
    assert "| dec | .250 |" in text
    assert "| text 2.0 |" in text
    pictures = re.findall(r"\]\((.+\.png)\)", text)
    assert [(tmp_path / name).read_bytes()[1:4] for name in pictures] == [b"PNG"] * len(PLOTS)


def test_an_unknown_section_is_refused(tmp_path):
    with pytest.raises(BenchmarkError, match="Unknown section 'typo'"):
        rewrite(write_page(tmp_path, "typo"), tmp_path, SUITES)


def test_the_page_names_only_known_sections():
    names = re.findall(r"<!-- begin (\S+) -->", PAGE.read_text(encoding="utf-8"))
    assert names
    assert set(names) <= {*TABLES, *PLOTS}
