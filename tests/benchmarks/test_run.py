from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from benchmarks import measure, run
from benchmarks.folders import BenchmarkError
from benchmarks.matching import PAIR_METHODS
from benchmarks.peers import PEERS
from benchmarks.store import read_records, save_record
from benchmarks.suites import Cell, Suite, Variant, read_suites
from benchmarks.threshold_peers import THRESHOLD_PEERS
from casetrace_models import METHODS, Matcher

KMEANS = Variant(method="kmeans", given_k=True)


def test_a_run_records_scores_and_costs(tiny_set, tmp_path):
    arguments = f"--methods kmeans --sets {tiny_set} --given-k --param starts=5 --cores 1"
    assert run.main([*arguments.split(), "--results", str(tmp_path)]) == 0
    [record] = read_records(tmp_path, "adhoc")
    assert [record[key] for key in ("acc", "nmi", "ari", "jaccard", "fmi", "bcubed")] == [1] * 6
    assert [record[key] for key in ("documents", "clusters", "alone", "cores")] == [18, 3, 0, 1]
    assert record["params"] == {"starts": 5}
    assert record["peak_mb"] > 10
    assert {"commit", "dirty", "lone_placed", "errors_in_tenth"} <= set(record)
    assert 0 <= record["calibration_error"] <= 1
    assert "text" in record["stage_seconds"]


def test_a_finished_cell_is_skipped_and_a_failed_one_is_named(tiny_set, tmp_path, capfd):
    unknown = Variant(method="nonesuch")
    suite = Suite(name="s", variants={"bad": unknown, "done": KMEANS}, sets=[tiny_set])
    earlier = Cell(KMEANS, tiny_set, 0).to_record() | {"bcubed": 0.123}
    save_record(tmp_path, "s", earlier)
    assert run.run_suite(suite, tmp_path, redo=False) == [Cell(unknown, tiny_set, 0)]
    assert read_records(tmp_path, "s") == [earlier]
    assert "Unknown method 'nonesuch'" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Name a suite"),
        ("nonesuch", "Unknown suite"),
        ("quality --given-k", "Edit suites.toml"),
        ("quality --methods nonesuch", "none of these methods"),
        ("quality --methods graph nonesuch", "no method or row 'nonesuch'"),
        ("quality --cores 0", "at least 1"),
        ("--methods graph --sets a --param neighbors", "NAME=VALUE"),
    ],
)
def test_a_wrong_command_says_why(arguments, message, capsys):
    with pytest.raises(SystemExit):
        run.main(arguments.split())
    assert message in capsys.readouterr().err


def test_a_missing_set_is_named(tiny_set):
    with pytest.raises(BenchmarkError, match="no set 'absent'"):
        measure.measure(Cell(KMEANS, "absent", 0))


def test_each_stage_that_a_model_labels_is_scored(tiny_set):
    scores = measure.measure(Cell(Variant(method="fusion"), tiny_set, 0))["stage_scores"]
    assert list(scores) == ["start", "dec", "merged"]
    assert scores["merged"]["bcubed"] == 1


def test_a_stage_is_scored_by_its_own_labels_and_not_the_final_ones(tiny_set, monkeypatch):
    fit = METHODS["kmeans"]._fit

    def fit_from_one_cluster(model, texts, progress):
        model.stage_labels_["start"] = np.zeros(len(texts), int)
        return fit(model, texts, progress)

    monkeypatch.setattr(METHODS["kmeans"], "_fit", fit_from_one_cluster)
    figures = measure.measure(Cell(KMEANS, tiny_set, 0))
    assert figures["stage_scores"]["start"]["bcubed"] == pytest.approx(0.5)
    assert figures["bcubed"] == 1


def test_the_lsa_peer_finds_plain_cases(tiny_set):
    pytest.importorskip("jieba")
    cell = Cell(Variant(method="lsa-kmeans", given_k=True), tiny_set, 0)
    assert measure.measure(cell)["bcubed"] == 1


def test_a_result_replaces_only_that_of_its_own_cell(tmp_path):
    for seed, bcubed in (0, 0.1), (1, 0.2), (0, 0.3):
        save_record(tmp_path, "s", Cell(KMEANS, "a", seed).to_record() | {"bcubed": bcubed})
    assert [record["bcubed"] for record in read_records(tmp_path, "s")] == [0.3, 0.2]


def test_a_result_with_a_commit_stands_beside_or_replaces_one_without(tmp_path):
    for seed in 0, 1:
        save_record(tmp_path, "s", Cell(KMEANS, "a", seed).to_record())
    save_record(tmp_path, "s", Cell(KMEANS, "a", 1).to_record() | {"commit": "abc", "dirty": False})
    assert [record.get("commit") for record in read_records(tmp_path, "s")] == [None, "abc"]


def test_writers_at_once_lose_nothing(tmp_path):
    records = [Cell(KMEANS, "a", seed).to_record() for seed in range(24)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda record: save_record(tmp_path, "s", record), records))
    assert {record["seed"] for record in read_records(tmp_path, "s")} == set(range(24))


def test_a_variant_overrides_what_its_suite_shares(tmp_path):
    path = tmp_path / "suites.toml"
    path.write_text(
        '[s]\nsets = ["a"]\nshared = { method = "m", given_k = true }\n'
        "[s.variants]\none = {}\ntwo = { given_k = false }\n"
    )
    assert read_suites(path)["s"].variants == {
        "one": Variant(method="m", given_k=True),
        "two": Variant(method="m"),
    }
    path.write_text('[s]\nsets = ["a"]\n[s.variants]\none = { method = "m", k = 3 }\n')
    with pytest.raises(BenchmarkError, match=r"'s'.*'k'"):
        read_suites(path)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], [("m", 0), ("n", 0), ("n", 1)]),
        (["--methods", "two seeds"], [("n", 0), ("n", 1)]),
        (["--seeds", "5"], [("m", 5), ("n", 5)]),
    ],
)
def test_a_row_has_its_own_seeds_and_can_be_run_alone(options, expected, tmp_path, monkeypatch):
    path = tmp_path / "suites.toml"
    path.write_text(
        '[s]\nsets = ["a"]\n[s.variants]\none = { method = "m" }\n'
        '"two seeds" = { method = "n", seeds = [0, 1] }\n'
    )
    cells = []
    monkeypatch.setattr(run, "read_suites", lambda: read_suites(path))
    monkeypatch.setattr(run, "_measure_in_child", lambda cell, suite: cells.append(cell))
    run.main(["s", "--results", str(tmp_path), *options])
    assert [(cell.variant.method, cell.seed) for cell in cells] == expected


@pytest.mark.parametrize("suite", read_suites().values(), ids=lambda suite: suite.name)
def test_the_suites_name_real_presets_and_parameters(suite):
    for variant in suite.variants.values():
        method = {**METHODS, "matcher": Matcher}.get(variant.method)
        if method is None:
            assert variant.method in {*PEERS, *THRESHOLD_PEERS, *PAIR_METHODS}
            continue
        assert variant.preset in method.presets
        assert set(variant.params) <= set(method.params_schema()["properties"])
